// Package tasks carries delegated work through its life: a private checkout,
// routing, the check, review, and a person's decision on the diff.
//
// A [Client] stores tasks and applies decisions. [Work] is the detached process
// that runs them.
package tasks

import (
	"slices"
	"time"

	"squadls/internal/fileuri"
	"squadls/squads"
)

// A Task is one piece of delegated work, as clients see it.
type Task struct {
	ID          string       `json:"id"`
	Workspace   fileuri.Path `json:"workspace"`
	State       State        `json:"state"`
	Instruction string       `json:"instruction"`
	Location    *Location    `json:"location,omitzero"`
	Squad       string       `json:"squad,omitzero"`
	// Activity says who is doing what, while the task is active.
	Activity string    `json:"activity,omitzero"`
	Summary  string    `json:"summary,omitzero"`
	Error    string    `json:"error,omitzero"`
	Warnings []Warning `json:"warnings"`
	Files    []File    `json:"files"`
	// AcceptedEarlier names the files of which a part was accepted before the last revision, and so is no longer in Files.
	AcceptedEarlier []string     `json:"acceptedEarlier,omitzero"`
	Check           *Check       `json:"check,omitzero"`
	Reviews         []Review     `json:"reviews"`
	Question        *Question    `json:"question,omitzero"`
	Usage           Usage        `json:"usage"`
	PullRequest     *PullRequest `json:"pullRequest,omitzero"`
	// OwnChanges is set if the files are the user's own work, which the squad only reviews.
	OwnChanges bool `json:"ownChanges,omitzero"`
	// Conversation is set for a talk with the orchestrator, whose latest answer is the summary.
	Conversation bool `json:"conversation,omitzero"`
	// Queue and Worker say where it runs, if that is in a fleet.
	Queue  string `json:"queue,omitzero"`
	Worker string `json:"worker,omitzero"`
	// Expired is set once its change and conversations have been removed, after tasks.keep_days.
	Expired bool      `json:"expired,omitzero"`
	Created time.Time `json:"created"`
	Started time.Time `json:"started"` // when it was delegated or last revised
	Updated time.Time `json:"updated"`
}

// Team names who works on the task.
func (t Task) Team() string {
	if t.Conversation {
		return "the orchestrator"
	}
	return "squad " + t.Squad
}

// Objections returns what keeps a vetoed task from being ready, one reason each.
func (t Task) Objections() []string {
	var reasons []string
	if t.Check != nil && !t.Check.Passed && len(t.Reviews) == 0 {
		reasons = append(reasons, "the change breaks the check ("+t.Check.Command+")")
	}
	for _, review := range t.Reviews {
		if review.Veto && !review.Approved {
			reasons = append(reasons, review.Reviewer+" did not approve: "+review.Comments)
		}
	}
	return reasons
}

// A State is a stage in a task's life.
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

var activeStates = []State{Queued, Running, Waiting, Reviewing}

// Active reports whether the squad has more to do.
func (s State) Active() bool { return slices.Contains(activeStates, s) }

// Undecided reports whether the task has stopped and can be revised or discarded.
func (s State) Undecided() bool { return !s.Active() && s != Accepted && s != Discarded }

// A Location is the lines that were delegated, as they stood then.
type Location struct {
	Path    string `json:"path"` // relative to the workspace, with slashes
	Line    int    `json:"line"` // from 1
	EndLine int    `json:"endLine"`
}

// A Warning is something to weigh before accepting. It never blocks.
type Warning = squads.Warning

// The kinds of warning that a decision has to show.
const (
	ConflictWarning  = "conflict"
	ElsewhereWarning = "elsewhere" // the project is on another branch, or is another clone
	MovedWarning     = "moved"     // it has been taken there all the same
	MarkersWarning   = "markers"
	SplitWarning     = "split" // a part that was reverted is not in the diff
	LeftOutWarning   = "left_out"
)

// Warns reports whether the task has a warning of some kind.
func (t Task) Warns(kind string) bool {
	return slices.ContainsFunc(t.Warnings, func(w Warning) bool { return w.Kind == kind })
}

// A File is one file that the task changed.
type File struct {
	Path    string `json:"path"`
	Status  string `json:"status"` // added, modified or deleted
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	// Binary is set if its content cannot be shown.
	Binary   bool `json:"binary,omitzero"`
	Accepted bool `json:"accepted,omitzero"`
	// PartlyAccepted is set if some of its hunks are.
	PartlyAccepted bool `json:"partlyAccepted,omitzero"`
}

// A Check is the outcome of the project's check on the present diff.
type Check struct {
	Command string `json:"command"`
	Passed  bool   `json:"passed"`
	Output  string `json:"output"`
}

// A Review is one agent's verdict on the present diff.
type Review struct {
	Reviewer string `json:"reviewer"`
	// Veto is set if the reviewer holds a veto. Otherwise the review is advice.
	Veto bool `json:"veto"`
	// Lead and QA are the reviewer's roles when the task was delegated.
	Lead     bool      `json:"lead,omitzero"`
	QA       bool      `json:"qa,omitzero"`
	Approved bool      `json:"approved"`
	Comments string    `json:"comments"`
	Findings []Finding `json:"findings"`
}

// Mark returns ⭐ for the lead, 🛡️ for QA, and nothing for advice.
func (r Review) Mark() string { return squads.Mark(r.Lead, r.QA) }

// A Question is what a waiting task needs a person to answer.
type Question struct {
	ID    int    `json:"id"` // the sequence number of its event
	Agent string `json:"agent"`
	Text  string `json:"text"`
	// Choices are likely answers. Any other will do too, unless this is an approval.
	Choices []string `json:"choices"`
	// Tool is set if this asks for approval of a call, which Text shows in full.
	Tool string `json:"tool,omitzero"`
}

// A PullRequest offers a task's change on GitHub.
type PullRequest struct {
	URL    string `json:"url"`
	Draft  bool   `json:"draft"`
	Reason string `json:"reason,omitzero"` // why it is still a draft
	Branch string `json:"branch"`
}

// A Finding is a reviewer's remark on one line of the changed code.
type Finding struct {
	Path    string `json:"path" jsonschema:"The file, relative to the project."`
	Line    int    `json:"line" jsonschema:"The line in the changed file, from 1."`
	Message string `json:"message" jsonschema:"What is wrong there, and what would mend it."`
}

// An Event is one entry in a task's log.
type Event struct {
	Seq  int       `json:"seq"` // from 1, with no gaps
	Time time.Time `json:"time"`
	// Kind is state, message, tool, tool_error, question, answer, retry, setup,
	// check, review, revision, summary, worker or error. In a conversation, events of the kind
	// delta bring a message piece by piece before it comes whole.
	Kind  string `json:"kind"`
	Agent string `json:"agent,omitzero"`
	Text  string `json:"text"`
	// Verdict is what hooks and policies made of a tool call: see [tools.Ruling].
	Verdict string `json:"verdict,omitzero"`
}
