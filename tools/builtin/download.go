package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

const maxRedirects = 10

// A download is a GET request, with its bounds.
type download struct {
	url      string
	maxBytes int64
	via      http.RoundTripper    // if set, takes each request
	checkURL func(*url.URL) error // if set, judges the URL and each redirect
}

// A document is what a server sent.
type document struct {
	url         *url.URL // after redirects
	contentType string
	body        []byte
}

func (d download) get(ctx context.Context) (document, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, d.url, nil)
	if err == nil {
		err = d.admit(request, nil)
	}
	if err != nil {
		return document{}, err
	}
	request.Header.Set("User-Agent", "squadls")
	response, err := d.client().Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return document{}, failure.Err // The caller names the URL.
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode/100 != 2 {
		return document{}, fmt.Errorf("the server answered %.100s", response.Status)
	}
	tooLarge := fmt.Errorf("it is over the limit of %d MiB", d.maxBytes>>20)
	if response.ContentLength > d.maxBytes {
		return document{}, tooLarge
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, d.maxBytes+1))
	switch {
	case err != nil:
		return document{}, cmp.Or(context.Cause(ctx), err)
	case int64(len(body)) > d.maxBytes:
		return document{}, tooLarge
	}
	return document{response.Request.URL, response.Header.Get("Content-Type"), body}, nil
}

func (d download) admit(request *http.Request, earlier []*http.Request) error {
	switch {
	case len(earlier) > maxRedirects:
		return fmt.Errorf("it redirects more than %d times", maxRedirects)
	case request.URL.Scheme != "http" && request.URL.Scheme != "https":
		return errors.New("a URL must start with http:// or https://")
	case d.checkURL != nil:
		return d.checkURL(request.URL)
	}
	return nil
}

// client shares no connection with another download, whose bounds may differ.
func (d download) client() *http.Client {
	transport := d.via
	if transport == nil {
		transport = &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, ForceAttemptHTTP2: true}
	}
	return &http.Client{Transport: transport, CheckRedirect: d.admit}
}
