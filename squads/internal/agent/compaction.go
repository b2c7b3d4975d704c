package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"squadls/internal/markdown"
	"squadls/squads/internal/llm"
)

// These are tokens. In a small window each is a quarter of it instead.
const (
	replyReserve = 16_000 // left free for the model's next message
	recentTokens = 20_000 // of the latest messages, which are kept as they are
	// DefaultWindow is assumed of a model whose window is not configured.
	DefaultWindow = 128_000
)

// SkillTool is the tool whose results are instructions, which outlast a summary.
const SkillTool = "squad_skill"

// A History is all messages of a conversation. It only grows: a summary is one
// more message, which says how many it stands for.
type History []llm.Message

// latest returns the last summary, or a message that stands for nothing.
func (h History) latest() llm.Message {
	for _, message := range slices.Backward(h) {
		if message.Role == llm.Summary {
			return message
		}
	}
	return llm.Message{Covers: 1}
}

// notes returns what stands for the summarised messages. A model can spend its whole reply
// on thinking, or be cut off; then the last notes that it did finish stay, with a short record of what followed.
func (h History) notes() string {
	const recordBytes = 2000
	latest := h.latest()
	written := slices.DeleteFunc(slices.Clone(h), func(m llm.Message) bool { return m.Truncated || strings.TrimSpace(m.Text) == "" }).latest()
	if latest.Truncated {
		written.Text += "\n\n" + latest.Text
	}
	return strings.TrimSpace(written.Text + "\n\n" + transcript(h[written.Covers:latest.Covers], recordBytes))
}

// Window returns the model's context window: as configured, unless the provider has refused less.
func (h History) Window(configured int) int {
	window := cmp.Or(configured, DefaultWindow)
	return min(window, cmp.Or(h.latest().Window, window))
}

// Visible returns what the model is sent: its briefing, all that it was asked,
// the skills that it loaded, the latest summary, and what has come since. A
// summary ends all prefaces before it, which are large and may be out of date.
func (h History) Visible() []llm.Message {
	summary := h.latest()
	visible := []llm.Message{h[0]}
	if summary.Covers > 1 {
		visible = append(visible, llm.Message{Role: llm.User, Text: render("compacted", h.recap(summary)), Images: h[:summary.Covers].AttachedImages()})
	}
	fresh := len(h) - len(h.sinceSummary())
	for i := summary.Covers; i < len(h); i++ {
		if message := h[i]; message.Role != llm.Summary {
			if i >= fresh {
				message.Text = prefaced(message)
			}
			message.Preface = ""
			visible = append(visible, message)
		}
	}
	dropOldImages(visible)
	return visible
}

func (h History) sinceSummary() History {
	for i, message := range slices.Backward(h) {
		if message.Role == llm.Summary {
			return h[i+1:]
		}
	}
	return h
}

func prefaced(message llm.Message) string {
	if message.Preface == "" {
		return message.Text
	}
	return message.Preface + "\n\n" + message.Text
}

// WithoutPrefaces returns a summary that stands for nothing new, and so only drops
// the prefaces. It reports false if there are none to drop.
func (h History) WithoutPrefaces() (summary llm.Message, possible bool) {
	summary = h.latest()
	summary.Role = llm.Summary
	return summary, slices.ContainsFunc(h.sinceSummary(), func(m llm.Message) bool { return m.Preface != "" })
}

type recap struct {
	Asked, Skills []string
	Summary       string
}

func (h History) recap(summary llm.Message) recap {
	r := recap{Summary: h.notes()}
	loads := map[string]bool{}
	for _, message := range h[:summary.Covers] {
		for _, call := range message.Calls {
			loads[call.ID] = loadsSkill(call)
		}
		switch {
		case message.Role == llm.User:
			r.Asked = append(r.Asked, message.Text)
		case loads[message.CallID] && !message.Failed && !slices.Contains(r.Skills, message.Text):
			r.Skills = append(r.Skills, message.Text)
		}
	}
	return r
}

