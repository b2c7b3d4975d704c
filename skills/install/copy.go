package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"squadls/internal/assist"
	"squadls/internal/fault"
	"squadls/internal/paths"
	"squadls/skills"
)

// The limits on what one command copies from one source.
const (
	maxCopyBytes = 512 << 20
	maxCopyFiles = 50_000
)

// A prepared skill is a checked copy, with its record, that is not installed yet.
type prepared struct {
	dir    string
	record record
	notes  []string
}

// A copier copies skills out of a snapshot. A symlink within the snapshot
// becomes a copy of its target, since the target may not be installed.
type copier struct {
	from        *snapshot
	destination string // the skills root, which a local source may contain
	files       int
	bytes       int64
	leftOut     []string
}

// prepare copies a skill into scratch and checks it. A local source inside base
// is recorded relative to it.
func (c *copier) prepare(ctx context.Context, skill candidate, scratch, base string) (prepared, error) {
	fresh := prepared{dir: filepath.Join(scratch, "skills", skill.slug)}
	c.leftOut = nil
	if err := c.copyFolder(ctx, skill.dir, fresh.dir, nil); err != nil {
		return fresh, err
	}
	brought, err := c.bringPlugin(ctx, skill, fresh.dir)
	if err != nil {
		return fresh, err
	}
	linked, err := c.bringLinked(ctx, skill, fresh.dir)
	if err != nil {
		return fresh, err
	}
	if brought = append(brought, linked...); len(brought) > 0 {
		fresh.notes = append(fresh.notes, "brought from its plugin: "+some(brought))
	}
	if len(c.leftOut) > 0 {
		fresh.notes = append(fresh.notes, "left out, being neither files nor links to files in the source: "+some(c.leftOut))
	}
	reports, err := skills.CheckFiles(filepath.Join(fresh.dir, skill.file))
	if err != nil {
		return fresh, err
	}
	for _, report := range reports {
		for _, problem := range report.Problems {
			if problem.Severity == assist.Error {
				return fresh, fault.Invalid.Errorf("the skill %s cannot be loaded\n%s", skill.slug, problem.In(path.Join(skill.subpath, skill.file)))
			}
		}
	}
	fresh.record = record{origin: c.from.relativeTo(base), Commit: c.from.commit, Offered: c.from.neighbours(ctx, skill)}
	fresh.record.Subpath = skill.subpath
	if fresh.record.Files, fresh.record.Executable, err = hashFiles(fresh.dir); err != nil {
		return fresh, err
	}
	return fresh, fresh.record.write(fresh.dir)
}

func (c *copier) copyFolder(ctx context.Context, from, to string, ancestors []string) error {
	entries, err := os.ReadDir(from)
	if err = errors.Join(err, ctx.Err(), os.MkdirAll(to, 0o777)); err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		return ignored(entry.Name()) || filepath.Join(from, entry.Name()) == c.destination
	})
	if c.files += len(entries); c.files > maxCopyFiles {
		return fault.TooLarge.Errorf("its skills have over %d files; add fewer at a time", maxCopyFiles)
	}
	ancestors = append(ancestors, from)
	for _, entry := range entries {
		if err := c.copyEntry(ctx, filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name()), ancestors); err != nil {
			return err
		}
	}
	return nil
}

func (c *copier) copyEntry(ctx context.Context, link, to string, ancestors []string) error {
	source, inside := c.from.resolve(link)
	info, err := os.Lstat(source)
	switch {
	case inside && err != nil:
		return err
	case inside && info.IsDir() && !slices.Contains(ancestors, source):
		return c.copyFolder(ctx, source, to, ancestors)
	case inside && info.Mode().IsRegular():
		return c.copyFile(source, to, info)
	}
	name, _ := paths.Within(c.from.root, link)
	c.leftOut = append(c.leftOut, name)
	return nil
}

func (c *copier) copyFile(from, to string, info fs.FileInfo) error {
	if c.bytes += info.Size(); c.bytes > maxCopyBytes {
		return fault.TooLarge.Errorf("its skills take over %s, counting %s; add fewer at a time", humanize.IBytes(maxCopyBytes), info.Name())
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o600)
	if err != nil {
		return fmt.Errorf("cannot copy %s: %w", from, err)
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

// ignored reports whether a file is no part of a skill, and so is neither
// copied nor counted as an edit.
func ignored(name string) bool {
	name = strings.ToLower(name)
	return name == ".git" || name == ".ds_store" || name == "__pycache__" || strings.HasPrefix(name, ownPrefix)
}
