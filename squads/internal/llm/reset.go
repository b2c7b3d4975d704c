package llm

import (
	"cmp"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"squadls/internal/lazy"
)

// resetHeaders name when each of an account's limits is whole again, and how much of it is left.
var resetHeaders = []struct{ reset, remaining string }{
	{"Anthropic-Ratelimit-Requests-Reset", "Anthropic-Ratelimit-Requests-Remaining"},
	{"Anthropic-Ratelimit-Tokens-Reset", "Anthropic-Ratelimit-Tokens-Remaining"},
	{"Anthropic-Ratelimit-Input-Tokens-Reset", "Anthropic-Ratelimit-Input-Tokens-Remaining"},
	{"Anthropic-Ratelimit-Output-Tokens-Reset", "Anthropic-Ratelimit-Output-Tokens-Remaining"},
	{"Anthropic-Ratelimit-Unified-Reset", ""},
	{"X-Ratelimit-Reset-Requests", "X-Ratelimit-Remaining-Requests"}, // OpenAI, Azure, Groq
	{"X-Ratelimit-Reset-Tokens", "X-Ratelimit-Remaining-Tokens"},
	{"X-Ratelimit-Reset", "X-Ratelimit-Remaining"}, // OpenRouter
}

// resetShapes are the ways in which the text of an error names a reset. The first that can be read counts.
var resetShapes = []struct {
	pattern func() *regexp.Regexp
	read    func(groups []string, now time.Time) time.Time
}{
	// OpenAI's usage_limit_reached. The seconds come first, as they hold on a machine whose clock is wrong.
	{lazy.Regexp(`resets_in_seconds\\?": ?(\d+)`), readValue},
	{lazy.Regexp(`resets_at\\?": ?(\d+)`), readValue},
	// Gemini's field, OpenRouter's copy of its header, and older versions of Claude Code
	{lazy.Regexp(`(?i)(?:retryDelay|X-RateLimit-Reset)\\?": ?\\?"?([\d.]+s?)`), readValue},
	{lazy.Regexp(`limit reached\|(\d+)`), readValue},
	// "try again in 6m11.054s", "retry after 20 seconds", "try again in 5 days 22 hours", "will reset after 2h7m23s"
	{lazy.Regexp(`(?i)(?:try again|retry|resets?) (?:in|after) ((?:` + spanPart + `[ ,]*(?:and )?)+)`), readSpan},
	// "regain access on 2026-11-01 at 00:00 UTC", "resets May 5 at 9pm (America/New_York)", "try again at Jan 5th, 2026 3:45 PM"
	{lazy.Regexp(`(?i)(?:regain access|try again|resets?) (?:on |at )?(` + datePart + `|` + clockPart + `)(?:,? (?:at )?(` + clockPart + `))?(?: \(?(UTC|\w+/[\w/+-]+))?`), readDate},
}

const (
	spanPart  = `(\d+(?:\.\d+)?) ?(ms|milliseconds?|d(?:ays?)?|h(?:ours?|rs?)?|m(?:inutes?|ins?)?|s(?:econds?|ecs?)?)`
	datePart  = `\d{4}-\d\d-\d\d|[a-z]{3} \d\d?(?:st|nd|rd|th)?(?:, \d{4})?`
	clockPart = `\d\d?(?::\d\d)? ?[ap]m|\d\d:\d\d`
)

// resetIn returns when a refusal says that a call may be made again, or the zero time.
func resetIn(header http.Header, text string, now time.Time) time.Time {
	asked := timeIn(header.Get("Retry-After"), now)
	if span, err := time.ParseDuration(header.Get("Retry-After-Ms") + "ms"); err == nil {
		asked = now.Add(span)
	}
	return later(asked, resetInText(text, now))
}

func resetInText(text string, now time.Time) time.Time {
	for _, shape := range resetShapes {
		for _, match := range shape.pattern().FindAllStringSubmatch(text, -1) {
			if reset := shape.read(match[1:], now); !reset.IsZero() {
				return reset
			}
		}
	}
	return time.Time{}
}

// resetOfSpent returns when the last of the limits that are used up resets, or the zero time.
// Providers send these headers with every response, so they count only where a limit has been hit.
func resetOfSpent(header http.Header, now time.Time) (reset time.Time) {
	for _, names := range resetHeaders {
		if cmp.Or(header.Get(names.remaining), "0") == "0" {
			reset = later(reset, timeIn(header.Get(names.reset), now))
		}
	}
	return reset
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// timeIn reads a date, a span such as 6m0s, or a number: a Unix time if it is that large, and else seconds from now.
func timeIn(value string, now time.Time) time.Time {
	if span, err := time.ParseDuration(value); err == nil {
		return now.Add(span)
	}
	if date, err := http.ParseTime(value); err == nil {
		return date
	}
	switch number, _ := strconv.ParseFloat(value, 64); {
	case number > 1e12:
		return time.UnixMilli(int64(min(number, 1e13)))
	case number > 1e9:
		return time.Unix(int64(min(number, 1e10)), 0)
	case number > 0:
		return now.Add(time.Duration(number * float64(time.Second)))
	}
	date, _ := time.Parse(time.RFC3339, value)
	return date
}

func readValue(groups []string, now time.Time) time.Time { return timeIn(groups[0], now) }

var spanParts = lazy.Regexp(spanPart)

func readSpan(groups []string, now time.Time) time.Time {
	units := map[byte]time.Duration{'d': 24 * time.Hour, 'h': time.Hour, 'm': time.Minute, 's': time.Second}
	for _, part := range spanParts().FindAllStringSubmatch(strings.ToLower(groups[0]), -1) {
		count, _ := strconv.ParseFloat(part[1], 64)
		unit := units[part[2][0]]
		if part[2] == "ms" || strings.HasPrefix(part[2], "milli") {
			unit = time.Millisecond
		}
		now = now.Add(time.Duration(min(count*float64(unit), 1e18)))
	}
	return now
}

var notInLayouts = lazy.Regexp(`ST\b|ND\b|RD\b|TH\b|[ ,]`)

// readDate reads a date, a time of day or both. What is left out makes it the next such moment.
func readDate(groups []string, now time.Time) time.Time {
	// An agent that names no zone, or one that this machine lacks, means the machine's own.
	if zone, err := time.LoadLocation(groups[2]); err == nil && groups[2] != "" {
		now = now.In(zone)
	}
	// A limit can outlast its time by a little, and that does not mean tomorrow.
	recently := now.Add(-15 * time.Minute)
	plain := func(text string) string { return notInLayouts().ReplaceAllString(strings.ToUpper(text), "") }
	text := plain(strings.ReplaceAll(groups[0], ",", "/")) + "@" + plain(groups[1])
	for _, clock := range []string{"3:04PM", "3PM", "15:04", ""} {
		for _, date := range []string{"2006-01-02@", "Jan2/2006@"} {
			if t, err := time.ParseInLocation(date+clock, text, now.Location()); err == nil {
				return t
			}
		}
		if t, err := time.ParseInLocation("Jan2@"+clock, text, now.Location()); err == nil {
			if t = t.AddDate(recently.Year(), 0, 0); t.Before(recently.AddDate(0, 0, -1)) {
				return t.AddDate(1, 0, 0)
			}
			return t
		}
		if t, err := time.Parse(clock+"@", text); err == nil {
			if t = time.Date(recently.Year(), recently.Month(), recently.Day(), t.Hour(), t.Minute(), 0, 0, now.Location()); t.Before(recently) {
				return t.AddDate(0, 0, 1)
			}
			return t
		}
	}
	return time.Time{}
}
