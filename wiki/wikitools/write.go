package wikitools

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/gofrs/flock"

	"squadls/internal/fault"
	"squadls/internal/fileguard"
	"squadls/internal/fileuri"
	"squadls/internal/paths"
	"squadls/tools"
)

const (
	maxPageBytes = 8 << 20
	// patience is how long another writer may keep the wiki to itself.
	patience = 30 * time.Second
)

type writeArgs struct {
	Path    string `json:"path" jsonschema:"Under pages/ and ending in .md, such as pages/retry-policy.md."`
	Content string `json:"content" jsonschema:"The whole page, in Markdown."`
}

type deleteArgs struct {
	Path string `json:"path" jsonschema:"Such as pages/retry-policy.md."`
}

// A Change is what happened to a page.
type Change struct {
	Path   string       `json:"path"`
	URI    fileuri.Path `json:"uri"`
	Status string       `json:"status"`          // created, replaced, unchanged, deleted or restored
	Trash  string       `json:"trash,omitempty"` // the file that has the old version
}

// String says what happened, and how to undo it.
func (c Change) String() string {
	text := fmt.Sprintf("%s: %s.", c.Path, c.Status)
	if c.Trash != "" {
		text += fmt.Sprintf(` The old version is in %s; "squadls wiki restore" brings it back.`, c.Trash)
	}
	return text
}

// Write creates or replaces a page under pages/.
func (s Source) Write(ctx context.Context, page, content string) (Change, error) {
	return s.write(ctx, writeArgs{page, content})
}

func (s Source) write(ctx context.Context, args writeArgs) (Change, error) {
	if len(args.Content) > maxPageBytes {
		return Change{}, fault.TooLarge.Errorf("cannot write %s: a page holds at most %d MiB; split it", args.Path, maxPageBytes>>20)
	}
	return s.change(ctx, "write", args.Path, func(p *place) error {
		content, err := fileguard.Restore(tools.CallerFrom(ctx).Restore, args.Content, func() string {
			present, _ := p.root.ReadFile(p.target) // The page may be new.
			return string(present)
		})
		if err != nil {
			return err
		}
		return p.put(content)
	})
}

func (s Source) delete(ctx context.Context, args deleteArgs) (Change, error) {
	return s.change(ctx, "delete", args.Path, func(p *place) (err error) {
		if p.old == nil {
			return fault.NotFound.Errorf("there is no such page; wiki_list shows those that there are")
		}
		if err := p.keepOld(); err != nil {
			return err
		}
		p.Status = "deleted"
		return p.root.Remove(p.name)
	})
}

// A place is where one page of the home is or will be, while no one else may change it.
type place struct {
	Change
	home   string
	root   *os.Root    // the home's wiki/pages
	name   string      // in root
	target string      // name, with symlinks resolved
	old    fs.FileInfo // nil if there is no page yet
}

func (s Source) change(ctx context.Context, verb, page string, apply func(*place) error) (_ Change, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot %s %.200q: %w", verb, page, err)
		}
	}()
	name, err := nameInPages(page)
	if err != nil {
		return Change{}, err
	}
	dir := filepath.Join(s.Home, "wiki", "pages")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return Change{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	lock := flock.New(filepath.Join(s.Home, "wiki.lock"))
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return Change{}, fmt.Errorf("cannot lock %s: %w", lock.Path(), err)
	}
	defer func() { _ = lock.Unlock() }() // The lock also ends with the process.

	file := filepath.Join(dir, name)
	p := &place{Change: Change{Path: "pages/" + name, URI: fileuri.Path(file)}, home: s.Home, name: name}
	var inside bool
	if p.target, inside = paths.Within(paths.Real(dir), paths.Real(file)); !inside {
		return Change{}, errEscapes
	}
	if err := fileguard.Check(tools.CallerFrom(ctx).Protected, file, p.Path); err != nil {
		return Change{}, err
	}
	if p.root, err = os.OpenRoot(dir); err != nil {
		return Change{}, err
	}
	defer p.root.Close()
	switch p.old, err = p.root.Stat(p.target); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return Change{}, fmt.Errorf("a path must lead to a file inside pages/: %w", err)
	case !p.old.Mode().IsRegular():
		return Change{}, fault.Invalid.Errorf("a page must be a file, and that is not; choose another name")
	}
	if err := apply(p); err != nil {
		return Change{}, err
	}
	s.Changed(file)
	s.Changed(paths.Real(file))
	return p.Change, nil
}

var skippedFolders = []string{"node_modules", "bower_components", "__pycache__", "site-packages"}

var errEscapes = fault.Invalid.Errorf(`a path must stay inside pages/, and not leave it by ".." or a symlink`)

// nameInPages returns a page's path without "pages/", or the rule that it breaks.
func nameInPages(page string) (string, error) {
	parts := strings.Split(page, "/")
	name, inPages := strings.CutPrefix(path.Clean(page), "pages/")
	switch {
	case slices.Contains(parts, ".."):
		return "", errEscapes
	case strings.ContainsFunc(page, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }):
		return "", fault.Invalid.Errorf(`a path must have "/" between its parts, and no backslash or control character`)
	case !inPages || !filepath.IsLocal(name):
		return "", fault.Invalid.Errorf("a path must be under pages/, such as pages/notes.md; for a page of the project, such as one in docs/, edit it as a file")
	case path.Ext(name) != ".md":
		return "", fault.Invalid.Errorf("a path must end in .md")
	}
	for part := range strings.SplitSeq(name, "/") {
		if strings.HasPrefix(part, ".") || slices.Contains(skippedFolders, part) {
			return "", fault.Invalid.Errorf("the wiki skips hidden names and folders such as node_modules, so it would never show a page in %q; choose another name", part)
		}
	}
	return name, nil
}

// put gives the page its content, in one step.
func (p *place) put(content string) error {
	p.Status = "created"
	if p.old != nil {
		if p.has(content) {
			p.Status = "unchanged"
			return nil
		}
		if err := p.keepOld(); err != nil {
			return err
		}
		p.Status = "replaced"
	}
	// As atomicfile.Write does, but within the root.
	if err := p.root.MkdirAll(path.Dir(p.target), 0o777); err != nil {
		return err
	}
	temp := path.Join(path.Dir(p.target), ".squadls-"+rand.Text())
	file, err := p.root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if p.old != nil {
		err = file.Chmod(p.old.Mode().Perm())
	}
	if err == nil {
		_, err = file.WriteString(content)
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = p.root.Rename(temp, p.target)
	}
	if err != nil {
		return errors.Join(err, p.root.Remove(temp))
	}
	return nil
}

func (p *place) has(content string) bool {
	if p.old.Size() != int64(len(content)) {
		return false
	}
	old, err := p.root.ReadFile(p.target)
	return err == nil && string(old) == content
}
