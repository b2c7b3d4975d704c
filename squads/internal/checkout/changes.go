package checkout

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"squadls/internal/fault"
	"squadls/squads/internal/change"
)

// Past these limits a change holds build output, and nobody could review it.
const (
	maxChangedFiles = 10_000
	maxFileBytes    = 32 << 20
	maxChangeBytes  = 256 << 20 // both versions of all files

	maxPartialFileBytes = 1 << 20
)

// An Excess is the part of a change that is past the limits.
type Excess struct {
	entries []entry
	reason  string
}

// Err returns nil if all of the change is within the limits.
func (x Excess) Err() error {
	if len(x.entries) == 0 {
		return nil
	}
	return fault.TooLarge.Errorf("the change is too large: %s; delete or ignore generated files", x.reason)
}

// Changes returns the files that differ between the base and a trimmed tree, sorted
// by path. If they are past the limits, those that are least like bulk come first.
func (c Checkout) Changes(ctx context.Context, to Tree) ([]change.File, Excess, error) {
	files, excess, err := c.changes(ctx, c.Base, to, func(string) bool { return true })
	if err == nil && slices.ContainsFunc(files, func(f change.File) bool { return f.Status() != "modified" }) {
		err = c.noteFolders(ctx, files)
	}
	return files, excess, err
}

func (c Checkout) changes(ctx context.Context, from, to Tree, wanted func(name string) bool) ([]change.File, Excess, error) {
	entries, err := c.diff(ctx, c.baseIndex(), "diff-tree", string(from), string(to))
	if err != nil {
		return nil, Excess{}, err
	}
	entries = slices.DeleteFunc(entries, func(e entry) bool { return !wanted(e.name) })
	if err := c.measure(ctx, entries); err != nil {
		return nil, Excess{}, err
	}
	entries, excess := c.limit(entries)
	files, err := c.load(ctx, entries)
	slices.SortFunc(files, func(a, b change.File) int { return strings.Compare(a.Path, b.Path) })
	return files, excess, err
}

// measure finds the sizes of the blobs. The user's garbage collection may have taken
// one that was borrowed; if their file is still the same, that gives it back.
func (c Checkout) measure(ctx context.Context, entries []entry) error {
	if err := c.findSizes(ctx, entries); err != nil {
		return err
	}
	lost := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return e.before.size >= 0 })
	if len(lost) == 0 {
		return nil
	}
	if _, err := os.Stat(c.Project); err != nil {
		return fault.NotFound.Errorf("the project, %s, is gone; move it back, and revise the task", c.Project)
	}
	for _, e := range lost {
		if v, err := change.Folder(c.Project).Read(e.name); err == nil && len(v.Data) <= maxFileBytes {
			if _, err := c.writer(c.baseIndex()).Run(ctx, string(v.Data), "hash-object", "-w", "--stdin"); err != nil {
				return err
			}
		}
	}
	return c.findSizes(ctx, entries)
}

func (c Checkout) findSizes(ctx context.Context, entries []entry) error {
	blobs := blobsOf(entries, func(b *blob) bool { return b.mode != change.Absent })
	if len(blobs) == 0 {
		return nil
	}
	sizes, err := c.reader(c.baseIndex()).Line(ctx, idsOf(blobs), "cat-file", "--batch-check=%(objectsize)")
	if err != nil {
		return err
	}
	for i, size := range strings.Split(sizes, "\n") {
		if blobs[i].size, err = strconv.Atoi(size); err != nil {
			blobs[i].size = -1
		}
	}
	return nil
}

