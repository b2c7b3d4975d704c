package checkout

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"time"

	"squadls/internal/paths"
	"squadls/squads/internal/change"
	"squadls/squads/internal/toolchain"
)

// OutdateOutput keeps a build of the work tree, which holds tree, from using output of other code.
func (c Checkout) OutdateOutput(ctx context.Context, tree Tree) error {
	added, addedErr := c.added(ctx, c.Base, tree)
	// These include the files that have been changed and changed back.
	touched, err := c.diff(ctx, c.baseIndex(), "diff-files")
	if err = errors.Join(err, addedErr); err == nil {
		err = c.renew(append(namesIn(touched), added...))
	}
	if kept := c.keptOutput(); err != nil || kept.IsEmpty || kept.Until.IsZero() {
		return err
	}
	changes, known := c.changedSinceBuild(ctx, tree)
	changes = append(changes, touched...)
	return c.removeOutput(func(all []string) (stale []string) {
		if !known || slices.ContainsFunc(namesIn(changes), configuresCMake) {
			stale = cmakeCaches(all)
		}
		if loose := outside(all, c.isTracked); !known || !c.hasObjects(ctx, changes, loose) {
			stale = append(stale, loose...)
		}
		return slices.DeleteFunc(stale, func(name string) bool { return slices.Contains(added, strings.TrimPrefix(name, c.nestPrefix())) })
	})
}

// changedSinceBuild compares a tree with the files that the kept output was made from.
func (c Checkout) changedSinceBuild(ctx context.Context, tree Tree) (changes []entry, known bool) {
	changes, err := c.diff(ctx, c.beside(outputIndex), "diff-index", "--cached", "-R", string(tree))
	return changes, err == nil && paths.Exists(c.beside(outputIndex))
}

func namesIn(entries []entry) (names []string) {
	for _, e := range entries {
		names = append(names, e.name)
	}
	return names
}

// renew makes files newer than all output, and keeps their order. One that has been moved
// into place has its old time, so a build would take it for the file that it has replaced.
func (c Checkout) renew(names []string) (err error) {
	times := map[string]time.Time{}
	for _, name := range names {
		if info, missing := os.Lstat(c.work().Path(name)); missing == nil && info.Mode().IsRegular() && c.work().Obstacle(name) == "" {
			times[name] = info.ModTime()
		}
	}
	now := time.Now()
	for i, name := range slices.SortedFunc(maps.Keys(times), func(a, b string) int { return times[a].Compare(times[b]) }) {
		err = errors.Join(err, os.Chtimes(c.work().Path(name), time.Time{}, now.Add(time.Duration(i))))
	}
	return err
}

// removeOutput removes what choose returns of the kept output of a build.
func (c Checkout) removeOutput(choose func(all []string) []string) error {
	m, err := c.mirror()
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	// The record is not saved, so the next task has them again.
	return m.Remove(choose(m.Names(buildLayer)))
}

// doubtful returns the output that a build might take for current after any change.
func (c Checkout) doubtful(all []string) []string {
	return append(cmakeCaches(all), outside(all, c.isTracked)...)
}

// cmakeCaches returns the files in which the old value of an option wins over its new default.
func cmakeCaches(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return path.Base(name) != "CMakeCache.txt" })
}

func configuresCMake(name string) bool { return strings.Contains(strings.ToLower(name), "cmake") }

// hasObjects reports whether each change is an edit to a C source that has an object of its own, and is
// included nowhere. A hand-written Makefile often misses the change of a header or a table, and never notices a deletion.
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
	if len(changes) == 0 || len(output) == 0 {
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
	return c.isCache(dir) || holds(region, dir, "CMakeCache.txt", "CMakeFiles/cmake.check_cache") || (path.Base(dir) == "build" || path.Base(dir) == ".gradle") &&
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
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return isInside(path.Dir(name)) })
}
