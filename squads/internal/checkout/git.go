package checkout

import (
	"context"
	"slices"

	"squadls/internal/git"
)

// reader names the checkout's repository outright, since agents can overwrite the
// .git file. It sees borrowed objects, so it must not write any: see [Checkout.writer].
func (c Checkout) reader(index string) git.Runner {
	return git.In(c.Top).Env("GIT_DIR="+c.gitDir(), "GIT_WORK_TREE="+c.Top, "GIT_INDEX_FILE="+index)
}

// writer cannot see borrowed objects. Writing an object that git can see
// would update the time of the user's copy.
func (c Checkout) writer(index string) git.Runner {
	return c.reader(index).Env("GIT_OBJECT_DIRECTORY=" + c.objectDir())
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
