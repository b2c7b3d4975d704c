package tasks

import (
	"fmt"
	"slices"
	"strings"
)

// Usage is what a task has used, over all its agents and revisions.
type Usage struct {
	Tally
	// CostNote names the models whose price is unknown, and says how to give one.
	CostNote string       `json:"costNote,omitzero"`
	Agents   []AgentUsage `json:"agents,omitzero"`
}

// AgentUsage is the share of one agent on one model.
type AgentUsage struct {
	Agent string `json:"agent"`
	Model string `json:"model"`
	Tally
}

// Spend counts a model call.
func (r *Record) Spend(call AgentUsage) {
	u := &r.Usage
	i := slices.IndexFunc(u.Agents, func(share AgentUsage) bool { return share.Agent == call.Agent && share.Model == call.Model })
	if i < 0 {
		i, u.Agents = len(u.Agents), append(u.Agents, AgentUsage{Agent: call.Agent, Model: call.Model})
	}
	u.Agents[i].add(call.Tally)
	u.add(call.Tally)
	r.Ledger.enter(call)
	r.Cap.observe(call)
	r.Spent().Tokens += call.InputTokens + call.OutputTokens
}

// view puts the costs into words, so that every client shows the same.
func (u Usage) view() (shown Usage) {
	var unpriced []string
	for _, share := range u.Agents {
		share.Tally = share.worded()
		shown.add(share.Tally)
		if shown.Agents = append(shown.Agents, share); share.Unpriced {
			unpriced = append(unpriced, share.Model)
		}
	}
	shown.Tally, shown.CostNote = shown.worded(), costNote(unpriced)
	return shown
}

func costNote(unpriced []string) string {
	if len(unpriced) == 0 {
		return ""
	}
	models := slices.Compact(slices.Sorted(slices.Values(unpriced)))
	return fmt.Sprintf("No price was known for %s, so tasks.max_cost did not count those calls. For later ones, set input and output under [prices.%q] in config.toml; 0 is free.",
		strings.Join(models, ", "), models[0])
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
