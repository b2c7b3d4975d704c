package agent

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"squadls/internal/lazy"
	"squadls/squads/internal/llm"
)

// meant returns those of a reply's written calls that the model wants made. The
// others quote what it was shown, or recount what it has done.
func (h History) meant(text string, written []writtenCall) (meant []writtenCall) {
	var shown []string
	for _, message := range h {
		if message.Role != llm.Assistant && message.Role != llm.Summary {
			shown = append(shown, words(prefaced(message)))
		}
	}
	reporting, from := isReport(text, written), 0
	for _, call := range written {
		if leadIn := unwrapped(text[from:call.start]); leadIn != "" {
			reporting = !announces(leadIn)
		}
		from = call.end
		quoted := slices.ContainsFunc(shown, call.finder(text))
		if !quoted && (!reporting || !h.made(call)) {
			meant = append(meant, call)
		}
	}
	return meant
}

// isReport reports whether calls that nothing leads in to are followed by words.
func isReport(text string, written []writtenCall) bool {
	if len(written) == 0 {
		return false
	}
	after, _, _ := strings.Cut(text[written[len(written)-1].end:], resultTag)
	return unwrapped(after) != ""
}

var (
	intent   = lazy.Regexp(`(?i)\b(?:let me|let['’]s|(?:I|we)(?:['’]ll| will| need| should| must)|going to|\w+ing\b.* again|re-?(?:running|trying))\b`)
	recalled = lazy.Regexp(`(?i)\b(?:did|ran|made|used|called|summari[sz]e|recap)\b`)
)

// announces reports whether words end by saying that a call is to come. It tells
// running the tests once more from saying that they were run.
func announces(leadIn string) bool {
	sentences := sentenceEnd().Split(leadIn, -1)
	last := sentences[len(sentences)-1]
	return intent().MatchString(last) && !recalled().MatchString(last)
}

// made reports whether the conversation has had this call already.
func (h History) made(call writtenCall) bool {
	arguments := decoded(call.arguments)
	return slices.ContainsFunc(h, func(message llm.Message) bool {
		return slices.ContainsFunc(message.Calls, func(earlier llm.ToolCall) bool {
			return earlier.Name == call.name && reflect.DeepEqual(decoded(earlier.Arguments), arguments)
		})
	})
}

// finder returns a test of whether the call, which is in reply, also stands in some [words].
// Going by words sees through escapes, comment marks, line numbers and another order of keys.
func (c writtenCall) finder(reply string) func(shown string) bool {
	if c.name == "" {
		line, _, _ := strings.Cut(reply[c.end:], "\n")
		start := words(reply[c.start:c.end] + line)
		return func(shown string) bool { return strings.Contains(shown, start) }
	}
	// Each line of a file may have gained a prefix, such as its path in a search.
	const slack = 300
	values, tagged, reach := leaves("", decoded(c.arguments)), c.taggedWords(), slack+2*len(c.arguments)
	namedIn := func(shown, name string) bool {
		for at := 0; ; at++ {
			next := strings.Index(shown[at:], name)
			if next < 0 {
				return false
			}
			at += next
			near := shown[max(0, at-reach):min(len(shown), at+reach)]
			if !slices.ContainsFunc(values, func(value string) bool { return !strings.Contains(near, value) }) {
				return true
			}
		}
	}
	return func(shown string) bool {
		return namedIn(shown, words("name "+c.name)) || namedIn(shown, words("function "+c.name)) ||
			!slices.ContainsFunc(tagged, func(part string) bool { return !strings.Contains(shown, part) })
	}
}

// taggedWords returns the [words] that the call has in <parameter> tags. A value
// spans lines there, and a line number can come between any two, so each line stands alone.
func (c writtenCall) taggedWords() []string {
	parts := []string{words("function " + c.name)}
	arguments, _ := decoded(c.arguments).(map[string]any)
	for name, value := range arguments {
		parts = append(parts, words("parameter "+name))
		text, _ := value.(string) // Any other can be spelt in several ways.
		for line := range strings.Lines(text) {
			parts = append(parts, words(line))
		}
	}
	return parts
}

// leaves returns the [words] of each plain value in some JSON, after those of its key.
func leaves(key string, value any) (found []string) {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			found = append(found, leaves(key, field)...)
		}
	case []any:
		for _, item := range value {
			found = append(found, leaves("", item)...)
		}
	default:
		text, _ := json.Marshal(value) // It came from JSON.
		found = []string{words(key + " " + string(text))}
	}
	return found
}

var notInWord = lazy.Regexp(`(?:\\+(?:[nrt]|u[0-9a-fA-F]{4})|[^A-Za-z0-9])+`)

// words returns the runs of ASCII letters and digits in a text, each between spaces.
func words(text string) string { return notInWord().ReplaceAllString(" "+text+" ", " ") }

func decoded(text string) (value any) {
	_ = json.Unmarshal([]byte(text), &value) // What is broken equals no well-formed call.
	return value
}
