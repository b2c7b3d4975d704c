package llm

import (
	"errors"
	"net/http"
	"testing"
	"time"
)

func TestResetsInText(t *testing.T) {
	now := time.Date(2026, 12, 30, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		`{"type":"usage_limit_reached","resets_at":1,"resets_in_seconds":13872}`:         "2026-12-30 15:51:12",
		`{"type":"usage_limit_reached","resets_at":1798718400}`:                          "2026-12-31 12:00:00",
		`{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay": "36s"}`:       "2026-12-30 12:00:36",
		`{"headers":{"X-RateLimit-Remaining":"0","X-RateLimit-Reset":"1798718400000"}}`:  "2026-12-31 12:00:00",
		"Claude AI usage limit reached|1798718400":                                       "2026-12-31 12:00:00",
		"You will regain access on 2027-01-01 at 00:00 UTC.":                             "2027-01-01 00:00:00",
		"You will regain access on 2027-01-01.":                                          "2027-01-01 00:00:00",
		"Please try again in 6m11.054s.":                                                 "2026-12-30 12:06:11",
		"Please try again in 20ms.":                                                      "2026-12-30 12:00:00",
		"Please retry after 7200 seconds.":                                               "2026-12-30 14:00:00",
		"Your quota will reset after 21h1m15s.":                                          "2026-12-31 09:01:15",
		"Upgrade to Pro or try again in 5 days 22 hours 11 minutes.":                     "2027-01-05 10:11:00",
		"You've hit your usage limit. Try again at Jan 2nd, 2027 3:45 PM.":               "2027-01-02 15:45:00",
		"You've hit your usage limit. Try again at 3:45 PM.":                             "2026-12-30 15:45:00",
		"You've hit your limit · resets 1:30am (Asia/Dhaka)":                             "2026-12-30 19:30:00",
		"You've hit your limit · resets Jan 3 at 9pm (America/New_York)":                 "2027-01-04 02:00:00",
		"You've hit your weekly limit · resets Dec 31, 9am (UTC)":                        "2026-12-31 09:00:00",
		"Claude usage limit reached. Your limit will reset at 5pm (Europe/Warsaw).":      "2026-12-30 16:00:00",
		"You've hit your session limit · resets 11:55am (UTC)":                           "2026-12-30 11:55:00",
		"You've hit your session limit · resets 11am (UTC)":                              "2026-12-31 11:00:00",
		"You've hit your org's monthly spend limit · ask your admin for a higher limit.": "0001-01-01 00:00:00",
		"Please try again later.":                                                        "0001-01-01 00:00:00",
	} {
		if got := resetInText(text, now).UTC().Format(time.DateTime); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestResetsOfRefusals(t *testing.T) {
	in := func(d time.Duration) string { return time.Now().Add(d).UTC().Format(time.RFC3339) }
	for name, c := range map[string]struct {
		status  int
		headers []string
		body    string
		want    time.Duration
	}{
		"a date": {503, []string{"Retry-After", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)}, "", time.Hour},
		"the limit that is spent": {429, []string{
			"anthropic-ratelimit-requests-remaining", "7", "anthropic-ratelimit-requests-reset", in(2 * time.Hour),
			"anthropic-ratelimit-tokens-remaining", "0", "anthropic-ratelimit-tokens-reset", in(time.Hour),
		}, "", time.Hour},
		"the last of two":         {429, []string{"x-ratelimit-reset-requests", "1h6m0s", "x-ratelimit-reset-tokens", "2s"}, "", 66 * time.Minute},
		"Retry-After comes first": {429, []string{"Retry-After", "60", "x-ratelimit-reset-requests", "9h"}, "", time.Minute},
		"a plan's limit":          {429, nil, `{"error":{"type":"usage_limit_reached","resets_in_seconds":3600}}`, time.Hour},
		"a limit that is a 400":   {400, nil, `{"error":{"message":"You have reached your API usage limits. Try again in 2 hours."}}`, 2 * time.Hour},
		"no limit was hit":        {500, []string{"x-ratelimit-reset-requests", "1h"}, "", 0},
		"no credit":               {429, []string{"x-ratelimit-reset-requests", "1h"}, `{"error":{"code":"insufficient_quota"}}`, 0},
	} {
		header := http.Header{}
		for i := 0; i < len(c.headers); i += 2 {
			header.Set(c.headers[i], c.headers[i+1])
		}
		f := Model{}.refusal(&http.Response{StatusCode: c.status, Header: header}, []byte(c.body))
		if got := max(time.Until(f.reset), 0).Round(time.Minute); got != c.want {
			t.Errorf("%s: the reset is in %s, want %s", name, got, c.want)
		}
	}
}

func TestWhichFailuresOfAnAgentAreWaitedFor(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"You've hit your usage limit. Try again in 3 hours.": 3 * time.Hour,
		"Claude AI usage limit reached|1700000000":           overdueWait,
		"You've hit your usage limit. Try again in 40 days.": 0,
		"You've hit your usage limit.":                       0,
		"The connection was reset after 30s":                 0,
	} {
		limit, _ := errors.AsType[LimitError](Model{}.AgentFailure(errors.New(text)))
		if got := max(time.Until(limit.Reset), 0).Round(time.Minute); got != want {
			t.Errorf("%s: it waits %s, want %s", text, got, want)
		}
	}
}
