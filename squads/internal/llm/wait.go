package llm

import (
	"fmt"
	"math/rand/v2"
	"time"

	"squadls/internal/lazy"
)

// wait returns how long to wait after this many attempts have failed.
func (f failure) wait(attempts int, limits limits) time.Duration {
	backoff := limits.backoff << (attempts - 1)
	if f.rateLimited && f.reset.IsZero() {
		backoff *= 4 // Rates are counted by the minute, so the retries must outlast one.
	}
	return max(backoff+rand.N(backoff/4), time.Until(f.reset))
}

// A LimitError says that a model cannot be called before a time that its provider has named.
type LimitError struct {
	Model  string
	Reset  time.Time
	Reason string
}

func (e LimitError) Error() string {
	return fmt.Sprintf("%s (it asks to try again in %s)", e.Reason, time.Until(e.Reset).Round(time.Second))
}

const (
	// maxReset is the furthest reset that is waited for. It covers a monthly limit.
	maxReset = 32 * 24 * time.Hour
	// overdueWait is the wait for a limit that holds after the time that it names.
	overdueWait = time.Minute
)

// limited returns a [LimitError], or a plain error if the reset is too far off.
func (m Model) limited(reason string, reset time.Time) error {
	switch wait := time.Until(reset); {
	case wait > maxReset:
		return fmt.Errorf("%s (it asks to try again on %s, and a task waits %d days at most)", reason, reset.Local().Format(time.DateOnly), maxReset/(24*time.Hour))
	case wait < -time.Second:
		reset = time.Now().Add(overdueWait)
	}
	return LimitError{Model: m.Ref, Reset: reset, Reason: reason}
}

// agentLimit matches how external agents say that they are at a limit.
var agentLimit = lazy.Regexp(`(?i)(usage|spend|rate)[ _]?limit|(hit|reached) your [\w' -]{0,30}limit|limit reached|out of (extra )?usage|quota`)

// AgentFailure returns the error of an external agent as a [LimitError], if it names the reset of a limit.
func (m Model) AgentFailure(err error) error {
	text := err.Error()
	if reset := resetInText(text, time.Now()); !reset.IsZero() && agentLimit().MatchString(text) {
		return m.limited(text, reset)
	}
	return err
}
