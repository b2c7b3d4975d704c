package tasks

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"squadls/internal/fault"
	"squadls/internal/fileuri"
	"squadls/squads"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/checkout"
)

// A record is a task as stored: what clients see, and what it takes to run it.
type record struct {
	Task
	// Root hides Task.Workspace in JSON, which would be written as a URI.
	Root string `json:"workspace"`
	// Scope is what a shared database files it under.
	Scope   string `json:"scope,omitzero"`
	Version int    `json:"version"`
	// LastEvent is the sequence number of the latest event.
	LastEvent int `json:"lastEvent"`

	// Roster is the squad as it stood at delegation, which fixes who holds a veto.
	Roster    squads.Squad  `json:"roster"`
	Starter   squads.Agent  `json:"starter"`
	ToolNames []string      `json:"toolNames,omitzero"`
	Loan      loan          `json:"loan,omitzero"`
	Request   agent.Request `json:"request"`
	// Pauses are the calls that wait, and BeforeWaiting is the state that follows them.
	Pauses        []pause `json:"pauses,omitzero"`
	BeforeWaiting State   `json:"beforeWaiting,omitzero"`
	// Answers are the developer's own words, like the request.
	Answers []string `json:"answers,omitzero"`
	// Allowed holds the requests for approval that are granted for the rest of the task.
	Allowed []string `json:"allowed,omitzero"`
	// Working names the agents who are in a conversation now. Package squads reads it.
	Working []string `json:"working,omitzero"`
	// Calling holds the position of the last call that was logged in each conversation.
	Calling map[string]int `json:"calling,omitzero"`
	// Briefed holds the latest run that each agent has been told of.
	Briefed map[string]int `json:"briefed,omitzero"`
	// Tree is the state of the checkout that was seen last, and Authors are the
	// agents who have changed it.
	Tree    checkout.Tree `json:"tree,omitzero"`
	Authors []string      `json:"authors,omitzero"`

	// Place is the clone and branch that the task is for. It is zero outside git.
	Place checkout.Place `json:"place,omitzero"`
	// Copied is the latest run for which the project has been copied, and Rescued the
	// latest that has looked for work which the run before it left in its checkout.
	Copied  int `json:"copied,omitzero"`
	Rescued int `json:"rescued,omitzero"`
	// Uncollected is set while the checkout holds work that the database lacks.
	Uncollected bool `json:"uncollected,omitzero"`
	// Excess says why, if the work is too large.
	Excess string `json:"excess,omitzero"`
	// Deciding is set while an accept or a revert is changing the project.
	Deciding bool `json:"deciding,omitzero"`

	// AcceptedHunks holds the indexes of those hunks, for each file that is partly accepted.
	AcceptedHunks map[string][]int `json:"acceptedHunks,omitzero"`
	// Split is set once a part that was accepted has become the base of a revision.
	Split bool `json:"split,omitzero"`

	// Run counts from 1, and goes up each time the developer asks for a revision.
	Run int `json:"run"`
	// Spent is what this run has used of its budget.
	Spent   spending `json:"spent"`
	LeftOut []string `json:"leftOut,omitzero"`
	Steps   trail    `json:"steps,omitzero"`
	// Stopping is set from a request to cancel until the worker has honoured it.
	Stopping bool `json:"stopping,omitzero"`
	// BeforeAccept is the state that reverting an accepted task returns to.
	BeforeAccept State `json:"beforeAccept,omitzero"`

	unsaved []Event
}

type spending struct {
	Turns  int `json:"turns"`
	Tokens int `json:"tokens"`
}

// The attachments of a task.
const (
	originAttachment  = "origin"  // the Selection that was delegated
	inputAttachment   = "input"   // the input of the latest run
	changesAttachment = "changes" // the []change.Stored that the squad made
	appliedAttachment = "applied" // the []application that accepting made in the user's project
)

func (r record) scope() string { return cmp.Or(r.Scope, r.Root) }

