package tasks

import (
	"cmp"
	"context"
	"strings"

	"squadls/internal/fault"
)

// A Question is what a waiting task needs a person to answer.
type Question struct {
	ID    int    `json:"id"` // the sequence number of its event
	Agent string `json:"agent"`
	Text  string `json:"text"`
	// Choices are likely answers. Any other will do too, unless this is an approval.
	Choices []string `json:"choices"`
	// Tool is set if this asks for approval of a call, which Text shows in full.
	Tool string `json:"tool,omitzero"`
	// Plan is set if this asks for approval of the task's plan.
	Plan bool `json:"plan,omitzero"`
	// Always says what the answer "always" would cover, in a few words.
	Always string `json:"always,omitzero"`
	// Cost is set if this asks whether to pass the cost cap. It takes a choice, or a new cap in dollars.
	Cost *CostQuestion `json:"cost,omitzero"`
}

// An Asker puts a question to a person who is there, and returns their answer, or nothing.
type Asker func(context.Context, Question) string

// An Answer is a person's reply to a task's question.
type Answer struct {
	Text string
	// Question, unless zero, is the ID of the question that they saw.
	Question int
	// Plan, unless empty, is the task's plan as they have edited it.
	Plan string
	// Attachments reach the agents at work as a message does.
	Attachments []Attachment
	Editor      Editor
}

// The answers to an approval.
const (
	Allow       = "allow"
	Deny        = "deny"
	AllowAlways = "always"
)

// What the answer "always" can cover.
const (
	InThisTask    = "in this task"
	InThisProject = "in this project"
)

// ConsentIn returns which answer to an approval a text is, if any. "Allow, but…" is none.
func ConsentIn(text string) string {
	switch text = strings.ToLower(text); {
	case text == Allow || text == AllowAlways:
		return text
	case strings.HasPrefix(text, Deny):
		return Deny
	}
	return ""
}

// Question returns the question that the task shows, or nil.
func (r Record) Question() *Question {
	if p := r.shownPause(); p != nil {
		return p.Question
	}
	return nil
}

// Answer replies to the task's question.
func (r *Record) Answer(answer Answer) error {
	text, question := strings.TrimSpace(answer.Text), r.Question()
	switch {
	case text == "" || len(text) > MaxTextBytes:
		return fault.Invalid.Errorf("an answer has 1 to %d bytes, and this one has %d", MaxTextBytes, len(text))
	case question == nil:
		return fault.WrongState.Errorf("cannot answer task %s: it is %s, and has no open question", r.ID, r.State)
	case answer.Question != 0 && answer.Question != question.ID:
		return fault.Conflict.Errorf("that question of task %s has been answered, and it now asks: %s", r.ID, question.Text)
	case question.Cost != nil:
		return r.answerAtCap(*r.shownPause(), text)
	case question.Tool != "" && ConsentIn(text) == "":
		return fault.Invalid.Errorf(`task %s waits for an approval: answer %q, %q (%s), or %q, which a reason may follow`,
			r.ID, Allow, AllowAlways, cmp.Or(question.Always, InThisTask), Deny)
	case answer.Plan != "" && !question.Plan:
		return fault.WrongState.Errorf("task %s does not wait for approval of a plan; it asks: %s", r.ID, question.Text)
	case question.Plan:
		if err := r.answerPlan(text, answer.Plan); err != nil {
			return err
		}
	}
	if r.Log(AnswerEvent, "", text); question.Tool == "" {
		r.Waits.Answers = append(r.Waits.Answers, text)
	}
	r.Resume(r.shownPause().Key, Reply{Value: text})
	return nil
}
