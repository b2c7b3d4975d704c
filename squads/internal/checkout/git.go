package checkout

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/git"
	"squadls/internal/paths"
)

// reader names the checkout's repository outright, since agents can overwrite the
// .git file. It sees borrowed objects, so it must not write any: see [Checkout.writer].
func (c Checkout) reader(index string) git.Runner {
	return git.In(c.Top).Env("GIT_DIR="+c.GitDir(), "GIT_WORK_TREE="+c.Top, "GIT_INDEX_FILE="+index)
}

// writer cannot see borrowed objects. Writing an object that git can see
// would update the time of the user's copy.
func (c Checkout) writer(index string) git.Runner {
	return c.reader(index).Env("GIT_OBJECT_DIRECTORY=" + c.objectDir())
}

// baseWriter is a writer of objects that the next task may use too.
func (c Checkout) baseWriter(index string) git.Runner {
	return c.reader(index).Env("GIT_OBJECT_DIRECTORY=" + c.baseObjects())
}

// updateIndex runs update-index on each of names.
func updateIndex(ctx context.Context, g git.Runner, names []string, flags ...string) error {
	if len(names) == 0 {
		return nil
	}
	_, err := g.Run(ctx, git.JoinRecords(names), slices.Concat([]string{"update-index"}, flags, []string{"-z", "--stdin"})...)
	return err
}

// writeTree is for a [Checkout.writer], to which borrowed blobs look missing.
func writeTree(ctx context.Context, g git.Runner) (Tree, error) {
	id, err := g.Line(ctx, "", "write-tree", "--missing-ok")
	return Tree(id), err
}

// GitFolders returns what git has to read outside the work tree: the repository, and the objects that it borrows.
func (c Checkout) GitFolders() []string {
	folders := []string{c.GitDir(), c.objectDir()}
	for i := 0; i < len(folders); i++ {
		objects := folders[i]
		if i == 0 {
			objects = filepath.Join(objects, "objects")
		}
		alternates, _ := os.ReadFile(filepath.Join(objects, "info", "alternates")) // Most have none.
		for line := range strings.Lines(string(alternates)) {
			if other := filepath.Clean(paths.From(objects, strings.TrimSpace(line))); filepath.Base(other) == "objects" && !slices.Contains(folders, other) {
				folders = append(folders, other)
			}
		}
	}
	return folders
}
