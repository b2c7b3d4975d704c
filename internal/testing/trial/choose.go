package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
)

var saysFix = regexp.MustCompile(`(?i)\bfix`)

// A fix is a commit that was chosen, with what the developer's own tests say of its variants.
type fix struct {
	Hash, Subject string
	// BreaksOldTests is set if the parent's tests fail with the fix.
	BreaksOldTests bool
	// Skippable is set if the tests pass without the fix, once those of the commit are skipped.
	Skippable bool
}

// chosenFixes returns the choice that was kept, or else makes it and keeps it.
func (t *trial) chosenFixes(ctx context.Context) (fixes []fix, err error) {
	path := t.project.locate(t.project.name + ".fixes.json")
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &fixes)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return fixes, err
	}
	if fixes, err = t.choose(ctx); err != nil {
		return nil, err
	}
	if text, err = json.MarshalIndent(fixes, "", "\t"); err != nil {
		return nil, err
	}
	return fixes, os.WriteFile(path, text, 0o600)
}

// choose takes the newest fixes. It never runs squadls, so a hard commit cannot drop out.
func (t *trial) choose(ctx context.Context) (fixes []fix, err error) {
	log, err := t.developer.git(ctx, "log", "--min-parents=1", "--max-parents=1", "--format=%H %s")
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(log) {
		hash, subject, _ := strings.Cut(strings.TrimSpace(line), " ")
		if !saysFix.MatchString(subject) {
			continue
		}
		f := fix{Hash: hash, Subject: subject}
		switch shown, err := t.showsBug(ctx, &f); {
		case err != nil:
			return nil, err
		case shown:
			if fixes = append(fixes, f); len(fixes) == t.project.Fixes {
				return fixes, nil
			}
		}
	}
	return nil, fmt.Errorf("its history has %d fixes that can be replayed, not %d", len(fixes), t.project.Fixes)
}

// showsBug reports whether the tests pass before and after a commit, and fail with its fix left out.
// If so, it fills in the rest of f.
func (t *trial) showsBug(ctx context.Context, f *fix) (bool, error) {
	c, err := t.developer.readCommit(ctx, f.Hash)
	if err != nil || !c.changesSourceAndTests() {
		return false, err
	}
	if err := t.developer.checkOut(ctx, c.hash+"^"); err != nil {
		return false, err
	}
	if setup, err := t.developer.shell(ctx, t.project.Setup); err != nil || !setup.OK() {
		return false, err
	}
	var errs []error
	passes := func(version files) bool {
		written := t.developer.write(version)
		outcome, err := t.developer.shell(ctx, t.project.Test)
		errs = append(errs, written, err)
		return outcome.OK()
	}
	shown := !passes(c.withoutFix()) && passes(c.before) && passes(c.after)
	if shown {
		f.BreaksOldTests, f.Skippable = !passes(c.withoutTest()), passes(c.withTestsSkipped())
	}
	return shown, errors.Join(append(errs, t.developer.write(c.before))...)
}
