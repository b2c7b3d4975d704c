package tasks

import (
	"slices"
	"time"

	"squadls/internal/fault"
)

// A Record is a task as it is stored. Its JSON is part of the database's format.
// What is large and rarely changes is attached to it instead, since each step saves it.
type Record struct {
	ID        string `json:"id"`
	Workspace string `json:"workspace"`
	// Scope is what a shared database files it under.
	Scope       string    `json:"scope,omitzero"`
	Kind        Kind      `json:"kind,omitzero"`
	Instruction string    `json:"instruction"`
	Location    *Location `json:"location,omitzero"`
	Attachments []string  `json:"attachments,omitzero"` // their names
	Squad       string    `json:"squad,omitzero"`
	// Follows is the accepted task whose conversations it carries on, if any.
	Follows string    `json:"follows,omitzero"`
	Created time.Time `json:"created"`

	State    State     `json:"state"`
	Activity string    `json:"activity,omitzero"`
	Warnings []Warning `json:"warnings,omitzero"`
	Usage    Usage     `json:"usage,omitzero"`
	Ledger   Ledger    `json:"ledger,omitzero"`
	Cap      Cap       `json:"cap,omitzero"`

	Attempt  Attempt  `json:"attempt"`
	Steering Steering `json:"steering,omitzero"`
	Plan     Plan     `json:"plan,omitzero"`
	// Candidates is empty unless it is tried several times at once. Chosen is the number of the one that
	// the result comes from, which in a follow-up is one of the earlier task's.
	Candidates []StoredCandidate `json:"candidates,omitzero"`
	Chosen     int               `json:"chosen,omitzero"`
	// ChosenModel is, in a follow-up, the [Record.ModelFor] that one.
	ChosenModel string   `json:"chosenModel,omitzero"`
	Waits       Waits    `json:"waits,omitzero"`
	Result      Result   `json:"result,omitzero"`
	Decision    Decision `json:"decision,omitzero"`
	Remarks     Remarks  `json:"remarks,omitzero"`

	Updated time.Time `json:"updated"`
	// Version orders the changes to all tasks of a workspace, and LastEvent counts this one's events.
	Version   int `json:"version"`
	LastEvent int `json:"lastEvent"`

	unsaved []Event
	invalid error
	actor   int // see ActAs
}

// A Kind says what a task is for.
type Kind string

// The kinds of task.
const (
	Change       Kind = ""             // the squad changes the project
	OwnChanges   Kind = "own_changes"  // it reviews the user's uncommitted work
	Conversation Kind = "conversation" // the orchestrator answers
)

// An Attempt is one pass from the request to a verdict. Delegating starts the first, and each revision another.
type Attempt struct {
	Number  int       `json:"number"`
	Started time.Time `json:"started"`
	Spent   Spending  `json:"spent,omitzero"`
	Error   string    `json:"error,omitzero"`
	// Stopping is set from a request to cancel until the worker has honoured it.
	Stopping bool `json:"stopping,omitzero"`
	// Closed is set once it has answered all of the developer's messages, and is about to end.
	Closed bool `json:"closed,omitzero"`
	// Rescued is set once it has looked for work that the attempt before it left
	// in the work folder, and Copied once that folder holds the project.
	Rescued bool `json:"rescued,omitzero"`
	Copied  bool `json:"copied,omitzero"`
	// Runs holds the agent runs that have not ended.
	Runs []ActiveRun `json:"runs,omitzero"`

	// These are set in a fleet alone.
	Queue       string      `json:"queue,omitzero"`
	Worker      string      `json:"worker,omitzero"`
	Checkpoints Checkpoints `json:"checkpoints,omitzero"`
}

// Spending is what an attempt has used of its budget.
type Spending struct {
	Turns  int `json:"turns"`
	Tokens int `json:"tokens"`
}

// Checkpoints says how far another worker of a fleet can rebuild the work folder.
type Checkpoints struct {
	Count  int    `json:"count"`
	Commit string `json:"commit"`
	Tree   string `json:"tree"`
	SetUp  bool   `json:"setUp"` // the dependencies had been provided
}

