package checkout

import (
	"context"
	"strings"

	"squadls/squads/internal/change"
)

// noteFolders records which folders of the base the added and deleted files lie in.
func (c Checkout) noteFolders(ctx context.Context, files []change.File) error {
	names, err := c.reader(c.baseIndex()).Records(ctx, "ls-files", "-z")
	var before []string
	prefix := c.prefix()
	for _, name := range names {
		if name, inside := strings.CutPrefix(name, prefix); inside {
			before = append(before, name)
		}
	}
	change.NoteFolders(files, before)
	return err
}
