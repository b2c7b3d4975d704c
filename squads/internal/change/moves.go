package change

import (
	"context"
	"hash/maphash"
	"strings"
)

// findMoves returns the path that each added file comes from, if a deleted one
// has the same content or over half of it.
func findMoves(ctx context.Context, blobs Blobs, files []Stored) (map[string]string, error) {
	sources := map[string]string{}
	deleted := map[string][]Stored{} // by sum
	for _, f := range files {
		if f.deletes() && f.Before.Sum != "" {
			deleted[f.Before.Sum] = append(deleted[f.Before.Sum], f)
		}
	}
	var added []Stored
	paired := map[string]bool{}
	for _, f := range files {
		switch same := deleted[f.After.Sum]; {
		case !f.adds():
		case len(same) == 0:
			added = append(added, f)
		default:
			sources[f.Path()] = same[0].Path()
			deleted[f.After.Sum], paired[same[0].Name] = same[1:], true
		}
	}
	index := lineIndex{owners: map[uint64][]string{}, sizes: map[string]int{}}
	for _, f := range files {
		if len(added) > 0 && f.deletes() && !paired[f.Name] {
			loaded, err := f.Load(ctx, blobs)
			if err != nil {
				return nil, err
			}
			index.add(f.Path(), loaded.Before)
		}
	}
	for i := 0; i < len(added) && len(index.sizes) > 0; i++ {
		f, err := added[i].Load(ctx, blobs)
		if err != nil {
			return nil, err
		}
		if from := index.mostLike(f.After); from != "" {
			sources[f.Path] = from
		}
	}
	return sources, nil
}

// A lineIndex finds files by their lines, without holding their text.
type lineIndex struct {
	owners map[uint64][]string
	sizes  map[string]int
}

// maxOwners keeps the search linear where many files have a line in common.
const maxOwners = 16

func (x lineIndex) add(name string, v Version) {
	var lengths map[uint64]int
	lengths, x.sizes[name] = distinctLines(v)
	for line := range lengths {
		if len(x.owners[line]) < maxOwners {
			x.owners[line] = append(x.owners[line], name)
		}
	}
}

// mostLike returns the file that shares most with v, if that is over half of each.
func (x lineIndex) mostLike(v Version) (best string) {
	lengths, size := distinctLines(v)
	shared := map[string]int{}
	for line, length := range lengths {
		for _, name := range x.owners[line] {
			shared[name] += length
		}
	}
	for name, n := range shared {
		if 2*n > max(size, x.sizes[name]) && (n > shared[best] || n == shared[best] && name < best) {
			best = name
		}
	}
	return best
}

var lineSeed = maphash.MakeSeed()

// distinctLines returns the length of each different line by its hash, and their sum.
func distinctLines(v Version) (lengths map[uint64]int, size int) {
	lengths = map[uint64]int{}
	for _, line := range v.lines() {
		line = strings.TrimSpace(line)
		if hash := maphash.String(lineSeed, line); lengths[hash] == 0 {
			lengths[hash], size = len(line), size+len(line)
		}
	}
	return lengths, size
}
