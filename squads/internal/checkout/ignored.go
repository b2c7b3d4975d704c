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

// ignored lists ignored files, and wholly ignored folders with a final slash.
func (c Checkout) ignored(ctx context.Context) ([]string, error) {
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

// strays are the ignored files that have appeared since the setup, and that are in no snapshot.
type strays struct {
	output []string // what a tool made; a folder ends in a slash
	other  []string
}

// adoptStrays puts the ignored files that agents have moved or made through the
// shell into every later snapshot, if they are source. It returns the rest.
func (c Checkout) adoptStrays(ctx context.Context, listing []string) (s strays, err error) {
	known := map[string]bool{}
	for _, l := range []list{provided, built, disowned, adopted, found, edited} {
		names, listErr := c.listed(l)
		maps.Copy(known, names)
		err = errors.Join(err, listErr)
	}
	if _, unsettled := os.Stat(c.beside(string(provided))); err != nil || unsettled != nil {
		return s, err // Before the setup has ended, no agent has worked.
	}
	expanded := c.expand(listing, false)
	if len(expanded) == 0 {
		return s, nil
	}
	moved, err := c.movedInto(ctx, listing, expanded, known)
	for _, name := range moved {
		known[name] = true
	}
	names := slices.DeleteFunc(expanded, func(name string) bool { return known[name] })
	if err = errors.Join(err, c.addTo(adopted, moved...)); err != nil || len(names) == 0 {
		return s, err
	}

	base, err := c.baseIDs(ctx)
	stems := map[string]bool{}
	for name := range base {
		stems[stem(name)] = true
	}
	origins, withSource := map[string]origin{}, map[string]bool{}
	for _, name := range moved {
		withSource[path.Dir(name)] = true
	}
	for _, name := range names {
		// The user's own ignored file is not in the base, so there is nothing to merge it against.
		if origins[name] = tool; !strings.HasSuffix(name, "/") && !c.userHas(name) {
			origins[name] = c.originOf(name, stems)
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

// movedInto returns the ignored files that are deleted ones in a new place: those
// with the same content and, outside folders of build output, those with the same name.
func (c Checkout) movedInto(ctx context.Context, listing, outsideOutput []string, known map[string]bool) (moved []string, err error) {
	g := c.reader(c.baseIndex())
	entries, err := c.diff(ctx, c.baseIndex(), "diff-files", "--diff-filter=D")
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	if err := c.findSizes(ctx, entries); err != nil {
		return nil, err
	}
	ids, sizes, baseNames := map[string]bool{}, map[int64]bool{}, map[string]bool{}
	for _, e := range entries {
		ids[e.before.id], sizes[int64(e.before.size)], baseNames[path.Base(e.name)] = true, true, true
	}
	for _, name := range c.expand(listing, true) {
		info, missing := os.Lstat(c.work().Path(name))
		if missing != nil || known[name] || c.userHas(name) {
			continue
		}
		_, outside := slices.BinarySearch(outsideOutput, name)
		same := outside && baseNames[path.Base(name)]
		if !same && info.Mode().IsRegular() && info.Size() > 0 && sizes[info.Size()] {
			id, err := g.Line(ctx, "", "hash-object", "--no-filters", "--", name)
			if same = ids[id]; err != nil {
				return nil, err
			}
		}
		if same {
			moved = append(moved, name)
		}
	}
	return moved, nil
}

func (c Checkout) userHas(name string) bool {
	_, err := os.Lstat(change.Folder(c.Project).Path(name))
	return err == nil
}
