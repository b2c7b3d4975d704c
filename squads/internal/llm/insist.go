package llm

import "strings"

// maxPreamble is the bytes of text within which a call that is insisted on must come.
const maxPreamble = 2000

// relent stops insisting on a call after a failure that this may have caused, and
// reports whether it did. Servers refuse tool_choice in any words, and some with a 500.
func (x *exchange) relent(f failure) bool {
	if !x.MustCall || f.rateLimited || !f.reset.IsZero() || f.summary == errTooLong.summary {
		return false
	}
	x.MustCall = false
	return true
}

// endInsisted returns a finish reason for a reply that the server would not let end. llama.cpp
// insists by holding back the end until it sees a call in the template's own form, and
// a model that writes its call otherwise, or none, has to talk on.
func (x *exchange) endInsisted(text string) (finish string, err error) {
	switch {
	case x.HoldsCall != nil && strings.HasSuffix(strings.TrimSpace(text), "}") && x.HoldsCall(text):
		return "stop", nil
	case len(text) > maxPreamble:
		return "error", failf(once, "the model made no call")
	}
	return "", nil
}