// limit divides entries into those that fit and the excess. Files come in whole
// folders, and the emptier folders first, since tools generate files by the thousand.
func (c Checkout) limit(entries []entry) (fitting []entry, excess Excess) {
	crowd := map[string]int{}
	for _, e := range entries {
		crowd[path.Dir(e.name)]++
	}
	slices.SortStableFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(crowd[path.Dir(a.name)], crowd[path.Dir(b.name)]), strings.Compare(path.Dir(a.name), path.Dir(b.name)), cmp.Compare(a.size(), b.size()))
	})
	total := 0
	for _, e := range entries {
		name, dir := change.Name(strings.TrimPrefix(e.name, c.prefix())), path.Dir(e.name)
		switch {
		case max(e.before.size, e.after.size) > maxFileBytes:
			excess.reason = cmp.Or(excess.reason, fmt.Sprintf("%s is over %d MiB", name, maxFileBytes>>20))
		case len(fitting)+crowd[dir] > maxChangedFiles:
			excess.reason = cmp.Or(excess.reason, fmt.Sprintf("with %s it has over %d files", name, maxChangedFiles))
		case total+e.size() > maxChangeBytes:
			excess.reason = cmp.Or(excess.reason, fmt.Sprintf("with %s it is over %d MiB", name, maxChangeBytes>>20))
		default:
			fitting, total = append(fitting, e), total+e.size()
			crowd[dir]--
			continue
		}
		excess.entries = append(excess.entries, e)
	}
	// A change that is refused anyway should not cost the most memory that one can.
	if len(excess.entries) > 0 && total > maxFileBytes {
		isLarge := func(e entry) bool { return e.size() > maxPartialFileBytes }
		excess.entries = append(excess.entries, slices.DeleteFunc(slices.Clone(fitting), func(e entry) bool { return !isLarge(e) })...)
		fitting = slices.DeleteFunc(fitting, isLarge)
	}
	return fitting, excess
}

// load reads the entries' contents. A file whose earlier version is lost counts as
// added, which conflicts with the user's own and so overwrites nothing.
func (c Checkout) load(ctx context.Context, entries []entry) (files []change.File, err error) {
	var out []byte
	if blobs := blobsOf(entries, (*blob).exists); len(blobs) > 0 {
		if out, err = c.readBlobs(ctx, blobs); err != nil {
			return nil, err
		}
	}
	for _, e := range entries {
		var versions [2]change.Version
		for i, b := range []blob{e.before, e.after} {
			if !b.exists() {
				continue
			}
			if _, out, _ = bytes.Cut(out, []byte("\n")); len(out) <= b.size {
				return nil, fmt.Errorf("git returned only a part of %s", change.Name(e.name))
			}
			versions[i], out = change.Version{Mode: b.mode, Data: out[:b.size:b.size]}, out[b.size+1:]
		}
		f := change.File{Path: strings.TrimPrefix(e.name, c.prefix()), Before: versions[0], After: versions[1]}
		if e.before.size < 0 && f.After.Mode == change.Absent {
			f.Before = change.Version{Mode: e.before.mode, Data: []byte("(git no longer has the version that the task began with)\n")}
		}
		// Git knows nothing of a key that only its owner may read.
		if info, err := os.Lstat(c.work().Path(e.name)); err == nil && f.Status() == "added" && change.Private(info.Mode()) {
			f.After.Access.Perm = info.Mode().Perm() &^ 0o022
		}
		files = append(files, f)
	}
	return files, nil
}

// readBlobs makes room for all at once. A buffer that grew would take three times as much.
func (c Checkout) readBlobs(ctx context.Context, blobs []*blob) ([]byte, error) {
	const maxHeaderBytes = 100
	size := bytes.MinRead
	for _, b := range blobs {
		size += maxHeaderBytes + max(0, b.size)
	}
	var complaint strings.Builder
	out, cmd := bytes.NewBuffer(make([]byte, 0, size)), c.reader(c.baseIndex()).Command(ctx, "cat-file", "--batch")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(idsOf(blobs)), out, &complaint
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("git cat-file: %w: %s", cmp.Or(ctx.Err(), err), strings.TrimSpace(complaint.String()))
	}
	return out.Bytes(), nil
}

func blobsOf(entries []entry, wanted func(*blob) bool) (blobs []*blob) {
	for i := range entries {
		for _, b := range []*blob{&entries[i].before, &entries[i].after} {
			if wanted(b) {
				blobs = append(blobs, b)
			}
		}
	}
	return blobs
}

func idsOf(blobs []*blob) string {
	var ids strings.Builder
	for _, b := range blobs {
		ids.WriteString(b.id + "\n")
	}
	return ids.String()
}
