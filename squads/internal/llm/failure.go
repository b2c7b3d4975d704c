package llm

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// How many attempts a failure deserves.
const (
	once         = 1
	twice        = 2
	briefly      = 3
	persistently = 6
)

const maxDetail = 500 // characters quoted from a server

// A failure is why an attempt gave no reply.
type failure struct {
	summary  string
	detail   string // others' words, which may be long or hold the key
	attempts int
	// reset is when the server says to try again, if it does.
	reset       time.Time
	rateLimited bool
	usedUp      bool // an allowance is spent, so nothing helps before the reset
}

// ErrTooLong is in the error of a request that the model's context cannot hold.
var ErrTooLong = errors.New("the conversation is too long for the model")

var (
	errCut       = failf(persistently, "the stream ended before the reply was complete")
	errBrokenOff = failf(persistently, "the server broke off its reply")
	errMiscalled = failf(persistently, "the server could not read the model's call of a tool")
	errTooLong   = failf(once, "%s", ErrTooLong)
	errUsedUp    = failure{summary: "the usage limit is reached", attempts: once, rateLimited: true, usedUp: true}
	errFiltered  = failf(once, "the provider refused to give this reply; reword the instruction or use another model")
)

func failf(attempts int, format string, args ...any) failure {
	return failure{summary: fmt.Sprintf(format, args...), attempts: attempts}
}

func (f failure) Error() string { return f.summary }

func (f failure) quoting(detail string) failure {
	f.detail = detail
	return f
}

func (f failure) until(reset time.Time) failure {
	f.reset = reset
	return f
}

func (f failure) describe(key Key) string {
	detail := strings.Join(strings.Fields(key.hideIn(f.detail)), " ")
	if detail == "" {
		return f.summary
	}
	return fmt.Sprintf("%s: %.*s", f.summary, maxDetail, detail)
}

// diagnose names the cause of any error from an attempt.
func (m Model) diagnose(err error) failure {
	if known, ok := errors.AsType[failure](err); ok {
		return known
	}
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return failf(once, "the reply is over the limit of %d MiB", tooLarge.Limit>>20)
	}
	if cause, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return failf(once, "the certificate of %s is not trusted", m.address()).quoting(cause.Error())
	}
	if cause, ok := errors.AsType[*net.OpError](err); ok && cause.Op == "dial" {
		return failf(briefly, "the server is not running at %s, or cannot be reached; start it or correct base_url", m.address()).quoting(cause.Err.Error())
	}
	return failf(persistently, "the reply from %s failed", m.address()).quoting(err.Error())
}

// refusal explains a response whose status is not 200.
func (m Model) refusal(response *http.Response, body []byte) failure {
	code := response.StatusCode
	status := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", code, http.StatusText(code)))
	denied := code == http.StatusUnauthorized || code == http.StatusForbidden
	report, _ := reportIn(body)
	now := time.Now()
	reset := resetIn(response.Header, string(body), now)
	if reset.IsZero() && code == http.StatusTooManyRequests {
		reset = resetOfSpent(response.Header, now)
	}
	var f failure
	switch {
	case !reset.IsZero() && report.usedUp():
		f = errUsedUp.until(reset)
	case report.outOfCredit() || code == http.StatusPaymentRequired:
		f = failf(once, "the account is out of credit (%s)", status)
	case report.filtered():
		f = errFiltered
	case report.miscalled():
		f = errMiscalled
	case denied && len(m.Provider.keyVariables()) == 0:
		f = failf(once, "%s wants a key (%s); name its variable with api_key_env in the provider's table in config.toml", m.address(), status)
	case denied:
		f = failf(once, "the key in %s was refused (%s); check it", strings.Join(m.Provider.keyVariables(), " and "), status)
	case code == http.StatusNotFound:
		f = failf(once, "%s has no model %q (%s); check the model's name and base_url", m.address(), m.Name, status)
	case code/100 == 3:
		return failf(once, "%s redirects elsewhere (%s); correct base_url", m.address(), status).quoting(response.Header.Get("Location"))
	case code == http.StatusRequestEntityTooLarge || report.overRate() || code != http.StatusTooManyRequests && tooLong().Match(body):
		f = errTooLong
	case code == http.StatusRequestTimeout || code == http.StatusTooManyRequests || code >= 500:
		f = failf(persistently, "the server answered %s", status)
		f.reset, f.rateLimited = reset, code == http.StatusTooManyRequests
	default:
		f = failf(once, "the server refused the request (%s)", status)
	}
	return f.quoting(serverMessage(body))
}

// serverMessage returns the gist of a body that is not a stream.
func serverMessage(body []byte) string {
	if strings.HasPrefix(http.DetectContentType(body), "text/html") {
		return "it sent an HTML page"
	}
	report, _ := reportIn(body)
	return cmp.Or(report.gist(), string(body)) // Any other shape is quoted whole.
}

// address is the base URL without the parts that may be secret.
func (m Model) address() string {
	address, err := url.Parse(m.Provider.BaseURL)
	if err != nil {
		return "base_url"
	}
	address.User, address.RawQuery = nil, ""
	return address.String()
}
