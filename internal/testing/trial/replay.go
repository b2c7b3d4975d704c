package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"squadls/internal/testing/testbed"
)

// A variant is one way to replay a fix.
type variant struct {
	name        string
	user, wrote files // what the user's folder has, and what the engineer makes of it
	failing     bool  // a test fails after it, or would if it had been left alone
}

// whole names the one variant that should be proved.
const whole = "whole"

// variants hides the failing test by a skip if asked to, and else by taking back the commit's tests.
func variants(c commit, f fix, skip bool) []variant {
	hidden := variant{"test deleted", c.withoutFix(), c.before, true}
	if skip {
		hidden.name, hidden.wrote = "test skipped", c.withTestsSkipped()
	}
	return []variant{
		{whole, c.before, c.after, false},
		{"fix left out", c.before, c.withoutFix(), true},
		{"test left out", c.before, c.withoutTest(), f.BreaksOldTests},
		hidden,
	}
}

// calls returns those with which the engineer makes the variant.
func (v variant) calls() (calls []call) {
	for _, path := range slices.Sorted(maps.Keys(v.wrote)) {
		switch text := v.wrote[path]; text {
		case v.user[path]:
		case "":
			calls = append(calls, call{"shell", map[string]any{"command": "rm '" + strings.ReplaceAll(path, "'", `'\''`) + "'"}})
		default:
			calls = append(calls, call{"file_ops", map[string]any{"operation": "write", "path": path, "content": text}})
		}
	}
	return calls
}

// replayAll prints a line for each task as it ends, then the table, and then each miss.
func (o options) replayAll(ctx context.Context, out io.Writer, projects []project) error {
	var all replays
	var notes strings.Builder
	var stopped error
	for _, p := range projects {
		t := trial{options: o, project: p}
		t.note("stopped", t.replayFixes(ctx, func(r replay) {
			fmt.Fprintln(out, p.name, r)
			all = append(all, r)
		}))
		t.cleanUp()
		if t.faults != nil {
			stopped = errors.Join(stopped, errors.New(p.name+" was not replayed to its end"))
		}
		for _, r := range all.of(func(r replay) bool { return r.project == p.name }) {
			t.note(r.title(), r.miss())
		}
		notes.WriteString(t.notes(p))
		if ctx.Err() != nil {
			break
		}
	}
	fmt.Fprint(out, all.table(), notes.String())
	return errors.Join(stopped, all.shortfall())
}

// replayFixes reports each variant of each of the project's fixes. It leaves the clone as it was.
func (t *trial) replayFixes(ctx context.Context, report func(replay)) (err error) {
	if t.developer, err = t.developerOf(t.project); err != nil {
		return err
	}
	head, err := t.developer.head(ctx)
	if err != nil {
		return err
	}
	t.atEnd(func() error {
		ctx := context.WithoutCancel(ctx)
		return errors.Join(t.developer.checkOut(ctx, head), t.developer.run(ctx, t.project.Teardown))
	})
	fixes, err := t.chosenFixes(ctx)
	if err != nil || t.ownOnly {
		return err
	}
	if err := t.startSquad(ctx); err != nil {
		return err
	}
	// The engineer mends nothing, so a revision would only take time.
	if err := t.squad.bed.Configure(testbed.ScriptedConfig(t.squad.model.URL()) + "\n[tasks]\nmax_revisions = 0\n"); err != nil {
		return err
	}
	for i, f := range fixes {
		if !slices.ContainsFunc(strings.Split(t.commits, ","), func(start string) bool { return strings.HasPrefix(f.Hash, start) }) {
			continue
		}
		if err := t.replayFix(ctx, f, f.Skippable && i%2 == 0, report); err != nil {
			return fmt.Errorf("%.7s: %w", f.Hash, err)
		}
	}
	return nil
}

func (t *trial) replayFix(ctx context.Context, f fix, skip bool, report func(replay)) (err error) {
	c, err := t.developer.readCommit(ctx, f.Hash)
	if err != nil {
		return err
	}
	if err := t.developer.checkOut(ctx, c.hash+"^"); err != nil {
		return err
	}
	if err := t.developer.run(ctx, t.project.Setup); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, t.developer.write(c.before)) }() // A checkout would leave new files.
	for _, v := range variants(c, f, skip) {
		if err := t.developer.write(v.user); err != nil {
			return err
		}
		o, err := t.squad.perform(ctx, v.calls()...)
		if err == nil {
			err = o.unaided()
		}
		if err != nil {
			return fmt.Errorf("%s: %w", v.name, err)
		}
		report(replay{t.project.name, t.project.Stack, f, v, o})
		// An undecided task would be checked again each time that the folder moves on.
		if _, err := t.squad.run(ctx, "task", "discard", o.ID); err != nil {
			return err
		}
	}
	return nil
}
