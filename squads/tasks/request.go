package tasks

import (
	"squadls/internal/assist"
	"squadls/tools"
)

// MaxTextBytes bounds an instruction or an answer.
const MaxTextBytes = 256 << 10

// A Request asks a squad for a change.
type Request struct {
	Instruction string
	Selection   *Selection
	Attachments []Attachment
	// Squad defaults to the project's oldest, and Agent to its lead.
	Squad, Agent string
	// Plan has the developer approve a plan before anything is changed.
	Plan bool
	// Attempts is how many times the task is tried at once. By default, that is tasks.attempts.
	Attempts int
	// ToolNames, if not nil, narrows the tools that agents get.
	ToolNames []string
	// Tools are the client's own: it runs them for the task, until it is closed.
	Tools []tools.Tool
	// Editor is the one that asks, if any.
	Editor Editor
}

// A Selection is the code that a request is about.
type Selection struct {
	Path string `json:"path"` // absolute
	// Text is the whole file, as the user sees it.
	Text string      `json:"text"`
	Span assist.Span `json:"span"`
	// Comment is the comment that the request was written in, which the result
	// drops. It is empty if there is none.
	Comment assist.Span `json:"comment"`
}

// HasComment reports whether the request was written in a comment.
func (s *Selection) HasComment() bool { return s.Comment.End > s.Comment.Start }

// A Revision asks for a new version of a task that has stopped.
type Revision struct {
	Text string
	// Selection is the comment that Text was written in, if any.
	Selection   *Selection
	Attachments []Attachment
	// Comments are the developer's remarks on lines of the change. With some, Text may be empty.
	Comments []Finding
	// Editor is the one that asks, if any.
	Editor Editor
}

// An Acceptance says how much of a task to accept. With neither paths nor hunks, that is all of it.
type Acceptance struct {
	// Paths are files or folders of the change.
	Paths []string
	Hunks []HunkRef
	// Version, if set, is that of the diff which the person has read.
	Version string
	// Override accepts work that is not approved. Force does too, and also onto another branch than the task's.
	Override, Force bool
	// Markers writes git's conflict markers for what does not merge.
	Markers bool
}

// A HunkRef names one of a [FileDiff]'s hunks.
type HunkRef struct {
	Path  string `json:"path"`
	Index int    `json:"index"` // from 0
}

// ReservedTools names the tools of roles whose names no other tool can have. It must not grow, or a config that worked would fail.
var ReservedTools = []string{"squad_decide", "squad_memory", "squad_recall", "squad_route", "submit_review", "wait", "ask_user"}

// RoleTools names the tools that agents get from their role in a task. For that role, each replaces any other of its name.
var RoleTools = append([]string{"read_diff", "read_attachment", "submit_plan", "choose_attempt", "shell_job"}, ReservedTools...)
