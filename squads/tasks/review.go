package tasks

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"squadls/internal/shorten"
)

// A Review is one agent's verdict on the present diff.
type Review struct {
	Reviewer string `json:"reviewer"`
	// Veto is set if the reviewer holds a veto. Otherwise the review is advice.
	Veto bool `json:"veto"`
	// Lead and QA are the reviewer's roles when the task was delegated.
	Lead     bool `json:"lead,omitzero"`
	QA       bool `json:"qa,omitzero"`
	Approved bool `json:"approved"`
	// Verdict is the words that follow the reviewer's name wherever it is shown. It is stored empty.
	Verdict  string    `json:"verdict"`
	Comments string    `json:"comments"`
	Findings []Finding `json:"findings"`
	// TestChanges holds the reviewer's reasons for the files in a proof's ChangedFiles.
	TestChanges []TestChange `json:"testChanges,omitzero"`
	// Unjustified names those of them that a veto holder has given none for.
	Unjustified []string `json:"unjustified,omitzero"`
}

// A TestChange justifies the change to a file of tests, or of the check.
type TestChange struct {
	Path   string `json:"path" jsonschema:"The file, relative to the project."`
	Reason string `json:"reason" jsonschema:"Why the developer's request calls for this change to it."`
}

func (c TestChange) String() string { return "on the tests in " + c.Path + ": " + c.Reason }

func (r Review) verdict() string {
	switch {
	case r.Approved && len(r.Unjustified) > 0:
		return "did not justify the change to " + shorten.List(r.Unjustified)
	case r.Approved && r.Veto:
		return "approved"
	case r.Approved:
		return "approved (advice)"
	case r.Veto:
		return "did not approve"
	}
	return "advised against it"
}

// String returns the verdict and its reason.
func (r Review) String() string { return r.verdict() + ": " + r.Comments }

// Blocks reports whether the review keeps the task from being ready.
func (r Review) Blocks() bool { return r.Veto && (!r.Approved || len(r.Unjustified) > 0) }

// Against returns the review with its Unjustified set, given the files in which tests were changed.
func (r Review) Against(files []string) Review {
	if r.Unjustified = nil; r.Veto && r.Approved {
		r.Unjustified = slices.DeleteFunc(slices.Clone(files), func(file string) bool {
			return slices.ContainsFunc(r.TestChanges, func(c TestChange) bool { return path.Clean(c.Path) == file && strings.TrimSpace(c.Reason) != "" })
		})
	}
	return r
}

// Mark returns ⭐ for the lead, 🛡️ for QA, and nothing for advice.
func (r Review) Mark() string { return Mark(r.Lead, r.QA) }

// Mark returns the signs of the roles that hold a veto.
func Mark(lead, qa bool) string {
	var marks []string
	if lead {
		marks = append(marks, "⭐")
	}
	if qa {
		marks = append(marks, "🛡️")
	}
	return strings.Join(marks, " ")
}

// A Finding is a remark on one line of the changed code.
type Finding struct {
	Path    string `json:"path" jsonschema:"The file, relative to the project."`
	Line    int    `json:"line" jsonschema:"The line in the changed file, from 1."`
	Message string `json:"message" jsonschema:"What is wrong there, and what would fix it."`
	Command string `json:"command,omitempty" jsonschema:"A shell command of yours that shows it, exactly as you ran it."`
	// Output is what that printed, whatever the reviewer says it did.
	Output string `json:"output,omitempty" jsonschema:"Leave it out: what the command printed is added for you."`
}

// Evidence returns the command and its output as a terminal shows them, if there is one.
func (f Finding) Evidence() string {
	if f.Command == "" {
		return ""
	}
	return strings.TrimSpace("$ " + f.Command + "\n" + f.Output)
}

func (f Finding) String() string {
	return strings.TrimSpace(fmt.Sprintf("%s:%d: %s\n%s", f.Path, f.Line, f.Message, f.Evidence()))
}
