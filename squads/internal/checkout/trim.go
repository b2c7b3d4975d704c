package checkout

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"squadls/internal/git"
	"squadls/squads/internal/change"
	"squadls/squads/internal/mirror"
	"squadls/squads/tasks"
)

const ignoredByGit = "ignored by git"

// Trim makes the work tree hold only changes that can be delivered, and build output,
// so that what is checked is what the user gets. It returns that tree, and names what
// is not in it. All of that is kept in the folder aside, since some of it is judged by a guess.
func (c Checkout) Trim(ctx context.Context, protected Protection, aside string) (tree Tree, leftOut []string, err error) {
	return c.deliverable(ctx, protected, aside, c.takeOut)
}

// Deliverable is [Checkout.Trim] for the middle of an agent's work: it leaves the work tree as it is.
func (c Checkout) Deliverable(ctx context.Context, protected Protection, aside string) (tree Tree, leftOut []string, err error) {
	return c.deliverable(ctx, protected, aside, func(context.Context, Tree, []string, []string) error { return nil })
}

func (c Checkout) deliverable(ctx context.Context, protected Protection, aside string, takeOut func(context.Context, Tree, []string, []string) error) (tree Tree, leftOut []string, err error) {
	ignored, err := c.ignoredByGit(ctx)
	if err != nil {
		return "", nil, err
	}
	strays, err := c.adoptStrays(ctx, ignored)
	if err != nil {
		return "", nil, err
	}
	claimed, err := c.listed(adopted, found)
	if err != nil {
		return "", nil, err
	}
	reasons, output := c.nameStrays(strays, claimed)
	var undeliverable []string
	var l litter
	err = c.withIndex(func(index string) error {
		if l, err = c.stage(ctx, index); err != nil {
			return err
		}
		if err := c.findUnseenEdits(ctx, index, reasons); err != nil {
			return err
		}
		if undeliverable, err = c.unstageUndeliverable(ctx, index, protected, reasons); err != nil {
			return err
		}
		tree, err = writeTree(ctx, c.writer(index))
		return err
	})
	if err != nil {
		return "", nil, err
	}
	output = slices.AppendSeq(output, maps.Keys(reasons))
	littered, loose, err := c.nameLitter(l, reasons)
	if err != nil {
		return "", nil, err
	}
	for name, reason := range reasons {
		if c.protects(protected, name) {
			reason = "protected"
		}
		leftOut = append(leftOut, change.Name(name)+" ("+reason+")")
	}
	slices.Sort(leftOut)
	if err := c.Keep(aside, slices.Concat(output, littered)); err != nil {
		return "", nil, err
	}
	return tree, leftOut, takeOut(ctx, tree, undeliverable, slices.Concat(strays.other, loose))
}

// nameStrays gives the reason for each stray that agents have had a hand in, and lists the files of those that are build output.
func (c Checkout) nameStrays(s strays, claimed map[string]bool) (reasons map[string]string, output []string) {
	reasons = map[string]string{}
	note := func(names []string, since time.Time) {
		for _, name := range names {
			written := slices.DeleteFunc(c.writtenAfter(name, since), func(file string) bool { return claimed[file] })
			if output = append(output, written...); len(written) > 0 || since.IsZero() && c.isMarkedAsOutput(name) {
				reasons[name] = tasks.BuildOutput
			}
		}
	}
	note(s.output, time.Time{})
	note(s.earlier, c.lastCommand())
	for name := range reasons {
		if c.userHas(name) && !strings.HasSuffix(name, "/") {
			reasons[name] = ignoredByGit
		}
	}
	for _, name := range s.other {
		reasons[name] = ignoredByGit
	}
	return reasons, output
}

