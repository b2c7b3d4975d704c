package tasks

import (
	"slices"
	"strings"

	"squadls/internal/shorten"
)

// A Proof is what the tests say of the present diff. It comes from runs that squadls made, never from a model's word.
type Proof struct {
	Level Level `json:"level"`
	// Summary is the line that a result starts with, and Details has the lists in words, a line each. Both are stored empty.
	Summary string `json:"summary"`
	Details string `json:"details,omitzero"`
	// Reason is the words of the summary that follow the level.
	Reason string `json:"reason"`

	// Fixed names the tests that fail without the change, and pass with it. Like the other lists of tests, it has the first 200.
	Fixed []string `json:"fixed"`
	// Unbuilt names those of them that fail no assertion there, but do not compile or load.
	Unbuilt []string `json:"unbuilt,omitzero"`
	// Broken names what fails with the change, and did not without it.
	Broken       []string `json:"broken"`
	StillFailing []string `json:"stillFailing"`
	// Flaky names the tests that both passed and failed on the same code.
	Flaky []string `json:"flaky,omitzero"`
	// ChangedTests names the user's tests that were deleted, skipped, or rewritten so that their version fails.
	ChangedTests []string `json:"changedTests"`
	// ChangedFiles names the files in which that was done. Each veto holder must justify each.
	ChangedFiles []string `json:"changedFiles,omitzero"`

	// Stale is set while the user's saved files, or the diff, differ from those that were checked.
	Stale bool `json:"stale,omitzero"`

	// Origins helps to find the tests in those lists, by name. It is only stored.
	Origins map[string]Origin `json:"origins,omitzero" doc:"-"`
}

// An Origin is a test's file or folder, if its runner named one, and its own name, if it is shown by another.
type Origin struct {
	Path string `json:"path,omitzero"`
	Name string `json:"name,omitzero"`
}

// A Test is one that a proof names.
type Test struct {
	Name string `json:"name"`
	// Group is the title of its list, such as "Fixed".
	Group string `json:"group"`
	// Path and Line are where it is declared, if that was found: in the task's version of the file with InDiff, or else in the project's.
	Path   string `json:"path,omitzero"`
	Line   int    `json:"line,omitzero"`
	InDiff bool   `json:"inDiff,omitzero"`
}

// A Level says how much the tests show.
type Level string

// The levels of a proof.
const (
	Proved    Level = "proved"    // a test fails without the change and passes with it, and nothing broke
	Checked   Level = "checked"   // tests ran and nothing broke, but none tells the change from the base
	Unchecked Level = "unchecked" // no test ran
	Disproved Level = "failed"    // something broke, or the check fails and cannot be compared with the base
)

// Is reports whether there is a proof, at one of some levels.
func (p *Proof) Is(levels ...Level) bool { return p != nil && slices.Contains(levels, p.Level) }

// Label returns the level for a list of tasks, or nothing if there is no proof.
func (p *Proof) Label() string {
	switch {
	case p == nil:
		return ""
	case p.Stale:
		return string(p.Level) + " (stale)"
	}
	return string(p.Level)
}

func (p *Proof) String() string { return p.Label() + ": " + p.Reason }

// A TestList is one of a proof's lists, with its heading.
type TestList struct {
	Title string
	Names []string
}

// Lists returns those that are not empty, the most urgent first.
func (p *Proof) Lists() []TestList {
	if p == nil {
		return nil
	}
	asserted := slices.DeleteFunc(slices.Clone(p.Fixed), func(name string) bool { return slices.Contains(p.Unbuilt, name) })
	return slices.DeleteFunc([]TestList{
		{"Broken", p.Broken}, {"Deleted, skipped or rewritten", p.ChangedTests}, {"Fixed", asserted},
		{"Fixed, but did not compile or load before", p.Unbuilt}, {"Still failing", p.StillFailing}, {"Flaky", p.Flaky},
	}, func(list TestList) bool { return len(list.Names) == 0 })
}

// view returns the proof for clients, whose lists are never null.
func (p *Proof) view() *Proof {
	if p == nil {
		return nil
	}
	shown := *p
	for _, list := range []*[]string{&shown.Fixed, &shown.Broken, &shown.StillFailing, &shown.ChangedTests} {
		*list = append([]string{}, *list...)
	}
	var details []string
	for _, list := range p.Lists() {
		details = append(details, list.Title+": "+shorten.List(list.Names))
	}
	shown.Summary, shown.Details, shown.Origins = p.String(), strings.Join(details, "\n"), nil
	return &shown
}

// A Basis says which of the user's files a proof is about.
type Basis struct {
	// Saved is a fingerprint of their saved files, and Tree the base that was made of those and the unsaved ones.
	Saved string `json:"saved,omitzero"`
	Tree  string `json:"tree,omitzero"`
	// Tried is the fingerprint of files on which it could not be proved again.
	Tried string `json:"tried,omitzero"`
	// WasReady is set once a later proof has had a say in the state of a task that was ready.
	WasReady bool `json:"wasReady,omitzero"`
}

// Outcome returns the state that a reviewed change has earned.
func (r Result) Outcome() State {
	hasVeto := slices.ContainsFunc(r.Reviews, func(review Review) bool { return review.Veto })
	if r.Proof.Is(Disproved) || slices.ContainsFunc(r.Reviews, Review.Blocks) || r.Proof != nil && len(r.Proof.ChangedFiles) > 0 && !hasVeto {
		return Vetoed
	}
	return Ready
}

// CanGoStale reports whether a check has been run on the task's diff, with known files of the user's.
func (r Record) CanGoStale() bool {
	return r.Result.Proof != nil && r.Result.Check != nil && r.Result.Basis.Saved != "" && len(r.Result.Files) > 0 && !r.Decision.Expired
}

// SetStale says whether the user's saved files differ from those that were checked.
func (r *Record) SetStale(isStale bool) {
	if r.Result.Proof.Stale = isStale; !isStale {
		r.Unwarn(StaleWarning)
	}
}

// Amend notes that the user has altered the diff. Its proof is stale on any files, until it is proved again.
func (r *Record) Amend(version string) {
	if r.CanGoStale() {
		r.Result.Basis = Basis{Saved: "before diff " + version, WasReady: r.Result.Basis.WasReady}
		r.SetStale(true)
	}
}

// Reprove replaces the proof of an undecided task. One that was ready is vetoed for as long as that fails.
func (r *Record) Reprove(proof Proof) {
	if r.HasAccepted() {
		proof.Reason += "; this is of the part that you have not accepted"
	}
	r.Result.Proof = &proof
	for i, review := range r.Result.Reviews {
		r.Result.Reviews[i] = review.Against(proof.ChangedFiles)
	}
	r.Log(ProofEvent, "", "on your files as they are now, "+proof.String())
	if r.State == Ready || r.Result.Basis.WasReady {
		r.Result.Basis.WasReady = true
		r.Enter(r.Result.Outcome())
	}
}