// kept reports whether the task's work, or its answer, has gone on to be used.
func (r record) kept() bool {
	return r.State == Done || r.HasAccepted() || r.PullRequest != nil
}

// public returns the task for clients, whose lists are never null.
func (r record) public() Task {
	task := r.Task
	task.Workspace = fileuri.Path(r.Root)
	task.Warnings = append([]Warning{}, task.Warnings...)
	task.Files = append([]File{}, task.Files...)
	task.Reviews = append([]Review{}, task.Reviews...)
	return task
}

// log adds an event, which is stored together with the record.
func (r *record) log(kind, agent, text string) { r.add(Event{Kind: kind, Agent: agent, Text: text}) }

func (r *record) add(event Event) {
	r.LastEvent++
	event.Seq, event.Time = r.LastEvent, time.Now()
	r.unsaved = append(r.unsaved, event)
}

// show sets the task's activity. What a waiting task waits for matters more.
func (r *record) show(activity string) {
	if r.State != Waiting {
		r.Activity = activity
	}
}

// enter moves the task to a state.
func (r *record) enter(state State) {
	if r.State == state {
		return
	}
	if r.State, r.Activity = state, ""; !state.Active() {
		r.Working, r.Calling, r.Pauses, r.Question = nil, nil, nil, nil
	}
	r.log("state", "", string(state))
}

// warn sets the task's warning of one kind.
func (r *record) warn(kind, format string, args ...any) {
	r.unwarn(kind)
	r.Warnings = append(r.Warnings, Warning{Kind: kind, Message: fmt.Sprintf(format, args...)})
}

// warnIf sets the task's warning of one kind, or takes it away.
func (r *record) warnIf(holds bool, kind, format string, args ...any) {
	if r.unwarn(kind); holds {
		r.warn(kind, format, args...)
	}
}

func (r *record) unwarn(kind string) {
	r.Warnings = slices.DeleteFunc(r.Warnings, func(w Warning) bool { return w.Kind == kind })
}

// leaveOut warns of changed files, each with its reason, that are not in the diff.
func (r *record) leaveOut(files []string) {
	if len(files) == 0 {
		return
	}
	r.LeftOut = slices.Compact(slices.Sorted(slices.Values(append(r.LeftOut, files...))))
	r.warn(LeftOutWarning, "changes to these files are not in the diff: %s", few(r.LeftOut))
}

// forgetVerdicts drops what was said about an earlier version of the diff.
func (r *record) forgetVerdicts() {
	r.Check, r.Reviews = nil, nil
}

// overBudget returns an error if this run may not call a model again.
func (r record) overBudget(settings Settings) error {
	const advice = "a revision goes on from here with a fresh budget"
	switch {
	case r.Spent.Turns >= settings.MaxTurns:
		return fmt.Errorf("the budget of %d model calls (tasks.max_turns) is spent; "+advice, settings.MaxTurns)
	case r.Spent.Tokens >= settings.MaxTokens:
		return fmt.Errorf("the budget of %d tokens (tasks.max_tokens) is spent; "+advice, settings.MaxTokens)
	}
	return nil
}

func (r *record) fail(cause error) {
	r.Error = cause.Error()
	r.log("error", "", r.Error)
	r.enter(Failed)
}

// cannot explains why the task's state rules an action out.
func (r record) cannot(action string) error {
	step := func(commands, words string) error {
		return fault.Step{Commands: fmt.Sprintf(commands, r.ID), Words: words}
	}
	hint := errors.New("delegate it anew")
	switch {
	case r.State.Active():
		hint = step(`wait for it, or stop it with "squadls task cancel %s"`, "wait for it, or cancel it")
	case r.State == Accepted:
		hint = step(`"squadls task revert %s" takes the change back`, "reverting it takes the change back")
	case r.State.Undecided():
		hint = step(`"squadls task discard %s" puts it away`, "discarding it puts it away")
	}
	return fault.WrongState.Errorf("cannot %s task %s: it is %s (%w)", action, r.ID, r.State, hint)
}
