package checkout

import (
	"bytes"
	"context"
	"fmt"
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
)

var modes = map[string]change.Mode{"100644": change.Regular, "100755": change.Executable, "120000": change.Symlink}

// A blob is a version whose content is still in git.
type blob struct {
	id, path string
	size     int
	into     *change.Version
}

// Changes returns the files that differ between the base and a trimmed tree, sorted by path.
func (c Checkout) Changes(ctx context.Context, to Tree) ([]change.File, error) {
	return c.changes(ctx, c.Base, to, func(string) bool { return true })
}

func (c Checkout) changes(ctx context.Context, from, to Tree, wanted func(name string) bool) ([]change.File, error) {
	g := c.git(c.baseIndex())
	records, err := g.records(ctx, "diff-tree", "-r", "-z", "--no-renames", string(from), string(to))
	if err != nil {
		return nil, err
	}
	files := make([]change.File, 0, len(records)/2) // It must not move: blobs point into it.
	var blobs []blob
	for record := range slices.Chunk(records, 2) {
		if !wanted(record[1]) {
			continue
		}
		path := strings.TrimPrefix(record[1], c.prefix())
		if len(files) == maxChangedFiles {
			return nil, errChangeTooLarge("with %s it has over %d files", path, maxChangedFiles)
		}
		files = append(files, change.File{Path: path})
		f := &files[len(files)-1]
		fields := strings.Fields(record[0][1:]) // two modes, then two ids
		for i, v := range []*change.Version{&f.Before, &f.After} {
			if v.Mode = modes[fields[i]]; v.Mode != change.Absent {
				blobs = append(blobs, blob{id: fields[2+i], path: path, into: v})
			}
		}
	}
	if len(blobs) == 0 {
		return nil, nil
	}
	if err := g.load(ctx, blobs); err != nil {
		return nil, err
	}
	slices.SortFunc(files, func(a, b change.File) int { return strings.Compare(a.Path, b.Path) })
	return files, nil
}

// load reads blobs into their versions, once their sizes are known to be within the limits.
func (g git) load(ctx context.Context, blobs []blob) error {
	var ids strings.Builder
	for _, b := range blobs {
		ids.WriteString(b.id + "\n")
	}
	sizes, err := g.line(ctx, ids.String(), "cat-file", "--batch-check=%(objectsize)")
	if err != nil {
		return err
	}
	total := 0
	for i, size := range strings.Split(sizes, "\n") {
		b := &blobs[i]
		if b.size, err = strconv.Atoi(size); err != nil {
			return fmt.Errorf("git no longer has the version of %s that the task began with; revise the task to start from the present one", b.path)
		}
		if b.size > maxFileBytes {
			return errChangeTooLarge("%s is over %d MiB", b.path, maxFileBytes>>20)
		}
		if total += b.size; total > maxChangeBytes {
			return errChangeTooLarge("with %s it is over %d MiB", b.path, maxChangeBytes>>20)
		}
	}
	out, err := g.run(ctx, ids.String(), "cat-file", "--batch")
	if err != nil {
		return err
	}
	for _, b := range blobs {
		_, out, _ = bytes.Cut(out, []byte("\n"))
		if len(out) <= b.size {
			return fmt.Errorf("git returned only a part of %s", b.path)
		}
		b.into.Data, out = out[:b.size:b.size], out[b.size+1:]
	}
	return nil
}

func errChangeTooLarge(format string, args ...any) error {
	return fault.TooLarge.Errorf("the change is too large: %s; delete or ignore generated files", fmt.Sprintf(format, args...))
}
