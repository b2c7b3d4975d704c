package llm

import (
	"net/http"
	"testing"
	"time"
)

func TestRetriesOutlastARateLimit(t *testing.T) {
	for name, c := range map[string]struct {
		status      int
		header      http.Header
		least, most time.Duration
	}{
		"a limit":           {429, nil, time.Minute, 80 * time.Second},
		"a limit that ends": {429, http.Header{"Retry-After": {"0"}}, 15 * time.Second, 20 * time.Second},
		"milliseconds":      {429, http.Header{"Retry-After-Ms": {"30000"}}, 149 * time.Second, 150 * time.Second},
		"another failure":   {500, nil, 15 * time.Second, 20 * time.Second},
	} {
		f := Model{}.refusal(&http.Response{StatusCode: c.status, Header: c.header}, nil)
		var total time.Duration
		for attempt := 1; attempt < f.attempts; attempt++ {
			total += f.wait(attempt, defaultLimits)
		}
		if total < c.least || total > c.most {
			t.Errorf("%s: the waits come to %s, want %s to %s", name, total, c.least, c.most)
		}
	}
}
