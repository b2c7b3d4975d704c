package mcp

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"squadls/internal/process"
)

// Variables returns, sorted, the names of the variables that are sent to the server's URL.
func (s Server) Variables() []string {
	names := append(slices.Collect(maps.Values(s.HeadersEnv)), s.BearerTokenEnv)
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// Secrets returns the values that env gives to [Server.Variables].
func (s Server) Secrets(env []string) (values []string) {
	for _, variable := range s.Variables() {
		values = append(values, strings.TrimSpace(process.Getenv(env, variable)))
	}
	return values
}

// hasToken reports whether the config says how to authorize requests.
func (s Server) hasToken() bool {
	for header := range s.HeadersEnv {
		if strings.EqualFold(header, "Authorization") {
			return true
		}
	}
	return s.BearerTokenEnv != ""
}

// overHTTP uses oauth only if the config names no token.
func (s Server) overHTTP(env []string, oauth auth.OAuthHandler) (*sdk.StreamableClientTransport, error) {
	if s.hasToken() {
		oauth = nil
	}
	headers := http.Header{}
	add := func(name, prefix, variable string) error {
		value := strings.TrimSpace(process.Getenv(env, variable))
		if value == "" {
			return fmt.Errorf("%s is not set, or holds a model provider's key; set it in the environment that starts your editor or squadls", variable)
		}
		headers.Set(name, prefix+value)
		return nil
	}
	for name, variable := range s.HeadersEnv {
		if err := add(name, "", variable); err != nil {
			return nil, err
		}
	}
	if s.BearerTokenEnv != "" {
		if err := add("Authorization", "Bearer ", s.BearerTokenEnv); err != nil {
			return nil, err
		}
	}
	client := &http.Client{Transport: withHeaders(headers), CheckRedirect: staysAtHost}
	return &sdk.StreamableClientTransport{Endpoint: s.URL, HTTPClient: client, OAuthHandler: oauth, MaxEventSize: maxMessage}, nil
}

// staysAtHost keeps tokens and arguments from going to a host that the config does not name.
func staysAtHost(next *http.Request, via []*http.Request) error {
	if first := via[0].URL; len(via) > 5 || next.URL.Host != first.Host || next.URL.Scheme != first.Scheme {
		return fmt.Errorf("it redirects to %s; if that is right, make it the url", next.URL.Redacted())
	}
	return nil
}

type withHeaders http.Header

func (h withHeaders) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	maps.Copy(request.Header, h)
	return http.DefaultTransport.RoundTrip(request)
}
