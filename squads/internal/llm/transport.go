package llm

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"squadls/internal/lazy"
)

const maxErrorBody = 64 << 10

// client follows no redirect, which would take the key and the user's code to a
// host that they did not configure.
var client = &http.Client{
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// eventStart recognises an event stream that is not labelled as one.
var eventStart = lazy.Regexp(`^\s*(data:|event|:)`)

// A transport is the HTTP client of both SDKs. It hands them only bounded event
// streams, so that every other answer is judged in one place.
type transport struct {
	model    Model
	sign     func(*http.Request) error
	maxBytes int64
	onData   func()
}

func (t transport) Do(request *http.Request) (*http.Response, error) {
	if base, err := url.Parse(t.model.Provider.BaseURL); err == nil {
		request.URL.RawQuery = base.RawQuery // The SDKs drop it, and Azure's api-version with it.
	}
	if err := t.sign(request); err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err // Without the URL, whose query may hold a key.
	}
	if err != nil {
		return nil, err
	}
	source := response.Body
	body := bufio.NewReader(watchedReader{http.MaxBytesReader(nil, source, t.maxBytes), t.onData})
	if response.StatusCode == http.StatusOK && isEventStream(response, body) {
		// The SDKs drop a last event that no blank line follows.
		response.Body = readCloser{io.MultiReader(body, strings.NewReader("\n\n")), source}
		return response, nil
	}
	text, _ := io.ReadAll(io.LimitReader(body, maxErrorBody)) // What arrived is enough to quote.
	_ = source.Close()
	if response.StatusCode != http.StatusOK {
		return nil, t.model.refusal(response, text)
	}
	if report, found := reportIn(text); found && report.Code != nil {
		return nil, report.inStream() // OpenRouter sends its status before it knows.
	}
	return nil, failf(once, "%s did not answer with an event stream; check that base_url is the API's address, which often ends in /v1", t.model.address()).quoting(serverMessage(text))
}

// sign adds what the SDKs do not know of the key.
func (x *exchange) sign(request *http.Request) error {
	x.Request.Key.setHeaders(request)
	if x.Provider.API == apiVertex {
		return x.vertexRequest(request)
	}
	return nil
}

func isEventStream(response *http.Response, body *bufio.Reader) bool {
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		return true
	}
	start, _ := body.Peek(len("\r\ndata:"))
	return len(start) == 0 || eventStart().Match(start) // No body at all is a cut stream.
}

type readCloser struct {
	io.Reader
	io.Closer
}

type watchedReader struct {
	source io.Reader
	onData func()
}

func (r watchedReader) Read(p []byte) (int, error) {
	n, err := r.source.Read(p)
	if n > 0 {
		r.onData()
	}
	return n, err
}
