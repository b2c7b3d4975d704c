package checkout

import (
	"context"
	"errors"
	"io/fs"
	"os/exec"
	"path"
	"slices"
	"strings"

	"squadls/squads/internal/change"
	"squadls/squads/internal/mirror"
	"squadls/squads/internal/toolchain"
)

// OutdateOutput keeps a build of the work tree, which holds tree, from using output of other code.
func (c Checkout) OutdateOutput(ctx context.Context, tree Tree) error {
	added, addedErr := c.added(ctx, c.Base, tree)
	touched, err := c.reader(c.baseIndex()).Records(ctx, "diff-files", "-z", "--name-only")
	err = errors.Join(err, addedErr)
	for _, name := range append(touched, added...) {
		if c.work().Obstacle(name) == "" {
			err = errors.Join(err, mirror.Touch(c.work().Path(name)))
		}
	}
	kept := c.keptOutput()
	if err != nil || kept.IsEmpty || c.IsBare && kept.Until.IsZero() {
		return err
	}
	changes, unknown := c.diff(ctx, c.baseIndex(), "diff-tree", string(kept.Tree), string(tree))
	return c.removeLooseOutput(func(loose []string) []string {
		if unknown == nil && c.hasObjects(ctx, changes, loose) {
			return nil
		}
		return slices.DeleteFunc(loose, func(name string) bool { return slices.Contains(added, strings.TrimPrefix(name, c.nestPrefix())) })
	})
}

// removeLooseOutput removes what choose returns of the kept output that no build system keeps track of. A hand-written
// Makefile often misses the change of a header or a table, and never notices a deletion.
func (c Checkout) removeLooseOutput(choose func(loose []string) []string) error {
	m, err := c.mirror()
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	// The record is not saved, so the next task has them again.
	return m.Remove(choose(outside(m.Names(buildLayer), c.isTracked)))
}

// hasObjects reports whether each change is an edit to a C source that has an object of its own, and is
// included nowhere. No Makefile misses that.
func (c Checkout) hasObjects(ctx context.Context, changes []entry, output []string) bool {
	objects, search := map[string]bool{}, []string{"grep", "--quiet", "--fixed-strings"}
	for _, name := range output {
		objects[stem(name)] = objects[stem(name)] || path.Ext(name) == ".o"
	}
	for _, e := range changes {
		if e.after.mode == change.Absent || !slices.Contains(toolchain.CSources, path.Ext(e.name)) || !objects[stem(e.name)] {
			return false
		}
		search = append(search, "-e", path.Base(e.name)+`"`, "-e", path.Base(e.name)+">")
	}
	if len(changes) == 0 {
		return true
	}
	_, notFound := c.reader(c.baseIndex()).Run(ctx, "", search...)
	exit, ran := errors.AsType[*exec.ExitError](notFound)
	return ran && exit.ExitCode() == 1
}

// isCache reports whether a folder of the region says that it is one, as Cargo's does.
func (c Checkout) isCache(dir string) bool {
	return holds(change.Folder(c.Region()), dir, "CACHEDIR.TAG")
}

// isTracked reports whether a folder of the region is Cargo's, CMake's or Gradle's.
func (c Checkout) isTracked(dir string) bool {
	region := change.Folder(c.Region())
	return c.isCache(dir) || holds(region, dir, "CMakeCache.txt") || (path.Base(dir) == "build" || path.Base(dir) == ".gradle") &&
		holds(region, path.Dir(dir), "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
}

// outside returns the files that lie in no folder of some kind.
func outside(names []string, isOfKind func(dir string) bool) []string {
	known := map[string]bool{".": false}
	var isInside func(dir string) bool
	isInside = func(dir string) bool {
		if _, seen := known[dir]; !seen {
			known[dir] = isInside(path.Dir(dir)) || isOfKind(dir)
		}
		return known[dir]
	}
	return slices.DeleteFunc(names, func(name string) bool { return isInside(path.Dir(name)) })
}
