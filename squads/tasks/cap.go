package tasks

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"squadls/internal/fault"
)

// Cap is what a task remembers in order to keep to tasks.max_cost. It lasts over revisions, as the cost does.
type Cap struct {
	// Raised is the cap that the user has set for this task, in dollars.
	Raised float64 `json:"raised,omitzero"`
	// Peaks holds, by model, what the estimate of a call goes by.
	Peaks map[string]Peak `json:"peaks,omitzero"`
}

// A Peak is the highest cost and the longest reply among a task's calls of one model.
type Peak struct {
	Cost         float64 `json:"cost"`
	OutputTokens int     `json:"outputTokens"`
}

func (c *Cap) observe(call AgentUsage) {
	if c.Peaks == nil {
		c.Peaks = map[string]Peak{}
	}
	peak := c.Peaks[call.Model]
	c.Peaks[call.Model] = Peak{max(peak.Cost, call.Cost), max(peak.OutputTokens, call.OutputTokens)}
}

// A CostQuestion holds the figures, in dollars, of a task that asks whether to pass its cap.
type CostQuestion struct {
	Spent float64 `json:"spent"`
	Cap   float64 `json:"cap"`
	// Next is the cap after the answer "continue".
	Next float64 `json:"next"`
}

// The choices at the cap.
const (
	Continue = "continue"
	Stop     = "stop"
)

// Affords reports whether the task can spend some more dollars, where maxCost is the config's cap.
func (r Record) Affords(more, maxCost float64) bool {
	return maxCost == 0 || r.Usage.Cost+more <= max(maxCost, r.Cap.Raised)+roundingError
}

// AskAtCap makes the task wait, since it cannot afford a call of some cost.
func (r *Record) AskAtCap(call, maxCost float64) {
	q := CostQuestion{Spent: r.Usage.Cost, Cap: max(maxCost, r.Cap.Raised)}
	// In whole cents, and enough for the call, however small the cap.
	q.Next = math.Ceil(max(max(q.Cap, q.Spent)+maxCost, q.Spent+call)*100-roundingError) / 100
	text := fmt.Sprintf("This task has cost %s, and its next call, at about %s, would pass its cap of %s (tasks.max_cost).\n"+
		"Continue up to %s, or stop and keep the work so far? You can also give a new cap in dollars, such as %.2f.",
		dollars(q.Spent), dollars(call), dollars(q.Cap), dollars(q.Next), 2*q.Next)
	r.Pause(Pause{
		Key:      fmt.Sprint("cap#", r.LastEvent),
		Question: &Question{Agent: "squadls", Text: text, Choices: []string{Continue, Stop}, Cost: &q},
		Activity: fmt.Sprintf("waits at its cost cap of %s, with %s spent", dollars(q.Cap), dollars(q.Spent)),
	})
}

// CapPause returns the open question about the cap, which all runs share, or nil.
func (r Record) CapPause() *Pause {
	return r.firstPause(func(p Pause) bool { return p.Reply == nil && p.Question != nil && p.Question.Cost != nil })
}

// SettledBy reports whether the config's cap has been raised or removed since the question was asked.
func (q CostQuestion) SettledBy(maxCost float64) bool { return maxCost == 0 || maxCost > q.Cap }

// answerAtCap also takes the answers to an approval. None of them removes the cap, not even "always".
func (r *Record) answerAtCap(pause Pause, text string) error {
	const highest = 1e6
	q, word := pause.Question.Cost, strings.ToLower(strings.TrimRight(text, ".!"))
	amount, _ := strconv.ParseFloat(strings.TrimPrefix(word, "$"), 64)
	switch least := max(q.Cap, r.Usage.Cost); {
	case slices.Contains([]string{Stop, "no", "n", "cancel"}, word) || ConsentIn(word) == Deny:
		r.Log(AnswerEvent, "", text)
		r.Attempt.Stopping = true
		return nil
	case slices.Contains([]string{Continue, "go on", "yes", "y", "ok", "approve", Allow, AllowAlways}, word):
		r.Cap.Raised = q.Next
	case amount > least && amount <= highest:
		r.Cap.Raised = amount
	default:
		return fault.Invalid.Errorf("task %s waits at its cost cap: answer %q (up to %s), %q, or a new cap of more than %s, such as %.2f",
			r.ID, Continue, dollars(q.Next), Stop, dollars(least), 2*q.Next)
	}
	r.Log(AnswerEvent, "", fmt.Sprintf("%s (the cap is now %s)", text, dollars(r.Cap.Raised)))
	r.Resume(pause.Key, Reply{Value: text})
	return nil
}
