package forge

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/fault"
	"squadls/internal/git"
	"squadls/squads/internal/change"
)

// A Commit is a change on top of the base, kept in a git directory of its own.
type Commit struct {
	ID, Parent string

	project *Project
	dir     string
	// reader has the user's config and sees all objects. writer cannot see the
	// user's, since writing one that git can see would update its time.
	reader, writer git.Runner
}

// A Merge carries a change over to another version of its file.
type Merge func(change.File, change.Version) (change.Version, []change.LineRange)

var modes = map[change.Mode]string{change.Regular: "100644", change.Executable: "100755", change.Symlink: "120000"}

// Commit carries files over to the base as it was last fetched, and commits them
// in the user's name. The commit lives in dir, an empty folder.
func (p *Project) Commit(ctx context.Context, dir string, files []change.File, merge Merge, message string) (*Commit, error) {
	author := p.git.Ask(ctx, "var", "GIT_AUTHOR_IDENT")
	if author == "" {
		return nil, fault.Invalid.Errorf(`git does not know who you are; run "git config --global user.name NAME" and "git config --global user.email ADDRESS"`)
	}
	parent := p.git.Ask(ctx, "rev-parse", "--verify", "--quiet", p.Base.Ref+"^{commit}")
	if parent == "" {
		return nil, fault.NotFound.Errorf(`%s is not in the repository; run "git fetch %s"`, p.Base, p.Base.Remote)
	}
	c := &Commit{Parent: parent, project: p, dir: dir}
	if err := c.init(ctx); err != nil {
		return nil, err
	}
	tree, err := c.writeTree(ctx, parent, files, merge)
	if err != nil {
		return nil, err
	}
	if tree == c.reader.Ask(ctx, "rev-parse", parent+"^{tree}") {
		return nil, fault.WrongState.Errorf("%s has the whole change already", p.Base)
	}
	// commit-tree would need to see the parent.
	text := fmt.Sprintf("tree %s\nparent %s\nauthor %s\ncommitter %[3]s\n\n%s\n", tree, parent, author, strings.ReplaceAll(message, "\x00", ""))
	c.ID, err = c.writer.Line(ctx, text, "hash-object", "-t", "commit", "-w", "--stdin")
	return c, err
}

// Push makes the commit the head of a branch on the remote, provided that the
// branch is still at the commit replaces, or absent if that is "".
func (c *Commit) Push(ctx context.Context, branch, replaces string) error {
	ref := "refs/heads/" + branch
	// Naming the remote, rather than its URL, would update a ref of the user's.
	_, err := c.reader.Run(ctx, "", "push", "--quiet", "--no-follow-tags", "--recurse-submodules=no",
		"--force-with-lease="+ref+":"+replaces, "--", c.project.pushURL, c.ID+":"+ref)
	return err
}

func (c *Commit) objects() string { return filepath.Join(c.dir, "objects") }

func (c *Commit) init(ctx context.Context) error {
	user, borrowed := c.project.git, filepath.Join(c.dir, "borrowed")
	c.writer = user.Env("GIT_DIR=" + c.dir)
	c.writer.Dir = c.dir
	c.reader = user.Env("GIT_OBJECT_DIRECTORY="+borrowed, "GIT_INDEX_FILE="+filepath.Join(c.dir, "index"))
	_, err := c.writer.Run(ctx, "", "init", "--bare", "--template=", "--object-format="+c.project.objectFormat)
	return errors.Join(err,
		os.MkdirAll(filepath.Join(borrowed, "info"), 0o700),
		os.WriteFile(filepath.Join(borrowed, "info", "alternates"), []byte(c.objects()+"\n"+c.project.objects+"\n"), 0o600))
}