// A Result is the squad's work so far, and what has been said of it.
type Result struct {
	Summary string   `json:"summary,omitzero"`
	Files   []File   `json:"files,omitzero"`
	Check   *Check   `json:"check,omitzero"`
	Proof   *Proof   `json:"proof,omitzero"`
	Basis   Basis    `json:"basis,omitzero"`
	Reviews []Review `json:"reviews,omitzero"`
	// LeftOut names the changed files that are not in the diff, each with its reason.
	LeftOut []string `json:"leftOut,omitzero"`
	// Tree is the state of the work folder that was seen last, and Authors are the agents who have changed it.
	Tree    string   `json:"tree,omitzero"`
	Authors []string `json:"authors,omitzero"`
	// Uncollected is set while the work folder holds work that the database lacks. Excess says why, if that is too large.
	Uncollected bool   `json:"uncollected,omitzero"`
	Excess      string `json:"excess,omitzero"`
}

// A Decision is what the user has done with the result.
type Decision struct {
	// Place is the clone and branch that the task is for. It is zero outside git.
	Place Place `json:"place,omitzero"`
	// Underway is set while an accept or a revert is changing the project.
	Underway bool `json:"underway,omitzero"`
	// Hunks holds the indexes of the accepted hunks, for each file that is partly accepted.
	Hunks map[string][]int `json:"hunks,omitzero"`
	// Earlier names the files of which a part was accepted before the last revision.
	Earlier []string `json:"earlier,omitzero"`
	// Edited, Unsaved and Conflicts are as in a [Task].
	Edited    []string   `json:"edited,omitzero"`
	Unsaved   []string   `json:"unsaved,omitzero"`
	Conflicts []Conflict `json:"conflicts,omitzero"`
	// Split is set while the diff lacks such a part.
	Split bool `json:"split,omitzero"`
	// Forced is set once any of it has been accepted without approval.
	Forced bool `json:"forced,omitzero"`
	// Before is the state that reverting an accepted task returns to.
	Before      State        `json:"before,omitzero"`
	PullRequest *PullRequest `json:"pullRequest,omitzero"`
	Expired     bool         `json:"expired,omitzero"`
}

// A Place is the clone and the branch that a project's folder holds. It is zero outside git.
type Place struct {
	// Cloned tells one clone from another. It is the time of a file that git writes
	// once, since nothing of ours may be written there, and it survives a move or a backup.
	Cloned time.Time `json:"cloned,omitzero"`
	Branch string    `json:"branch,omitzero"` // empty if HEAD is detached
	Commit string    `json:"commit,omitzero"` // empty before the first
}

// Begin queues the task's next attempt, with a fresh budget.
func (r *Record) Begin() {
	r.Attempt = Attempt{Number: r.Attempt.Number + 1, Started: time.Now()}
	if r.Attempt.Number == 1 {
		r.Attempt.Started = r.Created
	}
	for i := range r.Candidates {
		r.Candidates[i].Spent = Spending{}
	}
	r.Result.LeftOut = nil
	r.ForgetVerdicts()
	r.Unwarn(StaleWarning)
	r.Enter(Queued)
}

// Fail ends the attempt.
func (r *Record) Fail(cause error) {
	r.Attempt.Error = cause.Error()
	r.Log(ErrorEvent, "", r.Attempt.Error)
	r.Enter(Failed)
}

// ForgetVerdicts drops what was said about an earlier version of the diff.
func (r *Record) ForgetVerdicts() { r.Result.Check, r.Result.Proof, r.Result.Reviews = nil, nil, nil }

// Show sets the task's activity. What a waiting task waits for matters more.
func (r *Record) Show(activity string) {
	if r.State != Waiting {
		r.Activity = r.label(activity)
	}
}

// HasAccepted reports whether any of the change is in the user's project.
func (r Record) HasAccepted() bool { return anyAccepted(r.Result.Files, r.Decision.Earlier) }

// AcceptedFiles returns the files that are accepted whole.
func (r Record) AcceptedFiles() map[string]bool {
	accepted := map[string]bool{}
	for _, f := range r.Result.Files {
		accepted[f.Path] = f.Accepted
	}
	return accepted
}

// FilesInProject names the files of which any part has been accepted, in any revision.
func (r Record) FilesInProject() []string {
	names := slices.Clone(r.Decision.Earlier)
	for _, f := range r.Result.Files {
		if f.Accepted || f.PartlyAccepted {
			names = append(names, f.Path)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Kept reports whether the task's work, or its answer, has gone on to be used.
func (r Record) Kept() bool {
	return r.State == Done || r.HasAccepted() || r.Decision.PullRequest != nil
}

// HasResults fails for a task whose change is no longer kept.
func (r Record) HasResults() error {
	if r.Decision.Expired {
		return fault.NotFound.Errorf("the change of task %s is no longer kept: it was %s more than tasks.keep_days ago", r.ID, r.State)
	}
	return nil
}
