package mcp

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"squadls/tools"
)

// A Pool keeps connections to servers. Set its fields before the first use.
type Pool struct {
	Version string // of squadls
	Dir     string // where commands run
	Logins  string // the private folder that holds OAuth tokens
	// Hide is told those tokens before they are used.
	Hide func(secrets ...string)
	// Env returns the whole environment of commands, which also holds the tokens for URLs.
	Env func() []string
	// Changed is called when [Pool.Offers] has news. It must not block.
	Changed func()

	mu      sync.Mutex
	servers map[string]*server
	closed  bool
	work    sync.WaitGroup
}

// An Offer is what one server gives at present.
type Offer struct {
	Server string
	Tools  []tools.Tool
	// Problems say why it is down, or why some of its tools are left out.
	Problems []string
}

// A server is one entry of the config, running or not. Pool.mu guards what changes.
type server struct {
	pool *Pool
	name string
	Server

	offer    Offer
	link     *link // nil while it is down
	failures int   // in a row
	retryAt  time.Time
	started  bool // its last start succeeded
}

const (
	maxBackOff = 5 * time.Minute
	// steadyTime of running makes a server's earlier failures count no more.
	steadyTime = time.Minute
	// retryPatience keeps a server that hangs from holding up every later use of the pool.
	retryPatience = 2 * time.Second
)

// Configure ends the servers whose entry has changed or gone. It starts none.
func (p *Pool) Configure(entries map[string]Server) {
	p.mu.Lock()
	defer p.mu.Unlock()
	before := p.servers
	p.servers = map[string]*server{}
	for name, entry := range entries {
		if s := before[name]; s != nil && reflect.DeepEqual(s.Server, entry) {
			p.servers[name] = s
		} else {
			p.servers[name] = &server{pool: p, name: name, Server: entry, offer: Offer{Server: name}}
		}
	}
	for name, s := range before {
		if p.servers[name] != s && s.link != nil {
			s.link.end(errStopped)
		}
	}
}

// Start starts the servers that are down, but not those that have just failed
// more than once. It does not wait for them.
func (p *Pool) Start() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.servers {
		s.start()
	}
}

// Wait returns when each server that is starting has listed its tools or failed.
func (p *Pool) Wait(ctx context.Context) error {
	p.mu.Lock()
	var links []*link
	for _, s := range p.servers {
		if s.link != nil {
			links = append(links, s.link)
		}
	}
	p.mu.Unlock()
	for _, l := range links {
		select {
		case <-l.settled:
		case <-time.After(time.Until(l.patience)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// Offers returns what each server gives, sorted by name. It never waits for one.
func (p *Pool) Offers() (offers []Offer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(p.servers)) {
		offers = append(offers, p.servers[name].offer)
	}
	return offers
}

// Close ends all servers, and waits until their processes are gone.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.Configure(nil)
	p.work.Wait()
}

// start needs the pool locked.
func (s *server) start() {
	if s.link != nil || s.pool.closed || s.pool.servers[s.name] != s || time.Now().Before(s.retryAt) {
		return
	}
	l, began := newLink(s), time.Now()
	if s.failures > 0 && !s.started {
		l.patience = began.Add(retryPatience)
	}
	s.link, s.started = l, false
	s.pool.work.Go(func() {
		defer l.settle()
		err := l.run()
		s.update(func() {
			if s.started && time.Since(began) > steadyTime {
				s.failures = 0
			}
			// A server that has been working gets its first restart at once.
			if s.failures++; s.failures > 1 || !s.started {
				s.retryAt = time.Now().Add(min(time.Second<<min(s.failures-1, 10), maxBackOff))
			}
			s.link, s.offer = nil, Offer{Server: s.name, Problems: []string{"the MCP server " + s.name + " " + err.Error()}}
		})
	})
}

func (s *server) update(change func()) {
	s.pool.mu.Lock()
	change()
	s.pool.mu.Unlock()
	s.pool.Changed()
}
