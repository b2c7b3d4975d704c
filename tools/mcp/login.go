package mcp

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
)

const loginTimeout = 10 * time.Minute

// LoginOptions say how the user logs in.
type LoginOptions struct {
	// Show is given the page at which they do.
	Show func(page string)
	// ClientID names a client that they have registered, for a server that lets none register itself.
	ClientID string
	// Port is where their browser is sent afterwards, on loopback. Zero is any.
	Port int
}

// Login has the user consent to a server by OAuth, and stores the tokens.
func (p *Pool) Login(ctx context.Context, name string, s Server, options LoginOptions) error {
	if s.URL == "" || s.hasToken() {
		return errors.New("only a server with a url, and no token in the config, has a login")
	}
	ctx, cancel := context.WithTimeoutCause(ctx, loginTimeout, fmt.Errorf("nobody logged in within %.0f minutes", loginTimeout.Minutes()))
	defer cancel()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(options.Port)))
	if err != nil {
		return err
	}
	defer listener.Close()

	k, outcome := p.keeperOf(name, s), errors.New("it did not ask for one")
	config := options.client("http://" + listener.Addr().String() + "/callback")
	config.AuthorizationCodeFetcher = func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
		options.Show(args.URL)
		return awaitBrowser(ctx, listener, args.URL)
	}
	config.NewTokenSource = func(_ context.Context, client *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
		outcome = k.locked(ctx, func() error {
			return k.save(login{s.URL, client.ClientID, client.ClientSecret, client.Endpoint.TokenURL, client.Endpoint.AuthStyle, token})
		})
		return oauth2.StaticTokenSource(token), outcome
	}
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return err
	}
	transport, err := s.overHTTP(p.Env(), handler)
	if err != nil {
		return err
	}
	transport.DisableStandaloneSSE = true
	session, err := p.connect(ctx, transport, nil)
	if err != nil {
		return errors.Join(context.Cause(ctx), err)
	}
	defer session.Close()
	if outcome != nil { // Some servers greet anyone, and ask only now.
		if _, err := session.ListTools(ctx, nil); err != nil {
			return err
		}
	}
	return outcome
}

// Logout deletes the tokens for a server, and reports whether there were any.
func (p *Pool) Logout(ctx context.Context, name string, s Server) (wasLoggedIn bool, err error) {
	k := p.keeperOf(name, s)
	if err = k.locked(ctx, func() error { return os.Remove(k.file) }); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

func (o LoginOptions) client(redirect string) *auth.AuthorizationCodeHandlerConfig {
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: redirect, RequestRefreshToken: true, AcceptUnadvertisedIss: true, Client: &http.Client{Timeout: oauthTimeout},
	}
	if o.ClientID != "" {
		config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: o.ClientID}
		return config
	}
	config.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
		ClientName: "squadls", RedirectURIs: []string{redirect}, TokenEndpointAuthMethod: "none",
		GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
	}}
	return config
}

// awaitBrowser serves until a browser comes back from the page.
func awaitBrowser(ctx context.Context, listener net.Listener, page string) (*auth.AuthorizationResult, error) {
	sent, err := url.Parse(page)
	if err != nil {
		return nil, err
	}
	answers := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: oauthTimeout, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != sent.Query().Get("state") {
			http.NotFound(w, r) // Any page or program can come here, and must not end the login.
			return
		}
		const words = "You can close this page, and go back to squadls.\n"
		w.Header().Set("Content-Length", strconv.Itoa(len(words)))
		_, _ = fmt.Fprint(w, words)
		_ = http.NewResponseController(w).Flush()
		select {
		case answers <- r.URL.Query():
		default:
		}
	})}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) })
	defer serving.Wait()
	defer server.Close()
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case answer := <-answers:
		if answer.Has("error") {
			return nil, fmt.Errorf("the login was refused: %.100s %.400s", answer.Get("error"), answer.Get("error_description"))
		}
		return &auth.AuthorizationResult{Code: answer.Get("code"), State: answer.Get("state"), Iss: answer.Get("iss")}, nil
	}
}
