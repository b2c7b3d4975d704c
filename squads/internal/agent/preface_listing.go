package agent

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
)

// The bounds of the list of files in a preface.
const (
	maxListed      = 150
	maxListedBytes = 3000
)

// A listing is one page of paths. Those of folders end in a slash.
type listing struct {
	entries []string
	more    bool
}

// list stops with the page, so it costs no more in a huge project than in one of 2,000 files.
func (p Preface) list(ctx context.Context, folder string, recursive bool) listing {
	page, more, _ := p.call(ctx, fileArgs{Operation: "list", Path: folder, Recursive: recursive})
	return listing{strings.FieldsFunc(page, func(r rune) bool { return r == '\n' }), more}
}

// overview returns the entries that tell most: those at the top and beside the
// named files, and then the least deep. It reports whether it left any out.
func (p Preface) overview(ctx context.Context, all listing, named []namedFile) (text string, partial bool) {
	near := []string{"."}
	for _, file := range named {
		if folder := path.Dir(file.path); !slices.Contains(near, folder) {
			near = append(near, folder)
		}
	}
	entries := slices.Clone(all.entries)
	if all.more { // The page may have ended within the first folder.
		entries = nil
		for _, folder := range near {
			entries = append(entries, p.list(ctx, folder, false).entries...)
		}
	}
	entries = byRank(entries, near)

	var kept []string
	for room := maxListedBytes; len(kept) < min(len(entries), maxListed); {
		entry := entries[len(kept)]
		if room -= len(entry) + 1; room < 0 {
			break
		}
		kept = append(kept, entry)
	}
	partial = all.more || len(kept) < len(entries)
	slices.Sort(kept)
	var lines []string
	for i, entry := range kept {
		// A folder goes without saying if something in it follows.
		if i+1 == len(kept) || !strings.HasSuffix(entry, "/") || !strings.HasPrefix(kept[i+1], entry) {
			lines = append(lines, entry)
		}
	}
	return strings.Join(lines, "\n"), partial
}

// byRank sorts entries by depth, with those of the near folders first. Folders of one
// depth take turns, so that a crowded one hides no other.
func byRank(entries, near []string) []string {
	type rank struct{ depth, turn int }
	ranks, turns := map[string]rank{}, map[string]int{}
	for _, entry := range entries {
		folder := path.Dir(strings.TrimSuffix(entry, "/"))
		depth := 1 + strings.Count(folder, "/")
		if slices.Contains(near, folder) {
			depth = 0
		}
		if !strings.HasSuffix(entry, "/") {
			folder += "/." // Files do not crowd out the folders beside them either.
		}
		turns[folder]++
		ranks[entry] = rank{depth, turns[folder]}
	}
	return slices.SortedStableFunc(slices.Values(entries), func(a, b string) int {
		return cmp.Or(cmp.Compare(ranks[a].depth, ranks[b].depth), cmp.Compare(ranks[a].turn, ranks[b].turn))
	})
}
