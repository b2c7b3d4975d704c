// Package proxy is the way out of a sandbox: an HTTP proxy that asks about each host before it looks it up.
package proxy

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"time"

	"github.com/sourcegraph/conc"
)

// A Judge decides where a proxy's clients can go.
type Judge interface {
	// Admit returns the way to a host and port, or why they are refused. It may take long.
	Admit(ctx context.Context, address string) (Route, error)
	// Private is told of an address that was admitted, and then refused for where it leads. It returns what to say.
	Private(address string) error
}

// A Server is a proxy on loopback.
type Server struct {
	Address netip.AddrPort
	judge   Judge
	http    *http.Server
	cancel  context.CancelFunc
	serving conc.WaitGroup
}

// Start starts a server, which must be closed.
func Start(judge Judge) (*Server, error) {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	s := &Server{Address: listener.Addr().(*net.TCPAddr).AddrPort(), judge: judge, cancel: cancel}
	s.http = &http.Server{Handler: s, BaseContext: func(net.Listener) context.Context { return ctx }, ReadHeaderTimeout: time.Minute, ErrorLog: silent}
	s.serving.Go(func() { _ = s.http.Serve(listener) })
	return s, nil
}

// silent is for failures that the client sees for itself.
var silent = log.New(io.Discard, "", 0)

// Close ends all connections.
func (s *Server) Close() {
	s.cancel()
	_ = s.http.Close()
	s.serving.Wait()
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Host == "" {
		http.Error(w, "this is a proxy", http.StatusBadRequest)
		return
	}
	address := Address(r.URL)
	route, err := s.judge.Admit(r.Context(), address)
	if err != nil {
		http.Error(w, "squadls: "+err.Error(), http.StatusForbidden)
		return
	}
	fail := func(w http.ResponseWriter, _ *http.Request, err error) {
		if errors.Is(err, ErrPrivate) {
			http.Error(w, "squadls: "+s.judge.Private(address).Error(), http.StatusForbidden)
		} else {
			http.Error(w, "squadls: cannot reach "+address+": "+err.Error(), http.StatusBadGateway)
		}
	}
	if r.Method != http.MethodConnect {
		(&httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}, Transport: route, FlushInterval: -1, ErrorHandler: fail, ErrorLog: silent}).ServeHTTP(w, r)
		return
	}
	server, err := route.dial(r.Context(), address)
	if err != nil {
		fail(w, r, err)
		return
	}
	defer server.Close()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	defer context.AfterFunc(r.Context(), func() { _, _ = client.Close(), server.Close() })()
	early, _ := buffered.Peek(buffered.Reader.Buffered())
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n") // A failure shows in the copying.
	_, _ = server.Write(early)
	var both conc.WaitGroup
	both.Go(func() { forward(server, client) })
	forward(client, server)
	both.Wait()
}

func forward(to, from net.Conn) {
	_, err := io.Copy(to, from)
	if half, can := to.(interface{ CloseWrite() error }); !can || err != nil || half.CloseWrite() != nil {
		_ = to.Close()
	}
}
