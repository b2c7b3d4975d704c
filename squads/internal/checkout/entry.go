package checkout

import (
	"context"
	"slices"
	"strings"

	"squadls/squads/internal/change"
)

// An entry is a changed file whose contents are still in git.
type entry struct {
	name          string // in the work tree
	before, after blob
}

type blob struct {
	mode change.Mode
	id   string
	size int // negative if git no longer has it
}

func (e entry) size() int { return max(0, e.before.size) + max(0, e.after.size) }

func (b *blob) exists() bool { return b.mode != change.Absent && b.size >= 0 }

// gitModes holds git's name for each mode. Any other, such as a submodule's, counts as absent.
var gitModes = []string{change.Absent: "000000", change.Regular: "100644", change.Executable: "100755", change.Symlink: "120000"}

// diff runs one of git's diff-tree, diff-index and diff-files. The entries have no sizes yet.
func (c Checkout) diff(ctx context.Context, index, command string, args ...string) ([]entry, error) {
	records, err := c.reader(index).Records(ctx, append([]string{command, "-r", "-z", "--no-renames"}, args...)...)
	if err != nil {
		return nil, err
	}
	var entries []entry
	for record := range slices.Chunk(records, 2) {
		fields := strings.Fields(record[0][1:]) // two modes, two ids and a status
		side := func(i int) blob {
			return blob{mode: change.Mode(max(0, slices.Index(gitModes, fields[i]))), id: fields[i+2]}
		}
		entries = append(entries, entry{record[1], side(0), side(1)})
	}
	return entries, nil
}
