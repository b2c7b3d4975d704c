package proxy

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/net/http/httpproxy"
)

func TestIsPublic(t *testing.T) {
	for addresses, want := range map[string]bool{
		"203.0.113.7 ::ffff:203.0.113.7 64:ff9b::203.0.113.7 2001:db8::1 172.32.0.1":                   true,
		"127.0.0.2 10.0.0.1 172.16.0.1 192.168.0.1 169.254.0.1 100.64.0.1 0.0.0.0 0.1.2.3 224.0.0.1":   false,
		":: ::1 fe80::1%lo fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 2002:a00:1:: 2002::1%lo": false,
		"64:ff9b::127.0.0.1 64:ff9b::100.64.0.1 64:ff9b:1::1 ::ffff:169.254.0.1 255.255.255.255":       false,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if IsPublic(netip.MustParseAddr(address)) != want {
				t.Errorf("IsPublic(%s) is not %v", address, want)
			}
		}
	}
}

type fixedJudge struct {
	route Route
	err   error
}

func (j fixedJudge) Admit(context.Context, string) (Route, error) { return j.route, j.err }

func (fixedJudge) Private(string) error { return ErrPrivate }

// get returns the page or the error that a client of a proxy gets.
func get(t *testing.T, judge Judge, site *httptest.Server, address string) string {
	server, err := Start(judge)
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	transport := site.Client().Transport.(*http.Transport).Clone()
	transport.Proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: server.Address.String()})
	if transport.TLSClientConfig != nil {
		transport.TLSClientConfig.ServerName = "example.com" // as in the test's certificate
	}
	defer transport.CloseIdleConnections()
	response, err := (&http.Client{Transport: transport}).Get(address)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return response.Status + " " + string(body)
}

var hello = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "hello") })

func TestOnlyWhatIsAdmittedIsReached(t *testing.T) {
	for _, site := range []*httptest.Server{httptest.NewServer(hello), httptest.NewTLSServer(hello)} {
		t.Cleanup(site.Close)
		byName := strings.Replace(site.URL, "127.0.0.1", "localhost", 1)
		for judge, want := range map[fixedJudge]string{{route: Route{Private: true}}: "hello", {}: "Forbidden", {Route{Private: true}, errors.New("no")}: "Forbidden"} {
			if got := get(t, judge, site, byName); !strings.Contains(got, want) {
				t.Errorf("%s with %+v gave %q", byName, judge, got)
			}
		}
	}
}

func TestTunnelsGoThroughTheUsersProxy(t *testing.T) {
	site := httptest.NewTLSServer(hello)
	defer site.Close()
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Host != "site.onion:443" || r.Header.Get("Proxy-Authorization") != "Basic bWU6bWFkZS11cA==" {
			http.Error(w, "", http.StatusProxyAuthRequired)
			return
		}
		server, _ := net.Dial("tcp", site.Listener.Addr().String())
		client, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go forward(server, client)
		forward(client, server)
	}))
	defer upstream.Close()
	for login, want := range map[string]string{"me:made-up@": "hello", "": "Bad Gateway"} {
		route := Route{Upstream: httpproxy.Config{HTTPSProxy: "http://" + login + upstream.Listener.Addr().String()}}
		if got := get(t, fixedJudge{route: route}, site, "https://site.onion/"); !strings.Contains(got, want) {
			t.Errorf("with the login %q, got %q", login, got)
		}
	}
}