// takeOut removes files, and puts back the base's version of those that have one.
func (c Checkout) takeOut(ctx context.Context, tree Tree, seen, ignored []string) error {
	for _, name := range slices.Concat(seen, ignored) {
		if c.work().Obstacle(name) == "" && mirror.Readable(c.work().Path(name)) {
			if err := os.Remove(c.work().Path(name)); err != nil {
				return err
			}
		}
	}
	if len(seen) == 0 {
		return nil
	}
	return c.Restore(ctx, tree)
}

// unstageUndeliverable resets the files that no diff may hold, and gives the reasons.
func (c Checkout) unstageUndeliverable(ctx context.Context, index string, protected Protection, reasons map[string]string) (names []string, err error) {
	entries, err := c.diff(ctx, index, "diff-index", "--cached", string(c.Base))
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		switch info, missing := os.Lstat(c.work().Path(e.name)); {
		case !strings.HasPrefix(e.name, c.prefix()):
			reasons[e.name] = "outside the workspace"
		case c.protects(protected, e.name):
			reasons[e.name] = "protected"
		case e.before.mode == change.Absent && missing == nil && info.Size() > maxFileBytes:
			reasons[e.name] = fmt.Sprintf("over %d MiB", maxFileBytes>>20)
		}
	}
	if err := c.findHalfMoves(ctx, entries, reasons); err != nil {
		return nil, err
	}
	var resets []string
	for _, e := range entries {
		if reasons[e.name] != "" {
			names, resets = append(names, e.name), append(resets, gitModes[e.before.mode]+" "+e.before.id+"\t"+e.name)
		}
	}
	if len(resets) > 0 {
		_, err = c.writer(index).Run(ctx, git.JoinRecords(resets), "update-index", "-z", "--index-info")
	}
	return names, err
}

// findHalfMoves finds the files that have been moved to a place which is left out.
// Their deletion is left out too, or the user would get that alone.
func (c Checkout) findHalfMoves(ctx context.Context, entries []entry, reasons map[string]string) error {
	var deleted []entry
	var added []string
	for _, e := range entries {
		switch {
		case reasons[e.name] != "":
		case e.after.mode == change.Absent:
			deleted = append(deleted, e)
		case e.before.mode == change.Absent:
			added = append(added, e.name)
		}
	}
	leftOut := slices.DeleteFunc(slices.Sorted(maps.Keys(reasons)), func(name string) bool { return reasons[name] == tasks.BuildOutput })
	if len(leftOut) == 0 {
		return nil
	}
	moves, err := c.moves(ctx, deleted, slices.Concat(added, leftOut))
	for _, m := range moves {
		// A file cannot be put back where another has taken its place or its folder's.
		if _, err := os.Lstat(c.work().Path(m.from)); reasons[m.to] != "" && errors.Is(err, fs.ErrNotExist) && c.work().Obstacle(m.from) == "" {
			reasons[m.from] = "moved to " + change.Name(m.to)
		}
	}
	return err
}

// findUnseenEdits finds the edits to ignored files that the user has, or that the
// setup made. The base lacks those, so there is nothing to merge an edit against.
func (c Checkout) findUnseenEdits(ctx context.Context, index string, reasons map[string]string) error {
	names, editedErr := c.listed(edited)
	lent, lentErr := c.listed(disowned)
	rebuilt, builtErr := c.listed(built)
	if err := errors.Join(editedErr, lentErr, builtErr); err != nil {
		return err
	}
	if settled, err := os.Stat(c.beside(string(provided))); err == nil {
		for name := range lent {
			if info, err := os.Lstat(c.work().Path(name)); err == nil && info.ModTime().After(settled.ModTime()) && !rebuilt[name] && c.userHas(name) {
				names[name] = true
			}
		}
	}
	if len(names) == 0 {
		return nil
	}
	known, err := c.reader(index).Records(ctx, "ls-files", "-z")
	for _, name := range known {
		delete(names, name)
	}
	for name := range names {
		if mirror.Readable(c.work().Path(name)) && reasons[name] == "" {
			reasons[name] = ignoredByGit
		}
	}
	return err
}
