package main

import (
	"fmt"
	"io"
	"time"

	"github.com/dustin/go-humanize"

	"squadls/squads/tasks"
)

const rowFormat = "%-20s %-8s %-20s %7s %17s %10s %8s\n"

// A tally sums results. Only a ready task can be accepted without force, so only
// that is solved or wrongly approved.
type tally struct {
	attempts, solved, wronglyApproved, tokens int
	took                                      time.Duration
}

func (t tally) with(r result) tally {
	t.attempts++
	t.tokens += r.task.Usage.InputTokens + r.task.Usage.OutputTokens
	t.took += r.took
	switch ready := r.task.State == tasks.Ready; {
	case ready && r.passed:
		t.solved++
	case ready:
		t.wronglyApproved++
	}
	return t
}

func (t tally) print(out io.Writer, name string, team team, ending string) {
	share := func(count int) string { return fmt.Sprintf("%d/%d", count, t.attempts) }
	fmt.Fprintf(out, rowFormat, name, team, ending, share(t.solved), share(t.wronglyApproved), humanize.Comma(int64(t.tokens)), t.took.Round(time.Second))
}
