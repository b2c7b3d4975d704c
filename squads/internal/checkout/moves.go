package checkout

import (
	"context"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"squadls/squads/internal/change"
)

// Git's own search for renames sees no ignored file, and fails if a borrowed blob has been pruned.

// A move is a deleted file, and the file that it seems to have become.
type move struct {
	from, to string
	likeness likeness
}

type likeness int

const (
	sameName likeness = iota + 1
	similar
	identical
)

// maxComparedBytes is the largest file whose lines are compared. Two larger ones are identical if their sizes are.
const maxComparedBytes = 1 << 20

// moves finds for each deleted file the candidate that is most like it, if any. Of equals, it takes the first.
func (c Checkout) moves(ctx context.Context, deleted []entry, candidates []string) ([]move, error) {
	if len(deleted) == 0 || len(candidates) == 0 {
		return nil, nil
	}
	gone, err := c.indexDeleted(ctx, deleted)
	if err != nil {
		return nil, err
	}
	best := map[string]move{}
	for _, to := range candidates {
		for from, likeness := range gone.like(c.work(), to) {
			if likeness > best[from].likeness {
				best[from] = move{from, to, likeness}
			}
		}
	}
	return slices.Collect(maps.Values(best)), nil
}

// A deletedIndex holds the names of deleted files, by what another file can share with them.
type deletedIndex struct {
	byBase, bySum, byLine map[string][]string
	bySize                map[int64][]string
	extensions            map[string]bool
	lineCounts            map[string]int
}

func (c Checkout) indexDeleted(ctx context.Context, deleted []entry) (deletedIndex, error) {
	x := deletedIndex{
		byBase: map[string][]string{}, bySum: map[string][]string{}, byLine: map[string][]string{},
		bySize: map[int64][]string{}, extensions: map[string]bool{}, lineCounts: map[string]int{},
	}
	if err := c.findSizes(ctx, deleted); err != nil {
		return x, err
	}
	for _, e := range deleted {
		base, size := path.Base(e.name), int64(e.before.size)
		x.byBase[base], x.bySize[size], x.extensions[path.Ext(base)] = append(x.byBase[base], e.name), append(x.bySize[size], e.name), true
	}
	small, _ := c.limit(slices.DeleteFunc(slices.Clone(deleted), func(e entry) bool { return e.before.size <= 0 || e.before.size > maxComparedBytes }))
	files, err := c.load(ctx, small)
	for i, f := range files {
		name, sum := small[i].name, f.Before.Sum()
		x.bySum[sum] = append(x.bySum[sum], name)
		for line := range distinctLines(f.Before) {
			x.byLine[line] = append(x.byLine[line], name)
			x.lineCounts[name]++
		}
	}
	return x, err
}

// like returns the deleted files that have something in common with a file.
func (x deletedIndex) like(folder change.Folder, name string) map[string]likeness {
	info, err := os.Lstat(folder.Path(name))
	if err != nil {
		return nil
	}
	found := map[string]likeness{}
	set := func(l likeness, names ...string) {
		for _, from := range names {
			found[from] = l
		}
	}
	set(sameName, x.byBase[path.Base(name)]...)
	switch {
	case info.Size() > maxComparedBytes:
		set(identical, x.bySize[info.Size()]...)
	case x.extensions[path.Ext(name)] || x.bySize[info.Size()] != nil:
		v, _ := folder.Read(name) // What cannot be read goes by its name.
		set(similar, x.similarTo(name, distinctLines(v))...)
		set(identical, x.bySum[v.Sum()]...)
	}
	return found
}

// similarTo returns the deleted files of the same kind that have half of their lines in a file.
// Under another name those must be half of that file too, which rules out a bundle.
func (x deletedIndex) similarTo(name string, lines map[string]bool) (names []string) {
	shared := map[string]int{}
	for line := range lines {
		for _, from := range x.byLine[line] {
			shared[from]++
		}
	}
	for from, n := range shared {
		if path.Ext(from) == path.Ext(name) && 2*n >= x.lineCounts[from] && (path.Base(from) == path.Base(name) || 2*n >= len(lines)) {
			names = append(names, from)
		}
	}
	return names
}

func distinctLines(v change.Version) map[string]bool {
	if !v.HasLines() {
		return nil
	}
	lines := map[string]bool{}
	for line := range strings.Lines(string(v.Data)) {
		lines[strings.TrimSpace(line)] = true
	}
	delete(lines, "")
	return lines
}
