package tasks

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"squadls/internal/shorten"
)

// What a task is called and what can be done with it are worked out here, so that every editor and window agrees.

const maxTitle = 50

// title tells apart tasks with one instruction by their place.
func (t Task) title() string {
	first, _, _ := strings.Cut(strings.TrimSpace(t.Instruction), "\n\n")
	title := shorten.Line(first, maxTitle)
	if t.Location != nil {
		title += fmt.Sprintf(" (%s:%d)", path.Base(t.Location.Path), t.Location.Line)
	}
	return title
}

// extent gives the size of the change or, once a part is accepted, of the rest.
func (t Task) extent() string {
	left := slices.DeleteFunc(slices.Clone(t.Files), func(f File) bool { return f.Accepted && t.State != Accepted })
	var sum Lines
	isPart := len(left) < len(t.Files)
	for _, f := range left {
		lines := Lines{f.Added, f.Removed}
		if f.Left != nil {
			lines, isPart = *f.Left, true
		}
		sum = Lines{sum.Added + lines.Added, sum.Removed + lines.Removed}
	}
	if len(left) == 0 {
		return ""
	}
	files := left[0].Path
	if len(left) > 1 {
		files = fmt.Sprint(len(left), " files")
	}
	if isPart {
		return fmt.Sprintf("%s, +%d -%d left", files, sum.Added, sum.Removed)
	}
	return fmt.Sprintf("%s, +%d -%d", files, sum.Added, sum.Removed)
}

// actions lists the methods that make sense for the task now, by the last part of their names.
func (t Task) actions() []string {
	isOpen := t.State.Undecided() && !t.Expired
	hasChange := len(t.Files) > 0 && !t.OwnChanges
	actions := []string{}
	offer := func(holds bool, names ...string) {
		if holds {
			actions = append(actions, names...)
		}
	}
	offer(t.Question != nil, "answer")
	offer(t.State.Active(), "steer", "cancel")
	offer(isOpen && hasChange, "accept", "reject", "edit", "comment", "pr")
	offer(isOpen && !t.Conversation || t.State == Accepted, "revise")
	offer(isOpen && len(t.Attempts) > 1, "take")
	offer((isOpen || t.State == Accepted && !t.Expired) && len(t.Edited) > 0, "restore")
	offer(!t.State.Active() && !t.Expired && t.HasAccepted(), "revert")
	offer(t.State.Undecided(), "discard")
	return actions
}

// An Override is what to ask before work that nobody has approved is accepted.
type Override struct {
	Question string `json:"question"`
	Button   string `json:"button"`
	// Reasons has each objection, and then each finding of those who object.
	Reasons []string `json:"reasons"`
}

func (t Task) override() *Override {
	switch {
	case t.State == Ready || !slices.Contains(t.Actions, "accept"):
		return nil
	case t.State != Vetoed:
		return &Override{"Accept unfinished work?", "Accept Unfinished Work", []string{fmt.Sprintf("the task is %s, and nobody has approved its change", t.State)}}
	}
	reasons := t.Objections()
	for _, review := range t.Reviews {
		for _, finding := range review.Findings {
			if review.Blocks() {
				reasons = append(reasons, fmt.Sprintf("%s:%d: %s", finding.Path, finding.Line, finding.Message))
			}
		}
	}
	return &Override{"Override the veto?", "Override and Accept", reasons}
}

// aftermath warns of what a decision has left behind.
func (r Record) aftermath() (warnings []Warning) {
	if r.State == Discarded && r.HasAccepted() {
		warnings = append(warnings, Warning{StaysWarning, "what you accepted of " + shorten.List(r.FilesInProject()) + " stays in your project, unless you revert the task"})
	}
	if r.State == Accepted && len(r.Remarks.Unsent) > 0 {
		warnings = append(warnings, Warning{UnsentWarning, "your comments on it have not been sent; a follow-up sends them"})
	}
	if len(r.Decision.Edited) > 0 {
		warnings = append(warnings, Warning{EditedWarning, "you have edited its change to " + shorten.List(r.Decision.Edited) + ", which no reviewer has seen since"})
	}
	return warnings
}
