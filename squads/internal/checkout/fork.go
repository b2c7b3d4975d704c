package checkout

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"squadls/internal/git"
	"squadls/squads/internal/change"
)

// BaseWith returns the tree of the base with some files changed. It leaves the work tree alone.
func (c Checkout) BaseWith(ctx context.Context, files []change.File) (tree Tree, err error) {
	if len(files) == 0 {
		return c.Base, nil
	}
	err = c.withIndex(func(index string) error {
		entries, err := c.store(ctx, index, files)
		if err == nil {
			_, err = c.writer(index).Run(ctx, git.JoinRecords(entries), "update-index", "--replace", "-z", "--index-info")
		}
		if err == nil {
			tree, err = writeTree(ctx, c.writer(index))
		}
		return err
	})
	return tree, err
}

// store writes the objects of files, by way of the index's folder, and returns their entries for it.
func (c Checkout) store(ctx context.Context, index string, files []change.File) (entries []string, err error) {
	var contents strings.Builder
	for i, f := range files {
		file := fmt.Sprint(index, "-", i)
		if err := os.WriteFile(file, f.After.Data, 0o600); err != nil {
			return nil, err
		}
		contents.WriteString(file + "\n")
	}
	ids, err := c.writer(index).Line(ctx, contents.String(), "hash-object", "-w", "--no-filters", "--stdin-paths")
	if err != nil {
		return nil, err
	}
	for i, id := range strings.Split(ids, "\n") {
		entries = append(entries, gitModes[files[i].After.Mode]+" "+id+"\t"+c.prefix()+files[i].Path)
	}
	return entries, nil
}

// visitFile is there while the work tree holds another version than the task's.
const visitFile = "visiting"

// Visit puts another version in the work tree, without what has been built from the task's.
func (c Checkout) Visit(ctx context.Context, tree Tree) error {
	if err := os.WriteFile(c.beside(visitFile), nil, 0o600); err != nil {
		return err
	}
	return errors.Join(c.Rewind(ctx), c.Restore(ctx, tree))
}

// EndVisit puts the task's tree back if another is there, which must not be taken for an agent's work.
func (c Checkout) EndVisit(ctx context.Context, tree Tree) error {
	if !holds(c.folder(), ".", visitFile) {
		return nil
	}
	if err := errors.Join(c.Rewind(ctx), c.Restore(ctx, tree)); err != nil {
		return err
	}
	return os.Remove(c.beside(visitFile))
}

// Follow makes the work tree equal a tree of another checkout, whose change "git diff" then shows.
func (c Checkout) Follow(ctx context.Context, other Checkout, tree Tree) error {
	alternates := filepath.Join(c.GitDir(), "objects", "info", "alternates")
	borrowed, err := os.ReadFile(alternates)
	if err == nil {
		err = os.WriteFile(alternates, append(borrowed, other.objectDir()+"\n"...), 0o666)
	}
	if err == nil && other.Base != c.Base {
		_, err = c.reader(c.agentsIndex()).Run(ctx, "", "read-tree", string(other.Base))
	}
	if err != nil || tree == c.Base {
		return err
	}
	return c.Restore(ctx, tree)
}

// Hold makes the work tree equal a tree, which is a base with some files changed, and claims those.
func (c Checkout) Hold(ctx context.Context, tree Tree, files []change.File) error {
	err := c.Restore(ctx, tree)
	for _, f := range files {
		switch file := c.Folder().Path(f.Path); {
		case err != nil || f.After.Mode == change.Absent:
		case f.After.Access.Perm != 0: // Git knows nothing of that.
			err = errors.Join(os.Chmod(file, f.After.Access.Perm), c.Claim(file))
		default:
			err = c.Claim(file)
		}
	}
	return err
}
