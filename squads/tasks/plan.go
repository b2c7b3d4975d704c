package tasks

import (
	"cmp"
	"strings"

	"squadls/internal/fault"
)

// MaxPlanBytes bounds a plan, which every agent of the task is given.
const MaxPlanBytes = 32 << 10

// Approve is the answer that lets a plan be carried out. Any other says what to change in it.
const Approve = "approve"

// A Plan is how the squad means to do a task.
type Plan struct {
	Text     string `json:"text"`
	Approved bool   `json:"approved,omitzero"`
}

// PlanQuestion asks the developer to approve a plan.
func PlanQuestion(agent, plan string) *Question {
	return &Question{Agent: agent, Plan: true, Choices: []string{Approve}, Text: "Approve this plan, or say what to change in it.\n\n" + plan}
}

// Approves reports whether a text approves a plan. "Approve, but…" does not.
func Approves(text string) bool {
	text = strings.ToLower(strings.TrimRight(text, ".!"))
	return text == Approve || text == "approved"
}

// shownPlan leaves out a plan that was sent back or is not asked about yet, which would pass for an approved one.
func (r Record) shownPlan() string {
	if question := r.Question(); r.Plan.Approved || question != nil && question.Plan {
		return r.Plan.Text
	}
	return ""
}

// answerPlan takes in the developer's verdict on the plan, and their edits to it.
func (r *Record) answerPlan(text, edited string) error {
	edited = strings.TrimSpace(strings.ReplaceAll(edited, "\r\n", "\n"))
	if len(edited) > MaxPlanBytes {
		return fault.TooLarge.Errorf("the plan is %d KiB and the limit is %d KiB; shorten it", len(edited)>>10, MaxPlanBytes>>10)
	}
	if edited != "" && edited != r.Plan.Text {
		r.Log(PlanEvent, "", edited)
	}
	r.Plan = Plan{Text: cmp.Or(edited, r.Plan.Text), Approved: Approves(text)}
	return nil
}
