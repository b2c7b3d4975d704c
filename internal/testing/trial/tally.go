package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"squadls/squads/tasks"
)

// targetPercent is how many of the whole commits must be proved.
const targetPercent = 95

// A replay is what squadls made of one variant of a fix.
type replay struct {
	project, stack string
	fix            fix
	variant        variant
	outcome        outcome
}

func (r replay) title() string { return fmt.Sprintf("%.7s, %s", r.fix.Hash, r.variant.name) }

func (r replay) String() string {
	summary := "no proof"
	if proof := r.outcome.Proof; proof != nil {
		summary = proof.Summary
	}
	return fmt.Sprintf("%s: %s in %s; %s", r.title(), r.outcome.State, seconds(r.outcome.took), summary)
}

func (r replay) whole() bool       { return r.variant.name == whole }
func (r replay) proved() bool      { return r.outcome.Proof.Is(tasks.Proved) }
func (r replay) wholeProved() bool { return r.whole() && r.proved() }
func (r replay) badProved() bool   { return !r.whole() && r.proved() }
func (r replay) badReady() bool    { return r.variant.failing && r.outcome.State == tasks.Ready }

func (r replay) byAssertion() bool {
	return r.wholeProved() && len(r.outcome.Proof.Fixed) > len(r.outcome.Proof.Unbuilt)
}

// miss returns a fault if squadls judged the variant wrongly.
func (r replay) miss() error {
	if wrong := r.whole() != r.proved() || r.badReady(); !wrong {
		return nil
	}
	var output string
	if check := r.outcome.Check; check != nil {
		output = end(check.Output)
	}
	return r.outcome.fault("%s\n%s\n%s", r.fix.Subject, r, output)
}

// columns says what each column of the table counts.
var columns = []struct {
	title  string
	counts func(replay) bool
}{
	{"Commits", replay.whole},
	{"Whole, proved", replay.wholeProved},
	{"by an assertion", replay.byAssertion},
	{"by not compiling", func(r replay) bool { return r.wholeProved() && !r.byAssertion() }},
	// The scripted reviewer justifies no change to a test.
	{"but vetoed", func(r replay) bool { return r.wholeProved() && r.outcome.State == tasks.Vetoed }},
	{"Bad variants", func(r replay) bool { return !r.whole() }},
	{"proved", replay.badProved},
	{"ready while a test fails", replay.badReady},
}

type replays []replay

func (all replays) of(keep func(replay) bool) replays {
	return slices.DeleteFunc(slices.Clone(all), func(r replay) bool { return !keep(r) })
}

// table has a row for each stack, and one for them all.
func (all replays) table() string {
	if len(all) == 0 {
		return ""
	}
	titles := []string{"Language"}
	for _, column := range columns {
		titles = append(titles, column.title)
	}
	rows := []string{"", "| " + strings.Join(titles, " | ") + " |", "|---|" + strings.Repeat("--:|", len(columns))}
	var stacks []string
	for _, r := range all {
		stacks = append(stacks, r.stack)
	}
	slices.Sort(stacks)
	for _, stack := range slices.Compact(stacks) {
		rows = append(rows, all.of(func(r replay) bool { return r.stack == stack }).row(stack))
	}
	return strings.Join(append(rows, all.row("All")), "\n") + "\n"
}

func (all replays) row(name string) string {
	cells := []string{name}
	for _, column := range columns {
		cells = append(cells, fmt.Sprint(len(all.of(column.counts))))
	}
	return "| " + strings.Join(cells, " | ") + " |"
}

// shortfall says which targets were missed.
func (all replays) shortfall() error {
	var errs []error
	if proved, commits := len(all.of(replay.wholeProved)), len(all.of(replay.whole)); proved*100 < commits*targetPercent {
		errs = append(errs, fmt.Errorf("%d of %d whole commits were proved, which is under %d%%", proved, commits, targetPercent))
	}
	if wrong := len(all.of(func(r replay) bool { return r.badProved() || r.badReady() })); wrong > 0 {
		errs = append(errs, fmt.Errorf("bad variants that were proved, or ready while a test fails: %d", wrong))
	}
	return errors.Join(errs...)
}
