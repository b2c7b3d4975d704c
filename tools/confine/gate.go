package confine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"time"

	"squadls/internal/proxy"
)

// A judge is a [proxy.Judge] that may keep a command waiting.
type judge interface {
	proxy.Judge
	held() time.Duration
}

// maxQuestions keeps one command from asking about host after host.
const maxQuestions = 10

// A gate judges the hosts that one command wants. A connection waits while the user is
// asked, and the question stays open if the command gives up meanwhile.
type gate struct {
	ctx     context.Context // the command's
	box     Box
	command string
	hosts   func() hostList

	deciding sync.WaitGroup
	asking   sync.Mutex // held while the user is asked; it guards the next group
	asked    int
	allowed  bool  // the user has allowed a host
	err      error // of asking

	mu        sync.Mutex
	decisions map[string]func() decision
	closed    bool
	refusals  []string
	holds     int
	heldSince time.Time
	heldFor   time.Duration // before that
}

type decision struct {
	route proxy.Route
	err   error
}

func newGate(ctx context.Context, b Box, command string) *gate {
	return &gate{ctx: ctx, box: b, command: command, hosts: sync.OnceValue(b.hosts), decisions: map[string]func() decision{}}
}

func (b Box) route(private bool) proxy.Route {
	return proxy.Route{Upstream: proxy.UpstreamFrom(b.getenv), Private: private}
}

func (g *gate) Admit(_ context.Context, address string) (proxy.Route, error) {
	if found, byName := g.hosts().match(address); found {
		return g.box.route(byName), nil
	}
	if agent := g.box.Agent; agent != nil {
		if needless, _ := hostList(agent.Needless).match(address); needless {
			return proxy.Route{}, errors.New(allowLine("hosts", entryFor(address)))
		}
	}
	g.mu.Lock()
	if g.closed {
		g.mu.Unlock()
		return proxy.Route{}, errors.New("the command has ended")
	}
	if g.decisions[address] == nil {
		g.decisions[address] = sync.OnceValue(func() decision { return g.decide(address) })
	}
	decide := g.decisions[address]
	g.deciding.Add(1)
	g.mu.Unlock()
	defer g.deciding.Done()
	d := decide()
	g.note(d.err)
	return d.route, d.err
}

func (g *gate) decide(address string) decision {
	host, _ := splitHost(address)
	ip, notIP := netip.ParseAddr(host)
	switch {
	case !hostName().MatchString(host):
		return decision{err: fmt.Errorf("%.100q is no host name", host)}
	case isLoopback(host) || ip.Unmap().IsLinkLocalUnicast():
		return decision{err: errClosedServer(address)}
	}
	defer g.hold()()
	if notIP != nil && g.box.isRegistry(g.ctx, address, g.command) {
		return decision{route: g.box.route(true)}
	}
	// The user sees an address for what it is, but not where a name leads.
	return decision{g.box.route(notIP == nil), g.consent(Request{Command: g.command, Host: entryFor(address)})}
}

// consent asks one question at a time, and keeps no host waiting that has an answer.
func (g *gate) consent(r Request) error {
	if _, known := g.box.answered(r); known {
		return g.box.consent(g.ctx, r)
	}
	g.asking.Lock()
	defer g.asking.Unlock()
	if g.asked++; g.asked > maxQuestions {
		return fmt.Errorf("it wanted over %d hosts that are not allowed; %s", maxQuestions, allowLine("hosts", r.Host))
	}
	err := g.box.consent(g.ctx, r)
	if _, refused := errors.AsType[Refusal](err); err != nil && !refused {
		g.err = err
	}
	g.allowed = g.allowed || err == nil
	return err
}

func errClosedServer(address string) error {
	return fmt.Errorf("the sandbox has no way to %s; %s", address, allowLine("hosts", address))
}

func (g *gate) Private(address string) error {
	err := fmt.Errorf("%s leads to a private address; %s", entryFor(address), allowLine("hosts", entryFor(address)))
	g.note(err)
	return err
}

func (g *gate) note(refusal error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if refusal != nil && len(g.refusals) < maxQuestions && !slices.Contains(g.refusals, refusal.Error()) {
		g.refusals = append(g.refusals, refusal.Error())
	}
}

// hold stops the command's clock until done is called.
func (g *gate) hold() (done func()) {
	add := func(n int) {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.heldFor, g.heldSince = g.heldUntilNow(), time.Now()
		g.holds += n
	}
	add(1)
	return func() { add(-1) }
}

func (g *gate) held() time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.heldUntilNow()
}

func (g *gate) heldUntilNow() time.Duration {
	if g.holds == 0 {
		return g.heldFor
	}
	return g.heldFor + time.Since(g.heldSince)
}

// close waits for the answers to open questions. It returns what was refused, and whether the user has allowed a host.
func (g *gate) close() (refusals []string, allowed bool) {
	g.mu.Lock()
	g.closed = true
	g.mu.Unlock()
	g.deciding.Wait()
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.refusals), g.allowed
}

// Reach returns the way to a page, by the rules for commands' hosts. It may wait for the user.
func (b Box) Reach(ctx context.Context, page *url.URL) (http.RoundTripper, error) {
	address := proxy.Address(page)
	host, _ := splitHost(address)
	ip, notIP := netip.ParseAddr(host)
	if b.Policy.AllowPrivateNetwork && (isLoopback(host) || notIP == nil && !proxy.IsPublic(ip)) {
		return b.route(true), nil
	}
	b.Hosts = slices.Concat(b.Hosts, hostsIn(b.Mentioned...))
	g := newGate(ctx, b, "web_fetch "+page.Redacted())
	route, err := g.Admit(ctx, address)
	if err != nil && b.User != nil && g.err == nil {
		b.User.Tell(g.command, g.refusals)
	}
	route.Private = route.Private || b.Policy.AllowPrivateNetwork
	return explained{route, g}, err
}

// explained says how a private address can be allowed.
type explained struct {
	route proxy.Route
	gate  *gate
}

func (e explained) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := e.route.RoundTrip(request)
	if errors.Is(err, proxy.ErrPrivate) {
		err = e.gate.Private(proxy.Address(request.URL))
	}
	return response, err
}
