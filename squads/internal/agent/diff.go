package agent

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// A ChangedFile is one file of a diff.
type ChangedFile struct {
	Path, Status   string
	Added, Removed int
	Binary         bool
	Patch          string
	// Content tells what kind of file it is. It is the earlier version if there
	// is one, so that no change can hide itself by claiming to be generated.
	Content []byte

	kind    fileKind
	inCrowd bool // of files that changed alike in one folder, as a script would change them
	begun   bool // the start of its patch is shown
}

// A Diff holds changed files, with those first that most need reading.
type Diff []ChangedFile

// NewDiff puts files in order.
func NewDiff(files []ChangedFile) Diff {
	const crowdSize = 20
	crowd := func(f ChangedFile) string { return f.Status + " " + path.Dir(f.Path) }
	counts := map[string]int{}
	for _, f := range files {
		counts[crowd(f)]++
	}
	d := Diff(slices.Clone(files))
	for i, f := range d {
		d[i].kind, d[i].inCrowd, d[i].Content = kindOf(f), counts[crowd(f)] > crowdSize, nil
	}
	slices.SortFunc(d, func(a, b ChangedFile) int { return cmp.Or(a.rank()-b.rank(), strings.Compare(a.Path, b.Path)) })
	return d
}

func (f ChangedFile) rank() int {
	if f.inCrowd {
		return 2*int(f.kind) + 1
	}
	return 2 * int(f.kind)
}

func (d Diff) size() (bytes int) {
	for _, f := range d {
		bytes += len(f.Patch)
	}
	return bytes
}

// maxBulkBytes is the most that all lockfiles, generated files and the like may take of a review.
// Each of the reviewer's turns pays for them, however large its window.
const maxBulkBytes = 16 << 10

// fit returns as much of the patch as room allows, and the files that it does not hold whole. Within
// a rank, small files come first; then the start of one that is too large, if a person wrote it.
func (d Diff) fit(room int) (patch string, rest Diff) {
	shown := map[string]string{}
	for left := d; len(left) > 0; {
		n := 1
		for n < len(left) && left[n].rank() == left[0].rank() {
			n++
		}
		if left[0].kind.isBulk() {
			room = min(room, maxBulkBytes)
		}
		for _, f := range slices.SortedStableFunc(slices.Values(left[:n]), func(a, b ChangedFile) int { return len(a.Patch) - len(b.Patch) }) {
			if len(f.Patch) > room {
				if !f.kind.isBulk() {
					shown[f.Path] = patchStart(f.Patch, room*3/4) // The next ranks get a little.
					room -= len(shown[f.Path])
				}
				break
			}
			shown[f.Path], room = f.Patch, room-len(f.Patch)
		}
		left = left[n:]
	}
	var text strings.Builder
	for _, f := range d {
		if text.WriteString(shown[f.Path]); len(shown[f.Path]) < len(f.Patch) {
			f.begun = shown[f.Path] != ""
			rest = append(rest, f)
		}
	}
	return text.String(), rest
}

// patchStart cuts a patch that is longer than room: after a hunk or, if the first is too long, after a line.
func patchStart(patch string, room int) string {
	const worthShowing = 500
	if room < worthShowing {
		return ""
	}
	start := patch[:room]
	if first, last := strings.Index(start, "\n@@ "), strings.LastIndex(start, "\n@@ "); last > first {
		return start[:last+1]
	}
	return start[:strings.LastIndexByte(start, '\n')+1]
}
