package checkout

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/git"
	"squadls/squads/internal/mirror"
)

// maxNesting bounds how deep repositories that agents made may lie in each other.
const maxNesting = 16

// Snapshot records the work tree as it is now, without new junk, litter, disowned
// files, and ignored files that are not source.
func (c Checkout) Snapshot(ctx context.Context) (tree Tree, err error) {
	ignored, err := c.ignoredByGit(ctx)
	if err == nil {
		_, err = c.adoptStrays(ctx, ignored)
	}
	if err != nil {
		return "", err
	}
	err = c.withIndex(func(index string) error {
		if _, err := c.stage(ctx, index); err != nil {
			return err
		}
		tree, err = writeTree(ctx, c.writer(index))
		return err
	})
	return tree, err
}

// Restore makes the work tree equal tree. What snapshots leave out stays.
func (c Checkout) Restore(ctx context.Context, tree Tree) error {
	return c.withIndex(func(index string) error {
		if _, err := c.stage(ctx, index); err != nil {
			return err
		}
		_, err := c.reader(index).Run(ctx, "", "read-tree", "--reset", "-u", "--no-recurse-submodules", string(tree))
		return errors.Join(err, c.linkRepository(), os.MkdirAll(c.Dir, 0o777))
	})
}

// withIndex lends use a copy of the base's index. No lock or half-done update
// outlives it, and nothing that agents do with git affects it.
func (c Checkout) withIndex(use func(index string) error) error {
	dir, err := os.MkdirTemp(c.GitDir(), "snapshot-")
	if err != nil {
		return fmt.Errorf("the task's checkout is gone or damaged: %w", err)
	}
	defer os.RemoveAll(dir) // A leftover goes with the checkout.
	index := filepath.Join(dir, "index")
	if err := copyIndex(c.baseIndex(), index); err != nil {
		return err
	}
	return use(index)
}

// stage brings index up to date with the work tree, and returns the litter that it passed over.
func (c Checkout) stage(ctx context.Context, index string) (litter, error) {
	names, l, err := c.listWork(ctx, index)
	if err != nil {
		return nil, err
	}
	var present, gone []string
	for _, name := range names {
		if c.work().Obstacle(name) == "" && mirror.Readable(c.work().Path(name)) {
			present = append(present, name)
		} else {
			gone = append(gone, name)
		}
	}
	if err := updateIndex(ctx, c.writer(index), gone, "--force-remove"); err != nil {
		return nil, err
	}
	return l, updateIndex(ctx, c.writer(index), present, "--add", "--replace")
}

// listWork returns the new files that belong in a snapshot, and those that differ from index; and the litter.
func (c Checkout) listWork(ctx context.Context, index string) ([]string, litter, error) {
	unwanted, listErr := c.listed(disowned)
	wanted, err := c.listed(adopted)
	likely, foundErr := c.listed(found)
	if err := errors.Join(listErr, err, foundErr); err != nil {
		return nil, nil, err
	}
	for name := range likely {
		if !unwanted[name] {
			wanted[name] = true
		}
	}
	for range maxNesting {
		records, err := c.reader(index).Records(ctx, "ls-files", "-z", "-t", "--others", "--exclude-standard", "--modified")
		if err != nil {
			return nil, nil, err
		}
		names := slices.Collect(maps.Keys(wanted))
		var placeholders, unclaimed []string
		for _, record := range records {
			switch name, untracked := record[2:], record[0] == '?'; {
			case untracked && (unwanted[name] || isCargoOutput(c.work(), name)):
			case strings.HasSuffix(name, "/"):
				placeholders = append(placeholders, name+".squadls-placeholder")
			case untracked && !wanted[name]:
				unclaimed = append(unclaimed, name)
			default:
				names = append(names, name)
			}
		}
		if len(placeholders) == 0 {
			work, l, err := c.sift(ctx, unclaimed)
			return append(names, work...), l, err
		}
		if err := c.pretendTracked(ctx, index, placeholders); err != nil {
			return nil, nil, err
		}
	}
	return nil, nil, fmt.Errorf("the checkout holds git repositories nested over %d deep", maxNesting)
}

// pretendTracked adds names that do not exist to index. Git looks inside a
// nested repository only if it tracks something there.
func (c Checkout) pretendTracked(ctx context.Context, index string, names []string) error {
	empty, err := c.writer(index).Line(ctx, "", "hash-object", "--stdin")
	if err != nil {
		return err
	}
	var entries []string
	for _, name := range names {
		entries = append(entries, "100644 "+empty+"\t"+name)
	}
	_, err = c.writer(index).Run(ctx, git.JoinRecords(entries), "update-index", "-z", "--index-info")
	return err
}
