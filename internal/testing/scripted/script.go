package scripted

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

// A reply is one line of a script.
type reply struct {
	text       string
	calls      []call
	cut        bool
	raw        string
	gate       string
	status     int
	retryAfter string
	repeat     bool
	// The conditions, which only a server that follows conversations heeds.
	onlyIf, while string
}

type call struct{ name, arguments string }

var unescape = strings.NewReplacer(`\\n`, `\n`, `\n`, "\n").Replace

func parseScript(name, script string) ([]reply, error) {
	var replies []reply
	for i, line := range strings.Split(script, "\n") {
		if line = strings.TrimSpace(line); line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		parsed, err := parseLine(line)
		if err != nil {
			return nil, fmt.Errorf("script %s, line %d: %w", name, i+1, err)
		}
		replies = append(replies, parsed)
	}
	return replies, nil
}

func parseLine(line string) (reply, error) {
	word, rest := cutWord(line)
	switch {
	case !strings.HasPrefix(word, "!"):
		return parseReply(line), nil
	case word == "!cut":
		return reply{text: "This reply is cut", cut: true}, nil
	case rest == "":
		return reply{}, fmt.Errorf("%s is unknown, or lacks its argument", word)
	case word == "!hold":
		return reply{gate: rest}, nil
	case word == "!raw":
		return reply{raw: unescape(rest)}, nil
	case word == "!status":
		code, retryAfter := cutWord(rest)
		status, err := strconv.Atoi(code)
		if err != nil || status < 200 || status > 599 {
			return reply{}, fmt.Errorf("%q is not an HTTP status", code)
		}
		return reply{status: status, retryAfter: retryAfter}, nil
	case word == "!refuse":
		return reply{status: http.StatusBadRequest, text: rest}, nil
	case word == "!if" || word == "!while":
		condition, line := cutWord(rest)
		parsed, err := parseLine(line)
		if word == "!if" {
			parsed.onlyIf = condition
		} else {
			parsed.while = condition
		}
		return parsed, err
	case word == "!repeat":
		repeated, err := parseLine(rest)
		if repeated.gate != "" {
			return reply{}, errors.New("!hold is not a reply, so it cannot be repeated")
		}
		repeated.repeat = true
		return repeated, err
	}
	return reply{}, fmt.Errorf("%s is unknown", word)
}

func parseReply(line string) reply {
	var parsed reply
	for part := range strings.SplitSeq(line, " &&& ") {
		if word, rest := cutWord(part); word == "say" {
			parsed.text += unescape(rest)
		} else {
			parsed.calls = append(parsed.calls, call{name: word, arguments: cmp.Or(rest, "{}")})
		}
	}
	return parsed
}

func cutWord(text string) (word, rest string) {
	word, rest, _ = strings.Cut(strings.TrimSpace(text), " ")
	return word, strings.TrimSpace(rest)
}
