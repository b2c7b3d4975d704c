package checkout

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"squadls/internal/git"
	"squadls/squads/internal/change"
)

// Trim makes the work tree hold only changes that can be delivered, and build output,
// so that what is checked is what the user gets. It returns that tree, and names what
// is not in it. What it takes out of the work tree goes to the folder aside.
func (c Checkout) Trim(ctx context.Context, protected Protection, aside string) (tree Tree, leftOut []string, err error) {
	ignored, err := c.ignored(ctx)
	if err != nil {
		return "", nil, err
	}
	strays, err := c.adoptStrays(ctx, ignored)
	if err != nil {
		return "", nil, err
	}
	reasons := map[string]string{}
	var undeliverable []string
	err = c.withIndex(func(index string) error {
		if err := c.stage(ctx, index); err != nil {
			return err
		}
		if undeliverable, err = c.unstageUndeliverable(ctx, index, protected, reasons); err != nil {
			return err
		}
		tree, err = writeTree(ctx, c.writer(index))
		return errors.Join(err, c.findUnseenEdits(ctx, index, reasons))
	})
	if err != nil {
		return "", nil, err
	}
	for _, name := range strays.output {
		reasons[name] = "build output"
	}
	for _, name := range slices.Concat(strays.other, strays.output) {
		if c.userHas(name) && !strings.HasSuffix(name, "/") || reasons[name] == "" {
			reasons[name] = "ignored by git"
		}
	}
	for name, reason := range reasons {
		if c.protects(protected, name) {
			reason = "protected"
		}
		leftOut = append(leftOut, change.Name(name)+" ("+reason+")")
	}
	slices.Sort(leftOut)
	return tree, leftOut, c.takeOut(ctx, tree, aside, undeliverable, strays.other)
}

// takeOut moves files aside, and puts back the base's version of those that have one.
func (c Checkout) takeOut(ctx context.Context, tree Tree, aside string, seen, ignored []string) error {
	for _, name := range slices.Concat(seen, ignored) {
		if c.work().Obstacle(name) == "" && readable(c.work().Path(name)) {
			if err := errors.Join(carry(c.work(), change.Folder(aside), name), os.Remove(c.work().Path(name))); err != nil {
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
	var resets []string
	for _, e := range entries {
		name := e.name
		info, missing := os.Lstat(c.work().Path(name))
		switch {
		case !strings.HasPrefix(name, c.prefix()):
			reasons[name] = "outside the workspace"
		case c.protects(protected, name):
			reasons[name] = "protected"
		case e.before.mode == change.Absent && missing == nil && info.Size() > maxFileBytes:
			reasons[name] = fmt.Sprintf("over %d MiB", maxFileBytes>>20)
		default:
			continue
		}
		names, resets = append(names, name), append(resets, gitModes[e.before.mode]+" "+e.before.id+"\t"+name)
	}
	if len(resets) > 0 {
		_, err = c.writer(index).Run(ctx, git.JoinRecords(resets), "update-index", "-z", "--index-info")
	}
	return names, err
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
		if readable(c.work().Path(name)) && reasons[name] == "" {
			reasons[name] = "ignored by git"
		}
	}
	return err
}
