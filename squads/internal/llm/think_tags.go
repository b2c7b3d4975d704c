package llm

import (
	"strings"
	"unicode"
)

// thinkTags enclose the reasoning that a server leaves at the start of a reply's text.
var thinkTags = []struct{ open, end string }{
	{"<think>", "</think>"},     // Qwen, DeepSeek, MiniMax
	{"<thought>", "</thought>"}, // Gemini
	{"[THINK]", "[/THINK]"},     // Mistral
}

// spoken returns a text less the reasoning at its start. A tag that is never closed holds all of it.
func spoken(text string) string {
	start := strings.TrimLeftFunc(text, unicode.IsSpace)
	for _, tag := range thinkTags {
		before, after, closed := strings.Cut(text, tag.end)
		// Some chat templates open the tag themselves. Alone on its line, its end is not just being quoted.
		opened := closed && strings.HasSuffix(before, "\n") && (after == "" || after[0] == '\n') &&
			!strings.Contains(before, tag.open) && strings.Count(before, "```")%2 == 0
		if opened || strings.HasPrefix(start, tag.open) {
			return strings.TrimLeftFunc(after, unicode.IsSpace)
		}
	}
	return text
}

// withoutThinkTags moves such reasoning from a reply's text to its thinking.
func withoutThinkTags(reply Message) Message {
	text := spoken(reply.Text)
	if thought := strings.TrimSuffix(reply.Text, text); thought != "" {
		for i := range reply.Thinking {
			reply.Thinking[i].AfterText = max(reply.Thinking[i].AfterText-len(thought), 0)
		}
		reply.Text, reply.Thinking = text, append(reply.Thinking, Thought{Field: fieldText, Text: thought, AfterCalls: len(reply.Calls)})
	}
	return reply
}

// A listener passes on a reply's text as it arrives, once that is past any reasoning in tags.
type listener struct {
	onText   func(piece string)
	held     strings.Builder
	speaking bool
}

func (l *listener) hear(piece string) {
	if l.onText == nil || piece == "" {
		return
	}
	if !l.speaking {
		l.held.WriteString(piece)
		start := strings.TrimSpace(l.held.String())
		for _, tag := range thinkTags {
			if strings.HasPrefix(tag.open, start) {
				return // It is too soon to tell.
			}
		}
		if piece = spoken(l.held.String()); piece == "" {
			return
		}
		l.speaking = true
	}
	l.onText(piece)
}
