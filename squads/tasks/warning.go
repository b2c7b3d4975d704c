package tasks

import (
	"fmt"
	"slices"
	"strings"

	"squadls/internal/shorten"
)

// A Warning is something that a person should weigh. It never blocks.
type Warning struct {
	Kind    WarningKind `json:"kind"`
	Message string      `json:"message"`
}

// A WarningKind says what a warning is about. A task has at most one warning of each.
type WarningKind string

// Warnings about the squad.
const (
	LeadWarning       WarningKind = "lead"
	QAWarning         WarningKind = "qa"
	TestWarning       WarningKind = "test"
	UnreviewedWarning WarningKind = "unreviewed"
)

// Warnings about an attempt.
const (
	UnreadWarning      WarningKind = "unread" // unsaved edits could not be had
	QueueWarning       WarningKind = "queue"
	CheckpointWarning  WarningKind = "checkpoint"
	SetupWarning       WarningKind = "setup"
	CheckWarning       WarningKind = "check"
	SandboxWarning     WarningKind = "sandbox"
	UnconfinedWarning  WarningKind = "unconfined" // the diff changes what runs outside the sandbox
	NoChangesWarning   WarningKind = "no_changes"
	UnchangedWarning   WarningKind = "unchanged"  // by a revision
	NotRedoneWarning   WarningKind = "not_redone" // of what conflicted
	LeftOutWarning     WarningKind = "left_out"
	OutputWarning      WarningKind = "output" // of tools, which is left out too
	BinaryWarning      WarningKind = "binary"
	ExcessWarning      WarningKind = "excess"
	UncollectedWarning WarningKind = "uncollected"
)

// Warnings about a decision.
const (
	StaleWarning       WarningKind = "stale" // its proof is of files that have changed since
	ConflictWarning    WarningKind = "conflict"
	ElsewhereWarning   WarningKind = "elsewhere" // the project is on another branch, or is another clone
	MovedWarning       WarningKind = "moved"     // it has been taken there all the same
	MarkersWarning     WarningKind = "markers"
	SplitWarning       WarningKind = "split" // a part that was reverted is not in the diff
	UnsavedWarning     WarningKind = "unsaved"
	InterruptedWarning WarningKind = "interrupted"
	EditedWarning      WarningKind = "edited" // by the user, after its review
	UnsentWarning      WarningKind = "unsent" // it was accepted with comments on it
	StaysWarning       WarningKind = "stays"  // it was discarded after a part was accepted
)

// Warns reports whether the task has a warning of some kind.
func (t Task) Warns(kind WarningKind) bool {
	return slices.ContainsFunc(t.Warnings, func(w Warning) bool { return w.Kind == kind })
}

// Warn sets the task's warning of one kind.
func (r *Record) Warn(kind WarningKind, format string, args ...any) {
	r.Unwarn(kind)
	r.Warnings = append(r.Warnings, Warning{Kind: kind, Message: fmt.Sprintf(format, args...)})
}

// WarnIf sets the task's warning of one kind, or takes it away.
func (r *Record) WarnIf(holds bool, kind WarningKind, format string, args ...any) {
	if r.Unwarn(kind); holds {
		r.Warn(kind, format, args...)
	}
}

// Unwarn takes the task's warning of one kind away.
func (r *Record) Unwarn(kind WarningKind) {
	r.Warnings = slices.DeleteFunc(r.Warnings, func(w Warning) bool { return w.Kind == kind })
}

// These reasons for leaving a file out say that a tool made it, so nobody is likely to miss it.
const (
	BuildOutput = "build output"
	Cache       = "cache"
	Leftover    = "left by a tool"
)

// LeaveOut warns of changed files that are not in the diff. Each is followed by its reason, in brackets.
func (r *Record) LeaveOut(files []string) {
	if len(files) == 0 {
		return
	}
	r.Result.LeftOut = slices.Compact(slices.Sorted(slices.Values(append(r.Result.LeftOut, files...))))
	work, output := r.Result.DivideLeftOut()
	r.WarnIf(len(work) > 0, LeftOutWarning, "changes to these files are not in the diff: %s", shorten.List(work))
	r.WarnIf(len(output) > 0, OutputWarning, "as usual, what builds and tools made is left out: %s", shorten.List(output))
}

// DivideLeftOut tells what may be somebody's work from what tools made.
func (r Result) DivideLeftOut() (work, output []string) {
	for _, file := range r.LeftOut {
		if slices.ContainsFunc([]string{BuildOutput, Cache, Leftover}, func(reason string) bool { return strings.HasSuffix(file, " ("+reason+")") }) {
			output = append(output, file)
		} else {
			work = append(work, file)
		}
	}
	return work, output
}