func (c *Commit) writeTree(ctx context.Context, parent string, files []change.File, merge Merge) (string, error) {
	if _, err := c.reader.Run(ctx, "", "read-tree", parent); err != nil {
		return "", err
	}
	if err := c.refuseFiltered(ctx, files); err != nil {
		return "", err
	}
	base, err := c.listIndex(ctx)
	if err != nil {
		return "", err
	}
	var updates strings.Builder
	for _, f := range files {
		path := c.project.prefix + f.Path
		merged, err := c.carry(ctx, f, base[path], merge)
		if err != nil {
			return "", err
		}
		stored, err := c.store(ctx, path, merged, f.Before.Mode == change.Absent)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&updates, "%s %s\t%s\x00", stored.mode, stored.id, path)
		delete(base, path)
	}
	if _, err := c.writer.Run(ctx, updates.String(), "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	// Git silently drops whatever is in a new file's way, such as a submodule.
	kept, err := c.listIndex(ctx)
	if err != nil {
		return "", err
	}
	for path := range base {
		if _, found := kept[path]; !found {
			return "", fault.Conflict.Errorf("the change would replace %s, which is a submodule or another kind of file on %s", path, c.project.Base)
		}
	}
	return c.writer.Line(ctx, "", "write-tree", "--missing-ok")
}

// refuseFiltered keeps a file that git would encrypt, or store elsewhere, from
// being published as it is.
func (c *Commit) refuseFiltered(ctx context.Context, files []change.File) error {
	var names strings.Builder
	for _, f := range files {
		names.WriteString(c.project.prefix + f.Path + "\x00")
	}
	out, err := c.reader.Line(ctx, names.String(), "check-attr", "-z", "--stdin", "filter")
	for record := range slices.Chunk(strings.Split(out, "\x00"), 3) {
		if len(record) == 3 && record[2] != "unspecified" && record[2] != "unset" {
			return fault.Invalid.Errorf("%s goes through the git filter %q; accept the task and push it yourself", record[0], record[2])
		}
	}
	return err
}

// An entry is a file in git's index. The zero entry is a missing file.
type entry struct{ mode, id string }

func (c *Commit) listIndex(ctx context.Context) (map[string]entry, error) {
	out, err := c.reader.Line(ctx, "", "ls-files", "--stage", "-z")
	entries := map[string]entry{}
	for record := range strings.SplitSeq(out, "\x00") {
		if about, path, found := strings.Cut(record, "\t"); found {
			fields := strings.Fields(about)
			entries[path] = entry{mode: fields[0], id: fields[1]}
		}
	}
	return entries, err
}

// carry returns a file as the base has it, with the change made.
func (c *Commit) carry(ctx context.Context, f change.File, onto entry, merge Merge) (present change.Version, err error) {
	const advice = "push your own work first, or pull and revise the task"
	for mode, octal := range modes {
		if octal == onto.mode {
			present.Mode = mode
		}
	}
	switch {
	case present.Mode != change.Absent:
		if present.Data, err = c.reader.Run(ctx, "", "cat-file", "blob", onto.id); err != nil {
			return present, err
		}
	case f.Before.Mode != change.Absent || onto != entry{}:
		return present, fault.Conflict.Errorf("the change depends on the file %s, which is not on %s, only in your uncommitted or unpushed work; %s",
			f.Path, c.project.Base, advice)
	}
	merged, conflicts := merge(f, present)
	if len(conflicts) > 0 {
		return present, fault.Conflict.Errorf("the change to %s conflicts with %s: it depends on your uncommitted or unpushed work, or that branch has moved on; %s",
			f.Path, c.project.Base, advice)
	}
	return merged, nil
}

// store writes a blob. A new file gets the line endings that "git add" would
// give it; any other has taken those of the base.
func (c *Commit) store(ctx context.Context, path string, v change.Version, isNew bool) (entry, error) {
	user, conversion := c.writer, "--no-filters"
	if isNew && v.Mode != change.Symlink {
		user, conversion = c.project.git.Env("GIT_OBJECT_DIRECTORY="+c.objects()), "--path="+path
	}
	id, err := user.Line(ctx, string(v.Data), "hash-object", "-w", "--stdin", conversion)
	if v.Mode == change.Absent {
		return entry{mode: "0", id: id}, err // Git wants an id even for a removal.
	}
	return entry{mode: modes[v.Mode], id: id}, err
}
