// Package tasks says what a task is: its states, its events, what is stored of it and
// what clients see. It is data, and does no I/O.
package tasks

import (
	"fmt"
	"slices"
	"time"

	"squadls/internal/fileuri"
	"squadls/internal/shorten"
)

// A Task is one piece of delegated work, as clients see it. Its JSON is public.
type Task struct {
	ID          string       `json:"id"`
	Workspace   fileuri.Path `json:"workspace"`
	State       State        `json:"state"`
	Instruction string       `json:"instruction"`
	// Title is what to call it: the start of its instruction, and its place.
	Title string `json:"title"`
	// Actions names the methods under squadls/tasks that can change it now. Override is set if accept needs one.
	Actions  []string  `json:"actions"`
	Override *Override `json:"override,omitzero"`
	Location *Location `json:"location,omitzero"`
	// Attachments names the files that came with its messages.
	Attachments []string `json:"attachments,omitzero"`
	Squad       string   `json:"squad,omitzero"`
	// Follows is the accepted task that it follows up.
	Follows string `json:"follows,omitzero"`
	// Plan is the approved plan or, while the question has plan set, the one that awaits approval.
	Plan string `json:"plan,omitzero"`
	// Activity says who is doing what, while the task is active.
	Activity string `json:"activity,omitzero"`
	// Runs has a line of progress for each agent at work.
	Runs []Run `json:"runs,omitzero"`
	// Progress has a line for each agent, if several are at work, and else the activity if there is one.
	Progress []string  `json:"progress,omitzero"`
	Summary  string    `json:"summary,omitzero"`
	Error    string    `json:"error,omitzero"`
	Warnings []Warning `json:"warnings"`
	Files    []File    `json:"files"`
	// Extent is the size of the change in words or, once a part is accepted, of what is left.
	Extent string `json:"extent,omitzero"`
	// Edited names the files of which the user has edited or rejected the change.
	Edited []string `json:"edited,omitzero"`
	// Unsaved names those that an accept or a revert has changed only in a buffer.
	Unsaved []string `json:"unsaved,omitzero"`
	// Conflicts has the places that stopped the last accept.
	Conflicts []Conflict `json:"conflicts,omitzero"`
	// Comments has the user's that have not been sent.
	Comments []Comment `json:"comments,omitzero"`
	// AcceptedEarlier names the files of which a part was accepted before the last revision, and so is no longer in Files.
	AcceptedEarlier []string `json:"acceptedEarlier,omitzero"`
	Check           *Check   `json:"check,omitzero"`
	// Proof is missing until the diff has been checked, and from the tasks of earlier releases.
	Proof *Proof `json:"proof,omitzero"`
	// Attempts is missing unless the task is tried several times at once.
	Attempts    []Candidate  `json:"attempts,omitzero"`
	Reviews     []Review     `json:"reviews"`
	Question    *Question    `json:"question,omitzero"`
	Usage       Usage        `json:"usage"`
	PullRequest *PullRequest `json:"pullRequest,omitzero"`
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
	// LastEvent is the number of the latest event in its log.
	LastEvent int `json:"-" doc:"-"`
}

// View returns the task for clients, whose lists are never null.
func (r Record) View() Task {
	reviews := make([]Review, len(r.Result.Reviews))
	for i, review := range r.Result.Reviews {
		reviews[i], reviews[i].Verdict = review, review.verdict()
	}
	task := Task{
		ID: r.ID, Workspace: fileuri.Path(r.Workspace), Instruction: r.Instruction, Location: r.Location, Attachments: r.Attachments, Squad: r.Squad,
		Attempts: r.viewCandidates(), Follows: r.Follows, Plan: r.shownPlan(), OwnChanges: r.Kind == OwnChanges, Conversation: r.Kind == Conversation,
		State: r.State, Activity: r.Activity, Runs: r.atWork(), Warnings: append([]Warning{}, r.Warnings...), Question: r.Question(), Usage: r.Usage.view(),
		Error: r.Attempt.Error, Queue: r.Attempt.Queue, Worker: r.Attempt.Worker,
		Summary: r.Result.Summary, Files: append([]File{}, r.Result.Files...), Check: r.Result.Check, Proof: r.Result.Proof.view(), Reviews: reviews,
		AcceptedEarlier: r.Decision.Earlier, PullRequest: r.Decision.PullRequest, Expired: r.Decision.Expired,
		Created: r.Created, Started: r.Attempt.Started, Updated: r.Updated, LastEvent: r.LastEvent,
	}
	task.Edited, task.Unsaved, task.Comments = r.Decision.Edited, r.Decision.Unsaved, r.Remarks.Unsent
	if task.Warnings = append(task.Warnings, r.aftermath()...); task.Warns(ConflictWarning) {
		task.Conflicts = r.Decision.Conflicts
	}
	task.Title, task.Extent, task.Progress, task.Actions = task.title(), task.extent(), task.progress(), task.actions()
	task.Override = task.override()
	return task
}

