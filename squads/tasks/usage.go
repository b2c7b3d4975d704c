package tasks

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
)

// Usage counts a task's tokens, over all its agents and revisions. InputTokens
// includes those that were read from a cache, or written to it.
type Usage struct {
	InputTokens      int          `json:"inputTokens"`
	OutputTokens     int          `json:"outputTokens"`
	CachedTokens     int          `json:"cachedTokens,omitzero"`
	CacheWriteTokens int          `json:"cacheWriteTokens,omitzero"`
	Cost             float64      `json:"cost,omitzero"` // dollars, for the models whose price is known
	Agents           []AgentUsage `json:"agents,omitzero"`
}

// AgentUsage counts the tokens of one agent on one model.
type AgentUsage struct {
	Agent            string  `json:"agent"`
	Model            string  `json:"model"`
	InputTokens      int     `json:"inputTokens"`
	OutputTokens     int     `json:"outputTokens"`
	CachedTokens     int     `json:"cachedTokens,omitzero"`
	CacheWriteTokens int     `json:"cacheWriteTokens,omitzero"`
	Cost             float64 `json:"cost,omitzero"`
}

// String returns a line such as "9,000 tokens in (8,000 cached), 200 out, $0.01".
func (u Usage) String() string {
	count := func(tokens int) string { return humanize.Comma(int64(tokens)) }
	line := count(u.InputTokens) + " tokens in"
	switch {
	case u.CacheWriteTokens > 0:
		line += fmt.Sprintf(" (%s cached, %s written to the cache)", count(u.CachedTokens), count(u.CacheWriteTokens))
	case u.CachedTokens > 0:
		line += fmt.Sprintf(" (%s cached)", count(u.CachedTokens))
	}
	line += ", " + count(u.OutputTokens) + " out"
	if u.Cost == 0 {
		return line
	}
	line += ", "
	if slices.ContainsFunc(u.Agents, func(share AgentUsage) bool { return share.Cost == 0 }) {
		line += "at least "
	}
	if u.Cost < 0.01 {
		return fmt.Sprintf("%s$%.4f", line, u.Cost)
	}
	return fmt.Sprintf("%s$%.2f", line, u.Cost)
}

// String returns the counts as [Usage.String] does, without the agent and the model.
func (u AgentUsage) String() string {
	return Usage{u.InputTokens, u.OutputTokens, u.CachedTokens, u.CacheWriteTokens, u.Cost, nil}.String()
}

// Spend counts a model call.
func (r *Record) Spend(call AgentUsage) {
	total := &r.Usage
	i := slices.IndexFunc(total.Agents, func(u AgentUsage) bool { return u.Agent == call.Agent && u.Model == call.Model })
	if i < 0 {
		i, total.Agents = len(total.Agents), append(total.Agents, AgentUsage{Agent: call.Agent, Model: call.Model})
	}
	share := &total.Agents[i]
	share.InputTokens += call.InputTokens
	total.InputTokens += call.InputTokens
	share.OutputTokens += call.OutputTokens
	total.OutputTokens += call.OutputTokens
	share.CachedTokens += call.CachedTokens
	total.CachedTokens += call.CachedTokens
	share.CacheWriteTokens += call.CacheWriteTokens
	total.CacheWriteTokens += call.CacheWriteTokens
	share.Cost += call.Cost
	total.Cost += call.Cost
	r.Attempt.Spent.Tokens += call.InputTokens + call.OutputTokens
}

// Within returns an error if an attempt that has spent s may not call a model again.
func (s Spending) Within(maxTurns, maxTokens int) error {
	const advice = "a revision goes on from here with a fresh budget"
	switch {
	case s.Turns >= maxTurns:
		return fmt.Errorf("the budget of %d model calls (tasks.max_turns) is spent; "+advice, maxTurns)
	case s.Tokens >= maxTokens:
		return fmt.Errorf("the budget of %d tokens (tasks.max_tokens) is spent; "+advice, maxTokens)
	}
	return nil
}