// loadsSkill reports whether a call reads a skill's instructions. Some models send every argument, empty or not.
func loadsSkill(call llm.ToolCall) bool {
	var args struct{ Operation, Path string }
	return call.Name == SkillTool && json.Unmarshal([]byte(call.Arguments), &args) == nil &&
		args.Operation != "write" && (args.Path == "" || args.Path == "SKILL.md")
}

// Tokens estimates the size of the next request, less its tools. It starts from
// the provider's own count of the last, where there is one.
func (h History) Tokens() int {
	for i, message := range slices.Backward(h) {
		if message.Role == llm.Summary {
			break
		}
		if message.Context > 0 {
			return message.Context + llm.Tokens(h[i+1:]...)
		}
	}
	return llm.Tokens(h.Visible()...)
}

// Full reports whether the next reply might not fit the window.
func (h History) Full(window int) bool { return h.Tokens() > window-min(replyReserve, window/4) }

// Compaction returns a request for a summary, and how many messages that will
// stand for. It reports false if the agent has done nothing since the last.
func (h History) Compaction(window int) (request []llm.Message, covers int, possible bool) {
	earlier := h.latest()
	isWork := func(m llm.Message) bool { return m.Role == llm.Assistant }
	first := slices.IndexFunc(h[earlier.Covers:], isWork)
	if first < 0 {
		return nil, 0, false
	}
	// The cut comes before a turn of the model's, so that no call is parted from its result.
	covers = len(h)
	for i, room := len(h)-1, min(recentTokens, window/4); i > earlier.Covers+first; i-- {
		if room -= llm.Tokens(h[i]); room < 0 {
			break
		}
		if isWork(h[i]) {
			covers = i
		}
	}
	budget := llm.BytesPerToken * window / 2
	text := "# The work\n\n" + transcript(h[earlier.Covers:covers], budget)
	if notes := h.notes(); notes != "" {
		text = "# Notes on the work before\n\n" + notes + "\n\n" + text
	}
	return []llm.Message{{Role: llm.System, Text: render("summariser", nil)}, {Role: llm.User, Text: text}}, covers, true
}

// Retold returns the whole conversation as one message, for an external agent's new session.
func (h History) Retold() string {
	const maxBytes = 200 << 10
	story := struct {
		Briefing, Work string
		Asked          []string
	}{Briefing: h[0].Text}
	work := slices.Clone(h[1:])
	if n := len(work) - 1; n >= 0 {
		work[n].Text = prefaced(work[n])
	}
	for ; len(work) > 0 && work[0].Role == llm.User; work = work[1:] {
		story.Asked = append(story.Asked, work[0].Text)
	}
	var latest string // It is given whole, and last.
	if n := len(work) - 1; n >= 0 && work[n].Role == llm.User {
		work, latest = work[:n], "\n\n"+work[n].Text
	}
	if len(work) > 0 {
		story.Work = transcript(work, maxBytes)
	}
	return render("external", story) + latest
}

// transcript writes messages as text of about budget bytes, by cutting the longest.
func transcript(messages []llm.Message, budget int) string {
	var entries []string
	for _, message := range messages {
		if message.Text != "" && message.Role != llm.Summary {
			entries = append(entries, fmt.Sprintf("[%s] %s", message.Role, message.Text))
		}
		for _, call := range message.Calls {
			entries = append(entries, fmt.Sprintf("[call] %s %s", call.Name, call.Arguments))
		}
	}
	limit := fairShare(budget, entries...)
	for i, entry := range entries {
		entries[i] = markdown.Abridge(entry, limit)
	}
	return strings.Join(entries, "\n\n")
}

// fairShare returns the length to which the longest texts have to be cut, for all to fit a budget.
func fairShare(budget int, texts ...string) int {
	left := budget
	for i, text := range slices.SortedFunc(slices.Values(texts), func(a, b string) int { return cmp.Compare(len(a), len(b)) }) {
		if share := left / (len(texts) - i); len(text) > share {
			return share
		}
		left -= len(text)
	}
	return budget
}
