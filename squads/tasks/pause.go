package tasks

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// Waits is what a task waits for, and what it has been told.
type Waits struct {
	Pauses []Pause `json:"pauses,omitzero"`
	// Before is the state that follows the pauses.
	Before State `json:"before,omitzero"`
	// Answers are the developer's own words, like the request.
	Answers []string `json:"answers,omitzero"`
	// Allowed holds the requests for approval that are granted for the rest of the task.
	Allowed []string `json:"allowed,omitzero"`
	// Denied holds those of the sandbox's that are refused until the next attempt.
	Denied []string `json:"denied,omitzero"`
}

// A Pause is a step of an agent that waits for something outside the worker. It is
// stored, so that the step finds it when it is run again after a restart.
type Pause struct {
	Key string `json:"key"`
	// One of these says what it waits for.
	Question   *Question   `json:"question,omitzero"`
	Until      time.Time   `json:"until,omitzero"`
	Invocation *Invocation `json:"invocation,omitzero"`
	Variable   string      `json:"variable,omitzero"` // that holds a model's key
	// Model is set if Until is when its usage limit resets.
	Model string `json:"model,omitzero"`

	// Held is set if a command that is running waits for the answer, and so needs its worker to stay.
	Held bool `json:"held,omitzero"`

	Activity string `json:"activity"`
	Reply    *Reply `json:"reply,omitzero"`
}

// A Reply ends a pause, with a value or a failure.
type Reply struct {
	Value   string `json:"value"`
	Failure string `json:"failure,omitzero"`
}

// An Invocation is a call of a tool that the client runs.
type Invocation struct {
	Client    string          `json:"client"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

// Pause adds a pause, unless the task has it already.
func (r *Record) Pause(p Pause) {
	if r.FindPause(p.Key) != nil {
		return
	}
	p.Activity = r.label(p.Activity)
	if r.Waits.Pauses = append(r.Waits.Pauses, p); p.Question != nil {
		p.Question.ID = r.LastEvent + 1
		r.Log(QuestionEvent, p.Question.Agent, p.Question.Text)
	}
	r.showPauses()
}

// Resume gives a pause its reply, unless it has one.
func (r *Record) Resume(key string, reply Reply) {
	if p := r.FindPause(key); p != nil && p.Reply == nil {
		p.Reply = &reply
		r.showPauses()
	}
}

// FindPause returns the pause with a key, or nil.
func (r Record) FindPause(key string) *Pause {
	return r.firstPause(func(p Pause) bool { return p.Key == key })
}

// ForgetPauses drops those whose keys start with a prefix.
func (r *Record) ForgetPauses(prefix string) {
	r.Waits.Pauses = slices.DeleteFunc(r.Waits.Pauses, func(p Pause) bool { return strings.HasPrefix(p.Key, prefix) })
	r.showPauses()
}

func (r Record) firstPause(matches func(Pause) bool) *Pause {
	if i := slices.IndexFunc(r.Waits.Pauses, matches); i >= 0 {
		return &r.Waits.Pauses[i]
	}
	return nil
}

// shownPause returns the oldest that a person should know of, or nil. A question does not queue behind a wait.
func (r Record) shownPause() *Pause {
	return cmp.Or(
		r.firstPause(func(p Pause) bool { return p.Reply == nil && p.Question != nil }),
		r.firstPause(func(p Pause) bool { return p.Reply == nil && p.Invocation == nil }),
	)
}

func (r *Record) showPauses() {
	switch p := r.shownPause(); {
	case p != nil && r.State != Waiting:
		r.Waits.Before = r.State
		r.Enter(Waiting)
		fallthrough
	case p != nil:
		r.Activity = p.Activity
	case r.State == Waiting:
		r.Enter(r.Waits.Before)
	}
}

// NeedsWorker is false for a task that only a person's answer can move. During
// a review, others may be at work while one waits. So they may in branches, whose packages would go with the worker.
func (r Record) NeedsWorker() bool {
	isShared := r.Waits.Before == Reviewing || slices.ContainsFunc(r.Attempt.Runs, func(run ActiveRun) bool { return run.InBranch })
	return r.State.Active() && (r.Attempt.Stopping || r.Question() == nil || r.shownPause().Held || isShared)
}

// NeedsLocalWorker is [Record.NeedsWorker] for a task that is not in a fleet.
func (r Record) NeedsLocalWorker() bool { return r.Attempt.Queue == "" && r.NeedsWorker() }
