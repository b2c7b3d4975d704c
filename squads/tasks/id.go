package tasks

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// NewID returns a task's id that is short enough to type and cannot be misread.
func NewID(length int) string {
	const alphabet = "23456789bcdfghjkmnpqrstvwxz" // no vowels, so no words
	id := make([]byte, length)
	for i := range id {
		id[i] = alphabet[rand.IntN(len(alphabet))]
	}
	return string(id)
}

// An AttemptID names one attempt at a task.
type AttemptID struct {
	Task   string `json:"task"`
	Number int    `json:"number"`
}

// AttemptID names the task's latest attempt.
func (r Record) AttemptID() AttemptID { return AttemptID{r.ID, r.Attempt.Number} }

func (a AttemptID) String() string { return fmt.Sprintf("%s/%d", a.Task, a.Number) }

// A RunID names one agent run. It is made from what starts the run, so that a worker
// which starts it again finds it there and goes on with it.
type RunID string

// Run names a run that a stage of the attempt starts.
func (a AttemptID) Run(key any) RunID { return RunID(a.String()).Child(key) }

// Has reports whether a run is one of the attempt's.
func (a AttemptID) Has(run RunID) bool { return run.IsUnder(RunID(a.String())) }

// IsUnder reports whether a run descends from another.
func (r RunID) IsUnder(other RunID) bool { return strings.HasPrefix(string(r), string(other)+"/") }

// Child names a run under this one.
func (r RunID) Child(key any) RunID { return RunID(fmt.Sprint(r, "/", key)) }
