package checkout

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"squadls/internal/fault"
	"squadls/squads/internal/change"
)

// Uncommitted returns how the user's files in the workspace differ from their last commit.
func (c Checkout) Uncommitted(ctx context.Context) ([]change.File, error) {
	return c.Since(ctx, cmp.Or(c.Place.Commit, ownBranch+"^")) // Format 3 has the base as a commit, and no place.
}

// Since returns how the user's files in the workspace differ from one of their commits.
func (c Checkout) Since(ctx context.Context, commit string) ([]change.File, error) {
	g := c.reader(c.baseIndex())
	head, err := g.Line(ctx, "", "rev-parse", "--quiet", "--verify", commit+"^{tree}")
	if err != nil {
		return nil, fault.Invalid.Errorf("the project has no commit to compare your changes with; make one first")
	}
	entries, err := g.Records(ctx, "ls-tree", "-r", "-z", head)
	if err != nil {
		return nil, err
	}
	// The commit holds a submodule as one entry, and the base holds its files.
	var submodules []string
	for _, entry := range entries {
		if _, name, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, "160000") {
			submodules = append(submodules, name+"/")
		}
	}
	files, excess, err := c.changes(ctx, Tree(head), c.Base, func(name string) bool {
		return strings.HasPrefix(name, c.prefix()) && !slices.ContainsFunc(submodules, func(dir string) bool { return strings.HasPrefix(name+"/", dir) })
	})
	// The base has the working bytes, which git may have given CRLF or fetched from LFS.
	for i, f := range files {
		if f.After.HasLines() && !bytes.Contains(f.Before.Data, []byte("\r\n")) {
			files[i].After.Data = bytes.ReplaceAll(f.After.Data, []byte("\r\n"), []byte("\n"))
		}
	}
	return slices.DeleteFunc(files, func(f change.File) bool {
		return f.Before.Equal(f.After) || bytes.HasPrefix(f.Before.Data, []byte("version https://git-lfs."))
	}), cmp.Or(err, excess.Err())
}
