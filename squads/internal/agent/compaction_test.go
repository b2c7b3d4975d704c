package agent

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"squadls/squads/internal/llm"
)

// skillCalls says of some arguments whether they load a skill's instructions.
var skillCalls = map[string]bool{
	`{"name": "a"}`: true,
	`{"name": "a", "operation": "read", "path": "", "content": null}`: true,
	`{"name": "a", "path": "SKILL.md"}`:                               true,
	`{"name": "a", "path": "references/b.md"}`:                        false,
	`{"name": "a", "operation": "write", "content": "Text"}`:          false,
}

func TestSummariesKeepWhatMatters(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := History{{Role: llm.System, Text: "Briefing"}}
		var kept []string
		add := func(m llm.Message, keep bool) {
			m.Text = fmt.Sprintf("<%d>%s", len(h), strings.Repeat("x", rapid.IntRange(0, 4000).Draw(t, "size")))
			if h = append(h, m); keep {
				kept = append(kept, m.Text)
			}
		}
		add(llm.Message{Role: llm.User}, true)
		t.Repeat(map[string]func(*rapid.T){
			"ask": func(*rapid.T) { add(llm.Message{Role: llm.User}, true) },
			"work": func(t *rapid.T) {
				calls := make([]llm.ToolCall, rapid.IntRange(0, 3).Draw(t, "calls"))
				for i := range calls {
					calls[i] = llm.ToolCall{
						ID:        fmt.Sprint(len(h), "-", i),
						Name:      rapid.SampledFrom([]string{"shell", SkillTool}).Draw(t, "tool"),
						Arguments: rapid.SampledFrom(slices.Sorted(maps.Keys(skillCalls))).Draw(t, "arguments"),
					}
				}
				add(llm.Message{Role: llm.Assistant, Calls: calls}, false)
				for _, call := range calls {
					add(llm.Message{Role: llm.Tool, CallID: call.ID}, call.Name == SkillTool && skillCalls[call.Arguments])
				}
			},
			"summarise": func(t *rapid.T) {
				window := rapid.IntRange(2000, 20_000).Draw(t, "window")
				request, covers, possible := h.Compaction(window)
				if !possible {
					return
				}
				if covers <= h.latest().Covers || llm.Tokens(request...) > window {
					t.Fatalf("a summary of %d messages, after one of %d, takes %d tokens", covers, h.latest().Covers, llm.Tokens(request...))
				}
				h = append(h, llm.Message{Role: llm.Summary, Text: "Notes", Covers: covers})
			},
			"": func(t *rapid.T) { checkVisible(t, h.Visible(), kept) },
		})
	})
}

func checkVisible(t *rapid.T, visible []llm.Message, kept []string) {
	if visible[0].Text != "Briefing" || visible[1].Role != llm.User {
		t.Fatalf("it starts with %v", visible[:2])
	}
	var text strings.Builder
	var open []llm.ToolCall
	for _, m := range visible {
		text.WriteString(m.Text)
		switch {
		case m.Role == llm.Tool && len(open) > 0 && open[0].ID == m.CallID:
			open = open[1:]
		case m.Role == llm.Tool || m.Role == llm.Summary || len(open) > 0:
			t.Fatalf("a message of the role %s comes while %v are open", m.Role, open)
		default:
			open = m.Calls
		}
	}
	if len(open) > 0 {
		t.Fatalf("%v have no result", open)
	}
	for _, want := range kept {
		if !strings.Contains(text.String(), want) {
			t.Fatalf("message %.6s is lost", want)
		}
	}
}

func TestAnEmptySummaryLosesNoNotes(t *testing.T) {
	h := History{
		{Role: llm.System}, {Role: llm.User, Text: "Go."},
		{Role: llm.Assistant, Text: "Old work"}, {Role: llm.Summary, Text: "First notes", Covers: 3},
		{Role: llm.Assistant, Text: "New work"}, {Role: llm.Summary, Text: "\n", Covers: 5},
		{Role: llm.Assistant, Text: "Latest work"},
	}
	request, _, _ := h.Compaction(8000)
	for _, text := range []string{h.Visible()[1].Text, request[1].Text} {
		if !strings.Contains(text, "First notes\n\n[assistant] New work") || strings.Contains(text, "Old work") {
			t.Errorf("want the notes and the work since, got %s", text)
		}
	}
}

func TestACutOffSummaryLosesNoNotes(t *testing.T) {
	h := History{
		{Role: llm.System}, {Role: llm.User, Text: "Go."},
		{Role: llm.Assistant, Text: "Old work"}, {Role: llm.Summary, Text: "First notes", Covers: 3},
		{Role: llm.Assistant, Text: "New work"}, {Role: llm.Summary, Text: "Second no", Truncated: true, Covers: 5},
	}
	if text := h.Visible()[1].Text; !strings.Contains(text, "First notes\n\nSecond no\n\n[assistant] New work") {
		t.Errorf("want both notes and the work since, got %s", text)
	}
}
