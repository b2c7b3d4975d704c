package tasks

import (
	"errors"
	"fmt"
	"slices"

	"squadls/internal/fault"
)

// A State says where a task stands.
type State string

// The states of a task.
const (
	Queued    State = "queued"
	Running   State = "running"
	Waiting   State = "waiting" // for a person's answer, or for a time
	Reviewing State = "reviewing"
	Ready     State = "ready"  // checked and approved; awaits a decision
	Vetoed    State = "vetoed" // a veto or a broken check outlasted the revisions
	Done      State = "done"   // finished with no change to any file
	Failed    State = "failed"
	Cancelled State = "cancelled"
	Accepted  State = "accepted"
	Discarded State = "discarded"
)

// The squad has more to do in an active state. In an undecided one it has stopped, and a person has.
var (
	ActiveStates    = []State{Queued, Running, Waiting, Reviewing}
	UndecidedStates = []State{Ready, Vetoed, Done, Failed, Cancelled}
)

// Active reports whether the squad has more to do.
func (s State) Active() bool { return slices.Contains(ActiveStates, s) }

// Undecided reports whether the task has stopped and can be revised or discarded.
func (s State) Undecided() bool { return slices.Contains(UndecidedStates, s) }

// transitions holds the states that can follow each state.
var transitions = map[State][]State{
	"":        {Queued},
	Queued:    {Running, Reviewing, Done, Failed, Cancelled},
	Running:   {Waiting, Reviewing, Vetoed, Done, Failed, Cancelled},
	Waiting:   {Running, Reviewing, Ready, Vetoed, Done, Failed, Cancelled},
	Reviewing: {Waiting, Running, Ready, Vetoed, Done, Failed, Cancelled},
	Ready:     {Queued, Vetoed, Accepted, Discarded},
	Vetoed:    {Queued, Ready, Accepted, Discarded},
	Done:      {Queued, Ready, Vetoed, Accepted, Discarded},
	Failed:    {Queued, Accepted, Discarded},
	Cancelled: {Queued, Accepted, Discarded},
	Accepted:  UndecidedStates,
}

// Enter moves the task to a state. After a move that is not allowed, the record cannot be saved.
func (r *Record) Enter(state State) {
	if r.State == state {
		return
	}
	if !slices.Contains(transitions[r.State], state) {
		r.invalid = fmt.Errorf("task %s cannot go from %s to %s", r.ID, r.State, state)
	}
	if r.State, r.Activity = state, ""; !state.Active() {
		r.Waits.Pauses, r.Waits.Denied, r.Attempt.Runs, r.Attempt.Stopping = nil, nil, nil, false
	}
	r.Log(StateEvent, "", string(state))
}

// Proceed moves the task to a working state. A stage that is run again after a
// restart may find it waiting, which it then stays.
func (r *Record) Proceed(state State) {
	if r.State == Waiting {
		r.Waits.Before = state
		return
	}
	r.Enter(state)
}

// Cannot explains why the task's state rules an action out.
func (r Record) Cannot(action string) error {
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
