package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"squadls/internal/nudge"
)

const (
	startTimeoutSecs = 30
	callTimeoutSecs  = 120
	maxTools         = 1000 // of one server
	maxMessage       = 32 << 20
)

var errStopped = errors.New("it was removed from the config, or squadls is closing")

// A link is one connection to a server, from its start to its end.
type link struct {
	server *server
	life   context.Context
	end    context.CancelCauseFunc
	stale  chan struct{} // asks for the tools to be listed again

	settled  chan struct{} // closed once it is up, or has failed
	settle   func()
	patience time.Time
	session  *sdk.ClientSession // set before it settles, if it is up
}

func newLink(s *server) *link {
	l := &link{server: s, stale: make(chan struct{}, 1), settled: make(chan struct{})}
	l.life, l.end = context.WithCancelCause(context.Background())
	l.settle = sync.OnceFunc(func() { close(l.settled) })
	l.patience = time.Now().Add(s.timeout(startTimeoutSecs) + time.Minute)
	return l
}

func (s Server) timeout(defaultSecs int) time.Duration {
	return time.Duration(cmp.Or(s.TimeoutSecs, defaultSecs)) * time.Second
}

// limited returns a context that ends with ctx, with the link, or after a time.
func (l *link) limited(ctx context.Context, defaultSecs int) (context.Context, func()) {
	limit := l.server.timeout(defaultSecs)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it timed out after %.0f s (timeout_secs sets the limit)", limit.Seconds()))
	release := context.AfterFunc(l.life, cancel)
	return ctx, func() { release(); cancel() }
}

// run connects, and keeps the server's offer current. Its error completes "the server …".
func (l *link) run() error {
	defer l.end(errStopped)
	transport, stop, err := l.open()
	if err != nil {
		return fmt.Errorf("did not start: %w", err)
	}
	ctx, cancel := l.limited(l.life, startTimeoutSecs)
	defer cancel()
	session, err := l.server.pool.connect(ctx, transport, func(context.Context, *sdk.ToolListChangedRequest) { nudge.Send(l.stale) })
	if err != nil {
		return fmt.Errorf("did not start: %w%s", explain(cmp.Or(context.Cause(ctx), err)), stop())
	}
	var watcher sync.WaitGroup
	watcher.Go(func() { l.end(cmp.Or(session.Wait(), errors.New("it closed the connection"))) })
	l.end(l.follow(session))
	lastWords := stop()
	_ = session.Close() // Why it ended is known.
	watcher.Wait()
	return fmt.Errorf("is down: %w%s", explain(context.Cause(l.life)), lastWords)
}

func (p *Pool) connect(ctx context.Context, transport sdk.Transport, toolsChanged func(context.Context, *sdk.ToolListChangedRequest)) (*sdk.ClientSession, error) {
	client := sdk.NewClient(&sdk.Implementation{Name: "squadls", Version: p.Version}, &sdk.ClientOptions{
		Capabilities: &sdk.ClientCapabilities{}, ToolListChangedHandler: toolsChanged,
	})
	return client.Connect(ctx, transport, &sdk.ClientSessionOptions{ProtocolVersion: protocolVersions[0]})
}

// advice is by the words of an error, since the SDK gives these only as text.
var advice = []struct{ words, fix string }{
	{": Unauthorized", "check the token that bearer_token_env or headers_env names, or log in again"},
	{": Method Not Allowed", "url must be the address for streamable HTTP, often /mcp; the old SSE transport is not supported"},
	{": Not Found", "check the path in url, which is often /mcp"},
	{"unsupported content type", "check the path in url, which is often /mcp"},
}

func explain(err error) error {
	for _, a := range advice {
		if strings.Contains(err.Error(), a.words) {
			return fmt.Errorf("%w; %s", err, a.fix)
		}
	}
	return err
}

func (l *link) open() (transport sdk.Transport, stop func() (lastWords string), err error) {
	s := l.server
	if len(s.Command) > 0 {
		return launch(s.Command, s.pool.Dir, s.pool.Env())
	}
	transport, err = s.overHTTP(s.pool.Env(), s.pool.keeperOf(s.name, s.Server))
	return transport, func() string { return "" }, err
}

// follow lists the tools now and whenever they may have changed, until that fails or the link ends.
func (l *link) follow(session *sdk.ClientSession) error {
	for {
		offer, err := l.list(session)
		if err != nil {
			return fmt.Errorf("cannot list its tools: %w", err)
		}
		l.server.update(func() { l.session, l.server.offer, l.server.started = session, offer, true })
		l.settle()
		select {
		case <-l.stale:
		case <-l.life.Done():
			return nil
		}
	}
}
