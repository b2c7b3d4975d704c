package checkout

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/paths"
	"squadls/squads/internal/change"
)

// ignored lists the litter, and what git ignores. A whole folder ends in a slash.
func (c Checkout) ignored(ctx context.Context) ([]string, error) {
	names, err := c.ignoredByGit(ctx)
	if err != nil {
		return nil, err
	}
	err = c.withIndex(func(index string) error {
		_, l, err := c.listWork(ctx, index)
		names = slices.AppendSeq(names, maps.Keys(l))
		return err
	})
	slices.Sort(names)
	return names, err
}

// ignoredByGit lists ignored files, and wholly ignored folders with a final slash.
func (c Checkout) ignoredByGit(ctx context.Context) ([]string, error) {
	return c.reader(c.baseIndex()).Records(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
}

// maxHandmade is more files than an agent puts into one ignored folder, other than with a tool.
const maxHandmade = 500

// expand replaces the folders of a listing by their files, and drops junk. Folders
// of build output stay whole, unless all is set.
func (c Checkout) expand(listing []string, all bool) []string {
	names := map[string]bool{}
	for _, top := range listing {
		var inside []string
		_ = filepath.WalkDir(c.work().Path(top), func(file string, entry fs.DirEntry, err error) error {
			switch name, _ := paths.Within(c.Top, file); {
			case err != nil: // What cannot be read cannot be delivered.
			case isJunk(name) || change.CheckPath(name) != nil || isCargoOutput(c.work(), name+"/"):
				if entry.IsDir() {
					return fs.SkipDir
				}
			case !entry.IsDir():
				inside = append(inside, name)
			case !all && c.isOutputFolder(name):
				inside = append(inside, name+"/")
				return fs.SkipDir
			}
			if !all && len(inside) > maxHandmade {
				inside = []string{top}
				return fs.SkipAll
			}
			return nil
		})
		for _, name := range inside {
			names[name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// strays are the ignored files that are in no snapshot. A folder ends in a slash.
type strays struct {
	output, other []string // new ones: what a tool seems to have made, and the rest
	earlier       []string // left by the setup or the check
}

// adoptStrays puts the ignored files that agents have moved or made through the
// shell into every later snapshot, if they are source. It returns the rest.
func (c Checkout) adoptStrays(ctx context.Context, listing []string) (s strays, err error) {
	earlier, earlierErr := c.listed(provided, built)
	known, knownErr := c.listed(disowned, adopted, found, edited)
	err = errors.Join(earlierErr, knownErr)
	if _, unsettled := os.Stat(c.beside(string(provided))); err != nil || unsettled != nil {
		return s, err // Before the setup has ended, no agent has worked.
	}
	expanded := c.expand(listing, false)
	if len(expanded) == 0 {
		return s, nil
	}
	s.earlier = slices.DeleteFunc(slices.Clone(expanded), func(name string) bool { return !earlier[name] || known[name] })
	maps.Copy(known, earlier)
	moved, err := c.movedInto(ctx, listing, expanded, known)
	for _, name := range moved {
		known[name] = true
	}
	names := slices.DeleteFunc(expanded, func(name string) bool { return known[name] })
	if err = errors.Join(err, c.addTo(adopted, moved...)); err != nil || len(names) == 0 {
		return s, err
	}

	ids, err := c.baseIDs(ctx)
	base := layoutOf(maps.Keys(ids))
	origins, withSource := map[string]origin{}, map[string]bool{}
	for _, name := range moved {
		withSource[path.Dir(name)] = true
	}
	for _, name := range names {
		// The user's own ignored file is not in the base, so there is nothing to merge it against.
		if origins[name] = tool; !strings.HasSuffix(name, "/") && !c.userHas(name) {
			origins[name] = c.originOf(name, base)
		}
		withSource[path.Dir(name)] = withSource[path.Dir(name)] || origins[name] == person
	}
	var source []string
	for _, name := range names {
		_, byName := slices.BinarySearch(listing, name)
		switch {
		case origins[name] == person, origins[name] == unknown && !byName && withSource[path.Dir(name)]:
			source = append(source, name)
		case origins[name] == tool:
			s.output = append(s.output, name)
		default:
			s.other = append(s.other, name)
		}
	}
	return s, errors.Join(err, c.addTo(found, source...))
}

// movedInto returns the ignored files that are deleted ones in a new place. A folder of build output
// holds many that resemble a source, so there a name is not enough, nor a likeness that the check left.
func (c Checkout) movedInto(ctx context.Context, listing, outsideOutput []string, known map[string]bool) (moved []string, err error) {
	deleted, err := c.diff(ctx, c.baseIndex(), "diff-files", "--diff-filter=D")
	if err != nil || len(deleted) == 0 {
		return nil, err
	}
	visible, visibleErr := c.reader(c.baseIndex()).Records(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	claimed, err := c.listed(adopted, found)
	if err := errors.Join(visibleErr, err); err != nil {
		return nil, err
	}
	ignored := c.expand(listing, true)
	moves, err := c.moves(ctx, deleted, slices.Concat(visible, slices.Sorted(maps.Keys(claimed)),
		slices.DeleteFunc(slices.Concat(outsideOutput, ignored), func(name string) bool { return known[name] || strings.HasSuffix(name, "/") || c.userHas(name) })))
	since := c.lastCommand()
	for _, m := range moves {
		_, isIgnored := slices.BinarySearch(ignored, m.to)
		_, outside := slices.BinarySearch(outsideOutput, m.to)
		if isIgnored && !known[m.to] && (outside || m.likeness == identical || m.likeness == similar && c.modified(m.to).After(since)) {
			moved = append(moved, m.to)
		}
	}
	return moved, err
}

func (c Checkout) userHas(name string) bool {
	_, err := os.Lstat(change.Folder(c.Project).Path(name))
	return err == nil
}
