package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/oauth2"

	"squadls/internal/atomicfile"
	"squadls/internal/digest"
)

// oauthTimeout bounds each request to an authorization server.
const oauthTimeout = 30 * time.Second

// A login is what is stored of the user's consent to one server.
type login struct {
	URL          string           `json:"url"` // for a person who looks at the file
	ClientID     string           `json:"clientId"`
	ClientSecret string           `json:"clientSecret,omitempty"`
	TokenURL     string           `json:"tokenUrl"`
	AuthStyle    oauth2.AuthStyle `json:"authStyle"`
	Token        *oauth2.Token    `json:"token"`
}

// A keeper gives a connection the tokens of a login. It reads the file for each
// request, since other processes log in, log out and renew them.
type keeper struct {
	name, file string
	hide       func(secrets ...string)
}

// keeperOf goes by the URL, so that no other server under the same name is sent the tokens.
func (p *Pool) keeperOf(name string, s Server) keeper {
	return keeper{name: name, file: filepath.Join(p.Logins, digest.Of(s.URL)+".json"), hide: p.Hide}
}

func (k keeper) load() (l login, err error) {
	data, err := os.ReadFile(k.file)
	if err != nil {
		return l, err
	}
	if json.Unmarshal(data, &l) != nil || l.Token == nil {
		return l, k.needsLogin(k.file + " is damaged")
	}
	k.hide(l.ClientSecret, l.Token.AccessToken, l.Token.RefreshToken)
	return l, nil
}

func (k keeper) save(l login) error {
	data, err := json.Marshal(l)
	if err != nil {
		return err
	}
	k.hide(l.ClientSecret, l.Token.AccessToken, l.Token.RefreshToken)
	return atomicfile.Write(k.file, data, 0o600)
}

// locked keeps other processes out, since a refresh token may be good for only one use.
func (k keeper) locked(ctx context.Context, change func() error) error {
	if err := os.MkdirAll(filepath.Dir(k.file), 0o700); err != nil {
		return err
	}
	lock := flock.New(k.file + ".lock")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return err
	}
	return errors.Join(change(), lock.Unlock())
}

// renew replaces an access token, unless that has been done meanwhile.
func (k keeper) renew(ctx context.Context, stale string) (token *oauth2.Token, _ error) {
	// A renewal that is cut short would lose the new refresh token.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), oauthTimeout)
	defer cancel()
	err := k.locked(ctx, func() error {
		l, err := k.load()
		if token = l.Token; err != nil || token.AccessToken != stale {
			return err
		}
		if token.RefreshToken == "" {
			return k.needsLogin("its login has expired")
		}
		config := oauth2.Config{ClientID: l.ClientID, ClientSecret: l.ClientSecret, Endpoint: oauth2.Endpoint{TokenURL: l.TokenURL, AuthStyle: l.AuthStyle}}
		ctx := context.WithValue(ctx, oauth2.HTTPClient, &http.Client{CheckRedirect: staysAtHost})
		token, err = config.TokenSource(ctx, &oauth2.Token{RefreshToken: token.RefreshToken}).Token()
		if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refusal.Response.StatusCode < http.StatusInternalServerError {
			return k.needsLogin("its login has expired")
		} else if err != nil {
			return fmt.Errorf("cannot renew its login: %w", err)
		}
		l.Token = token
		return k.save(l)
	})
	return token, err
}

func (k keeper) needsLogin(why string) error {
	return fmt.Errorf(`%s; run "squadls mcp login %s"`, why, k.name)
}

// TokenSource gives none if the user has not logged in, as most servers need no login.
func (k keeper) TokenSource(ctx context.Context) (oauth2.TokenSource, error) {
	l, err := k.load()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil && !l.Token.Valid() {
		l.Token, err = k.renew(ctx, l.Token.AccessToken)
	}
	return oauth2.StaticTokenSource(l.Token), err
}

// Authorize is told of a refusal. It never starts a login, since nobody may be there.
func (k keeper) Authorize(ctx context.Context, request *http.Request, response *http.Response) error {
	_ = response.Body.Close()
	var sent string
	if _, err := fmt.Sscanf(request.Header.Get("Authorization"), "Bearer %s", &sent); err != nil {
		return k.needsLogin("it answered " + response.Status + ", and needs a token in the config or else a login")
	}
	if response.StatusCode == http.StatusForbidden {
		return k.needsLogin("your login does not allow that")
	}
	_, err := k.renew(ctx, sent)
	return err
}
