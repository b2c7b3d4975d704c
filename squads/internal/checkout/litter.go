package checkout

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"squadls/squads/tasks"
)

// litter is what tools have left where git does not ignore it. It is treated as if git did.
// The keys are files, and whole folders with a final slash.
type litter map[string]heap

// A heap is one entry of litter.
type heap struct {
	reason string
	files  []string
}

// sift takes the litter out of some new files that nobody has claimed.
func (c Checkout) sift(ctx context.Context, names []string) (work []string, l litter, err error) {
	work, l = c.suspect(names, nil)
	if len(l) == 0 {
		return work, l, nil
	}
	// Only now is it worth listing the base, which shows what this project keeps.
	known, err := c.reader(c.baseIndex()).Records(ctx, "ls-files", "-z")
	if err != nil {
		return nil, nil, err
	}
	base := map[string][]string{}
	for _, name := range known {
		dir := path.Dir(name)
		base[dir] = append(base[dir], name)
		for dir = path.Dir(dir); base[dir] == nil; dir = path.Dir(dir) {
			base[dir] = []string{}
		}
	}
	work, l = c.suspect(names, base)
	moved, err := c.movedLitter(ctx, l)
	for _, name := range moved {
		delete(l, name)
	}
	return append(work, moved...), l, err
}

// suspect divides new files by their looks. base holds each folder of the base, with the files directly in it.
func (c Checkout) suspect(names []string, base map[string][]string) (work []string, l litter) {
	l = litter{}
	judge := judge{Checkout: c, base: base, places: map[string]place{".": {}}, customs: map[string]bool{}}
	for _, name := range names {
		if entry, reason := judge.file(name); reason == "" {
			work = append(work, name)
		} else {
			l[entry] = heap{reason, append(l[entry].files, name)}
		}
	}
	return work, l
}

// A judge looks at each folder once, so that a store's thousands of files cost no call to the system.
type judge struct {
	Checkout
	base    map[string][]string
	places  map[string]place
	customs map[string]bool // by folder and extension: the base has such files there
}

// A place is what a folder's name and its parents say of the files in it.
type place struct {
	deliberate  bool
	top, reason string // of the litter that it is a part of
}

func (j judge) file(name string) (entry, reason string) {
	p := j.place(path.Dir(name))
	if p.deliberate || p.reason != "" {
		return p.top, p.reason
	}
	if reason = j.fileLitter(name); reason != "" && j.isCustomary(name) {
		return "", ""
	}
	return name, reason
}

func (j judge) place(dir string) place {
	p, seen := j.places[dir]
	if seen {
		return p
	}
	if p = j.place(path.Dir(dir)); p == (place{}) {
		// The workspace may itself lie in such a folder.
		p.deliberate = endsInAny(dir, deliberateFolders) && !strings.HasPrefix(j.prefix(), dir+"/")
		if !p.deliberate && j.base[dir] == nil {
			if p.reason = j.folderLitter(dir); p.reason != "" {
				p.top = dir + "/"
			}
		}
	}
	j.places[dir] = p
	return p
}

// isCustomary reports whether the base has a file of the same sort beside this one.
func (j judge) isCustomary(name string) bool {
	dir, extension := path.Dir(name), path.Ext(name)
	key := dir + "/*" + extension
	if _, seen := j.customs[key]; !seen {
		j.customs[key] = slices.ContainsFunc(j.base[dir], func(other string) bool { return path.Ext(other) == extension && j.fileLitter(other) != "" })
	}
	return j.customs[key]
}

// movedLitter returns the single files that are deleted ones in a new place.
func (c Checkout) movedLitter(ctx context.Context, l litter) (moved []string, err error) {
	files := slices.DeleteFunc(slices.Sorted(maps.Keys(l)), func(name string) bool { return strings.HasSuffix(name, "/") })
	if len(files) == 0 {
		return nil, nil
	}
	deleted, err := c.diff(ctx, c.baseIndex(), "diff-files", "--diff-filter=D")
	if err != nil {
		return nil, err
	}
	moves, err := c.moves(ctx, deleted, files)
	for _, m := range moves {
		moved = append(moved, m.to)
	}
	return moved, err
}

// nameLitter gives the reason for each heap that agents have had a hand in. It returns the files to keep aside,
// and those to take out, so that no check passes thanks to one. Folders stay, to keep the next build quick.
func (c Checkout) nameLitter(l litter, reasons map[string]string) (keep, takeOut []string, err error) {
	earlier, err := c.listed(provided, built)
	if err != nil {
		return nil, nil, err
	}
	lastCommand := c.lastCommand()
	for entry, h := range l {
		written := slices.DeleteFunc(h.files, func(name string) bool {
			return (earlier[entry] || earlier[name]) && !c.modified(name).After(lastCommand)
		})
		if len(written) == 0 {
			continue
		}
		if reasons[entry] = h.reason; h.reason != tasks.Cache {
			keep = append(keep, written...)
		}
		if !earlier[entry] && !strings.HasSuffix(entry, "/") {
			takeOut = append(takeOut, entry)
		}
	}
	return keep, takeOut, nil
}