// An Update is a task as it is now, with the events since its last update.
type Update struct {
	Task   Task
	Events []Event
	// Gone is set if the task is out of reach, since the config now names another database.
	Gone bool
	// More is set if the update of another task follows at once.
	More bool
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
	switch {
	case t.Proof.Is(Disproved):
		reasons = append(reasons, t.Proof.Reason)
	case t.Proof == nil && t.Check != nil && !t.Check.Passed && len(t.Reviews) == 0:
		reasons = append(reasons, "the change breaks the check ("+t.Check.Command+")")
	case t.Proof != nil && len(t.Proof.ChangedFiles) > 0 && !slices.ContainsFunc(t.Reviews, func(r Review) bool { return r.Veto }):
		reasons = append(reasons, "it weakens your tests in "+shorten.List(t.Proof.ChangedFiles)+", and nobody with a veto has justified that")
	}
	for _, review := range t.Reviews {
		if review.Blocks() {
			reasons = append(reasons, review.Reviewer+" "+review.String())
		}
	}
	if t.State == Vetoed && len(reasons) == 0 {
		return []string{"nobody has approved this diff"}
	}
	return reasons
}

// HasAccepted reports whether any of the change is in the user's project, and can be reverted.
func (t Task) HasAccepted() bool { return anyAccepted(t.Files, t.AcceptedEarlier) }

func anyAccepted(files []File, earlier []string) bool {
	return len(earlier) > 0 || slices.ContainsFunc(files, func(f File) bool { return f.Accepted || f.PartlyAccepted })
}

// A Location is the lines that were delegated, as they stood then.
type Location struct {
	Path    string `json:"path"` // relative to the workspace, with slashes
	Line    int    `json:"line"` // from 1
	EndLine int    `json:"endLine"`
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
	// PartlyAccepted is set if some of its hunks are. Left is then the size of the others.
	PartlyAccepted bool   `json:"partlyAccepted,omitzero"`
	Left           *Lines `json:"left,omitzero"`
	// Overridden is set if those were taken without approval, so that nobody need be asked again about the rest of this file.
	Overridden bool `json:"overridden,omitzero"`
}

// Lines is the size of a change.
type Lines struct {
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

// A Conflict is a place that both the user and the squad changed.
type Conflict struct {
	Path string `json:"path"`
	// Line and EndLine count from 1 in the user's version. They are zero for a whole file, and then Why may say more.
	Line    int    `json:"line"`
	EndLine int    `json:"endLine"`
	Why     string `json:"why,omitzero"`
}

// DescribeFiles lets an agent hold a report against what was really done.
func DescribeFiles(files []File) string {
	if len(files) == 0 {
		return "No files have been changed."
	}
	described := make([]string, len(files))
	for i, f := range files {
		described[i] = fmt.Sprintf("%s (%s, +%d -%d)", f.Path, f.Status, f.Added, f.Removed)
	}
	return "Files changed so far: " + shorten.List(described)
}

// A Check is the outcome of the project's check on the present diff.
type Check struct {
	Command string `json:"command"`
	Passed  bool   `json:"passed"`
	Output  string `json:"output"`
}

// A PullRequest offers a task's change on GitHub.
type PullRequest struct {
	URL    string `json:"url"`
	Draft  bool   `json:"draft"`
	Reason string `json:"reason,omitzero"` // why it is still a draft
	Branch string `json:"branch"`
}
