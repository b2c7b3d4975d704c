package external

import (
	"sync/atomic"

	"github.com/coder/acp-go-sdk"

	"squadls/squads/internal/llm"
)

// A meter holds the tokens that an agent has reported, until they are taken.
type meter struct {
	cumulative   bool // each report is of the whole session
	total, taken llm.Usage
	// contexts adds up the sizes that its context has had in this turn. Each was sent to its model.
	contexts atomic.Int64
}

func (m *meter) take() llm.Usage {
	total, taken := m.total, m.taken
	m.taken = total
	return llm.Usage{
		Input: max(total.Input-taken.Input, 0), Output: max(total.Output-taken.Output, 0),
		Cached: max(total.Cached-taken.Cached, 0), CacheWrite: max(total.CacheWrite-taken.CacheWrite, 0),
	}
}

// count adds a turn's tokens. Agents differ in whether their input holds what a cache
// served, and their output what they thought; the total tells.
func (m *meter) count(turn *acp.Usage) {
	if estimate := m.contexts.Swap(0); turn == nil { // The Gemini CLI reports none for a turn that is cancelled.
		m.total.Input += int(estimate)
		return
	}
	if m.cumulative {
		m.total = llm.Usage{}
	}
	input, output := int(turn.InputTokens), int(turn.OutputTokens)
	cached, written := orZero(turn.CachedReadTokens), orZero(turn.CachedWriteTokens)
	if int(turn.TotalTokens) >= input+output+cached+written {
		input += cached + written
	}
	m.total.Input += input
	m.total.Output += max(output, int(turn.TotalTokens)-input)
	m.total.Cached += cached
	m.total.CacheWrite += written
}

func orZero(tokens *int64) int {
	if tokens == nil {
		return 0
	}
	return int(*tokens)
}
