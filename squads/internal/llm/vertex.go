package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/jwt"
)

// Vertex AI serves Claude over Anthropic's API and the rest over OpenAI's, each at a path of its own.
// The SDK's package for it would add 12 MB to the binary, and 3 ms to every start.

const vertexVersion = "vertex-2023-10-16"

// vertexRequest readdresses a request that an SDK has made, and signs it.
func (x *exchange) vertexRequest(request *http.Request) error {
	token, err := x.vertexToken(request.Context())
	if err != nil {
		return err
	}
	request.Header.Del("X-Api-Key")
	request.Header.Del("Anthropic-Version")
	token.SetAuthHeader(request)
	if base, isClaude := strings.CutSuffix(request.URL.Path, "/v1/messages"); isClaude {
		request.URL.Path = base + "/publishers/anthropic/models/" + x.Name + ":streamRawPredict"
	} else {
		request.URL.Path = strings.TrimSuffix(request.URL.Path, "/chat/completions") + "/endpoints/openapi/chat/completions"
	}
	return nil
}

// chatName is the model's name in the chat API, where Vertex AI wants its publisher first.
func (m Model) chatName() string {
	if m.Provider.API == apiVertex && strings.HasPrefix(m.Name, "gemini") {
		return "google/" + m.Name
	}
	return m.Name
}

// vertexToken trades the credentials in the file that the key names for a token. Nowhere else is searched for them.
func (x *exchange) vertexToken(ctx context.Context) (*oauth2.Token, error) {
	if x.Cache.tokenOf == x.Request.Key.Value && x.Cache.token.Valid() {
		return x.Cache.token, nil
	}
	ctx = context.WithValue(ctx, oauth2.HTTPClient, &http.Client{CheckRedirect: client.CheckRedirect, Timeout: 30 * time.Second})
	source, err := googleTokens(ctx, x.Request.Key.Value)
	if err != nil {
		return nil, failf(once, "%s must name the file of a service account's key, or the one that \"gcloud auth application-default login\" writes", cmp.Or(x.Provider.APIKeyEnv, "api_key_env")).quoting(err.Error())
	}
	token, err := source.Token()
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refused.Response.StatusCode < http.StatusInternalServerError {
		return nil, failf(once, "the credentials in %s were refused; log in again, or make a new key", x.Provider.APIKeyEnv).quoting(string(refused.Body))
	}
	if err != nil {
		return nil, failf(briefly, "cannot get a token for the credentials in %s", x.Provider.APIKeyEnv).quoting(err.Error())
	}
	x.Cache.token, x.Cache.tokenOf = token, x.Request.Key.Value
	return token, nil
}

func googleTokens(ctx context.Context, path string) (oauth2.TokenSource, error) {
	var file struct {
		Type         string
		TokenURL     string `json:"token_uri"`
		Email        string `json:"client_email"`
		PrivateKey   string `json:"private_key"`
		PrivateKeyID string `json:"private_key_id"`
		ClientID     string `json:"client_id"`
		ClientSecret string `json:"client_secret"`
		RefreshToken string `json:"refresh_token"`
	}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &file)
	}
	switch tokenURL := cmp.Or(file.TokenURL, "https://oauth2.googleapis.com/token"); {
	case err != nil:
		return nil, err
	case file.Type == "service_account":
		account := jwt.Config{
			Email: file.Email, PrivateKey: []byte(file.PrivateKey), PrivateKeyID: file.PrivateKeyID,
			TokenURL: tokenURL, Scopes: []string{"https://www.googleapis.com/auth/cloud-platform"},
		}
		return account.TokenSource(ctx), nil
	case file.Type == "authorized_user":
		user := oauth2.Config{ClientID: file.ClientID, ClientSecret: file.ClientSecret, Endpoint: oauth2.Endpoint{TokenURL: tokenURL, AuthStyle: oauth2.AuthStyleInParams}}
		return user.TokenSource(ctx, &oauth2.Token{RefreshToken: file.RefreshToken}), nil
	}
	return nil, errors.New("its type is " + cmp.Or(file.Type, "missing"))
}
