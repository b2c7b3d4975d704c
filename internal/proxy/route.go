package proxy

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"syscall"
	"time"

	"golang.org/x/net/http/httpproxy"
	socks "golang.org/x/net/proxy"
)

// ErrPrivate is the error of a name that leads to a private address.
var ErrPrivate = errors.New("it leads to a private address")

// A Route is a way to a host that has been allowed.
type Route struct {
	// Upstream holds the user's own proxy settings.
	Upstream httpproxy.Config
	// Private allows addresses that are not on the internet.
	Private bool
}

// UpstreamFrom reads the usual proxy variables.
func UpstreamFrom(getenv func(string) string) httpproxy.Config {
	all := cmp.Or(getenv("ALL_PROXY"), getenv("all_proxy"))
	return httpproxy.Config{
		HTTPProxy:  cmp.Or(getenv("HTTP_PROXY"), getenv("http_proxy"), all),
		HTTPSProxy: cmp.Or(getenv("HTTPS_PROXY"), getenv("https_proxy"), all),
		NoProxy:    cmp.Or(getenv("NO_PROXY"), getenv("no_proxy")),
	}
}

// Address returns the host and the port of a URL.
func Address(u *url.URL) string {
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), map[string]string{"https": "443", "socks5": "1080", "socks5h": "1080"}[u.Scheme], "80"))
}

// RoundTrip sends a request over a connection of its own.
func (r Route) RoundTrip(request *http.Request) (*http.Response, error) {
	upstream, err := r.upstream(request.Context(), request.URL)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{Proxy: http.ProxyURL(upstream), DialContext: r.dialer(upstream).DialContext, DisableKeepAlives: true, ForceAttemptHTTP2: true}
	return transport.RoundTrip(request)
}

// upstream returns the proxy for a URL, if any. That dials where we cannot see, so the name is looked up here too.
func (r Route) upstream(ctx context.Context, target *url.URL) (*url.URL, error) {
	upstream, err := r.Upstream.ProxyFunc()(target)
	if upstream == nil || r.Private {
		return upstream, err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	addresses, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", target.Hostname()) // It may be that only the proxy can.
	if slices.ContainsFunc(addresses, func(a netip.Addr) bool { return !IsPublic(a) }) {
		return nil, ErrPrivate
	}
	return upstream, nil
}

// dialer judges each address as it is dialled, so that a name cannot change in between.
func (r Route) dialer(upstream *url.URL) *net.Dialer {
	return &net.Dialer{Timeout: 30 * time.Second, Control: func(_, address string, _ syscall.RawConn) error {
		if target, err := netip.ParseAddrPort(address); !r.Private && upstream == nil && (err != nil || !IsPublic(target.Addr())) {
			return ErrPrivate
		}
		return nil
	}}
}

func (r Route) dial(ctx context.Context, address string) (net.Conn, error) {
	upstream, err := r.upstream(ctx, &url.URL{Scheme: "https", Host: address})
	switch dialer := r.dialer(upstream); {
	case err != nil:
		return nil, err
	case upstream == nil:
		return dialer.DialContext(ctx, "tcp", address)
	case upstream.Scheme == "http":
		return tunnel(ctx, dialer, upstream, address)
	case upstream.Scheme == "https":
		return tunnel(ctx, &tls.Dialer{NetDialer: dialer}, upstream, address)
	default:
		through, err := socks.FromURL(upstream, dialer)
		if err != nil {
			return nil, err
		}
		return through.(socks.ContextDialer).DialContext(ctx, "tcp", address)
	}
}

func tunnel(ctx context.Context, dialer socks.ContextDialer, upstream *url.URL, address string) (net.Conn, error) {
	conn, err := dialer.DialContext(ctx, "tcp", Address(upstream))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if password, _ := upstream.User.Password(); upstream.User != nil {
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(upstream.User.Username()+":"+password)))
	}
	reader := bufio.NewReader(conn)
	var response *http.Response
	if err = request.Write(conn); err == nil {
		response, err = http.ReadResponse(reader, request) //nolint:bodyclose // its body is the tunnel
	}
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("your proxy answered %.100s", response.Status)
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return bufferedConn{conn, reader}, nil
}

// A bufferedConn keeps what was read along with a reply.
type bufferedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }
