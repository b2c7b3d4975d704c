package tasks

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"squadls/internal/fault"
)

// A Candidate is one of several tries at a task that run at once. Users call them attempts.
type Candidate struct {
	Number int `json:"number"` // from 1
	// Model is that of its specialists.
	Model string `json:"model"`
	// State is the task's own for the chosen one. Any other that has finished, and is not known to be bad, is done.
	State State  `json:"state"`
	Proof *Proof `json:"proof,omitzero"`
	// Chosen is set for the one whose change is the task's.
	Chosen bool `json:"chosen"`
	// Summary is its author's report, and Verdict why it was chosen or not.
	Summary string `json:"summary,omitzero"`
	Verdict string `json:"verdict,omitzero"`
	// Files, Added and Removed give the size of its diff.
	Files   int `json:"files"`
	Added   int `json:"added"`
	Removed int `json:"removed"`
	// Label is [Candidate.String], for clients in other languages. It is never stored.
	Label string `json:"label,omitzero"`
}

// A StoredCandidate is a [Candidate] in a task's record. Its work is attached to that.
type StoredCandidate struct {
	Candidate
	// HasOwnModel is set if tasks.attempt_models has named its model.
	HasOwnModel bool     `json:"hasOwnModel,omitzero"`
	Spent       Spending `json:"spent,omitzero"`
	// Heard counts the developer's messages that its author had been given.
	Heard int `json:"heard,omitzero"`
}

// CandidateID names a candidate's work.
func CandidateID(number int) RunID { return RunID("candidate").Child(number) }

// Measure notes the size of its diff.
func (c *Candidate) Measure(files []File) {
	c.Files, c.Added, c.Removed = len(files), 0, 0
	for _, f := range files {
		c.Added, c.Removed = c.Added+f.Added, c.Removed+f.Removed
	}
}

// Candidate returns the one with a number, or nil.
func (r Record) Candidate(number int) *StoredCandidate {
	if number < 1 || number > len(r.Candidates) {
		return nil
	}
	return &r.Candidates[number-1]
}

// FindCandidate is [Record.Candidate] for a number that a person has given.
func (r Record) FindCandidate(number int) (*StoredCandidate, error) {
	switch c := r.Candidate(number); {
	case c != nil:
		return c, r.HasResults()
	case len(r.Candidates) == 0:
		return nil, fault.NotFound.Errorf("task %s was tried only once, so it has no attempt %d", r.ID, number)
	}
	return nil, fault.NotFound.Errorf("task %s has the attempts 1 to %d, and no attempt %d", r.ID, len(r.Candidates), number)
}

// Competes reports whether the task has candidates, of which none has been chosen.
func (r Record) Competes() bool { return len(r.Candidates) > 0 && r.Chosen == 0 }

// SetAside notes what has become of the chosen candidate, before another takes its place.
func (r *Record) SetAside(state State, verdict string) {
	if c := r.Candidate(r.Chosen); c != nil {
		c.Measure(r.Result.Files)
		c.State, c.Proof, c.Summary, c.Verdict = state, r.Result.Proof, r.Result.Summary, verdict
		r.Log(AttemptEvent, "", fmt.Sprintf("attempt %d %s", c.Number, verdict))
	}
}

// Choose makes a candidate's report the task's, which is yet to be checked and reviewed.
func (r *Record) Choose(c *StoredCandidate) {
	r.Chosen, r.Result.Summary, r.Result.Authors, r.Result.LeftOut = c.Number, c.Summary, nil, nil
	r.Warnings = slices.DeleteFunc(r.Warnings, func(w Warning) bool { return w.Kind == LeftOutWarning || w.Kind == OutputWarning })
	r.ForgetVerdicts()
	r.Log(AttemptEvent, "", fmt.Sprintf("attempt %d is chosen: %s", c.Number, c.Verdict))
}

// ActAs puts down to a candidate all that is logged and shown until the record is saved.
func (r *Record) ActAs(candidate int) { r.actor = candidate }

// Spent returns what the actor has used. Each candidate has a budget of its own, so that one cannot starve the others.
func (r *Record) Spent() *Spending {
	if c := r.Candidate(r.actor); c != nil {
		return &c.Spent
	}
	return &r.Attempt.Spent
}

// ModelFor returns the model that the user has set for the specialists of a candidate, or nothing.
func (r Record) ModelFor(candidate int) string {
	if c := r.Candidate(candidate); c != nil && c.HasOwnModel {
		return c.Model
	}
	return r.ChosenModel
}

// HasSoundCandidate reports whether one has finished with a change that broke nothing.
func (r Record) HasSoundCandidate() bool {
	return slices.ContainsFunc(r.Candidates, func(c StoredCandidate) bool { return c.State == Done && c.Files > 0 })
}

func (r Record) label(activity string) string {
	if r.actor == 0 {
		return activity
	}
	return fmt.Sprintf("attempt %d, %s", r.actor, activity)
}

func (r Record) viewCandidates() (all []Candidate) {
	for _, stored := range r.Candidates {
		c := stored.Candidate
		if c.Chosen = c.Number == r.Chosen; c.Chosen {
			c.State, c.Proof, c.Summary = r.State, r.Result.Proof, r.Result.Summary
			c.Measure(r.Result.Files)
		} else if c.State.Active() && !r.State.Active() {
			c.State = Cancelled
		}
		c.Proof = c.Proof.view()
		c.Label = c.String()
		all = append(all, c)
	}
	return all
}

// String returns a line such as "attempt 2 (openai/gpt-5.5): done, proved, 2 files +10 -3".
func (c Candidate) String() string {
	line := fmt.Sprint("attempt ", c.Number)
	if c.Model != "" {
		line += " (" + c.Model + ")"
	}
	if line += ": " + string(c.State); c.Proof != nil {
		line += ", " + c.Proof.Label()
	}
	if c.Files > 0 {
		line += fmt.Sprintf(", %s +%d -%d", english.Plural(c.Files, "file", ""), c.Added, c.Removed)
	}
	if c.Chosen {
		line += ", chosen"
	}
	return line
}
