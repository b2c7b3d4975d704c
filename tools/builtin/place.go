package builtin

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
	"sync"

	"squadls/internal/atomicfile"
	"squadls/internal/fileguard"
	"squadls/internal/paths"
	"squadls/internal/textfile"
	"squadls/tools"
)

// maxLinks bounds a chain of symlinks that lead to nothing.
const maxLinks = 40

// writing keeps concurrent calls from losing each other's changes to a file.
var writing sync.Mutex

// A place is a path that the caller may use. All access goes through root, so
// a symlink made after the path was judged cannot lead out of it.
type place struct {
	root   *os.Root
	name   string // within root, with slashes and without symlinks
	prefix string // root's own path, if it is not the caller's folder
	caller tools.Caller
}

// Permit holds a caller who reads or writes a file by itself to the bounds of the file tools.
func Permit(caller tools.Caller, given string, effect tools.Effect) error {
	p, err := locateFor(caller, given)
	if err != nil {
		return err
	}
	defer p.close()
	if temporary := p.prefix != ""; temporary || effect == tools.Read {
		return nil
	}
	if err := p.writable(); err != nil {
		return err
	}
	return caller.Wrote(p.path())
}

// ReadWhole returns a text file of up to maxBytes, within the bounds of the file tools.
func ReadWhole(caller tools.Caller, given string, maxBytes int64) (string, error) {
	p, err := locateFor(caller, given)
	if err != nil {
		return "", err
	}
	defer p.close()
	file, err := p.open()
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if int64(len(data)) > maxBytes {
		return "", fmt.Errorf("%s has over %d MiB", p, maxBytes>>20)
	}
	if _, isText := textfile.Text(data); !isText {
		return "", fmt.Errorf("%s is a binary file, which cannot be read as text", p)
	}
	return string(data), err
}

func openBelow(top, dir string) (*os.Root, error) {
	root, err := os.OpenRoot(top)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	name, _ := paths.Within(top, dir) // The root refuses one that is not.
	return root.OpenRoot(name)
}

// locate resolves a path that the caller gave. The place must be closed.
func locate(ctx context.Context, given string) (place, error) {
	return locateFor(tools.CallerFrom(ctx), given)
}

func locateFor(caller tools.Caller, given string) (place, error) {
	dir, err := filepath.Abs(caller.Dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return place{}, fmt.Errorf("cannot open the project folder: %w", err)
	}
	given = paths.Expand(given)
	if err := fileguard.CheckPath(caller.Protected, dir, given); err != nil {
		return place{}, err
	}
	target, err := followLinks(paths.From(dir, filepath.Clean(given)), maxLinks)
	if err != nil {
		return place{}, fmt.Errorf("cannot use %s: %w", given, err)
	}

	p := place{caller: caller}
	name, inside := paths.Within(dir, target)
	if !inside {
		project := dir
		if dir, name, inside = otherRoot(caller, target); !inside {
			return place{}, errOutside(project, given)
		}
		p.prefix = filepath.ToSlash(dir)
	}
	p.name = path.Clean(filepath.ToSlash(name))
	if p.prefix == "" && caller.Top != "" {
		p.root, err = openBelow(caller.Top, dir)
	} else {
		p.root, err = os.OpenRoot(dir)
	}
	return p, err
}

// otherRoot returns the folder through which a caller reaches a file outside
// the project: the whole volume for a person, and only its Scratch for an agent.
func otherRoot(caller tools.Caller, target string) (dir, name string, ok bool) {
	switch {
	case caller.Agent == "":
		dir = filepath.VolumeName(target) + string(filepath.Separator)
	case caller.Scratch != "":
		dir = paths.Real(caller.Scratch)
	default:
		return "", "", false
	}
	name, ok = paths.Within(dir, target)
	return dir, name, ok
}

func errOutside(project, given string) error {
	advice := ""
	if meant, found := likelyMeant(project, given); found {
		advice = fmt.Sprintf(", such as %q", meant)
	}
	return fmt.Errorf("%s is outside the project folder; give a path inside it, relative to its top%s", given, advice)
}

// likelyMeant finds the longest ending of a path that is in dir, since small models make up its start.
func likelyMeant(dir, given string) (name string, found bool) {
	for rest, more := filepath.ToSlash(given), true; more; {
		if _, rest, more = strings.Cut(rest, "/"); filepath.IsLocal(rest) {
			if _, err := os.Lstat(filepath.Join(dir, rest)); err == nil {
				return rest, true
			}
		}
	}
	return "", false
}

// followLinks is filepath.EvalSymlinks for a path whose end may not exist yet.
func followLinks(name string, budget int) (string, error) {
	resolved, err := filepath.EvalSymlinks(name)
	if !errors.Is(err, fs.ErrNotExist) || filepath.Dir(name) == name {
		return resolved, err
	}
	parent, err := followLinks(filepath.Dir(name), budget)
	if err != nil {
		return "", err
	}
	name = filepath.Join(parent, filepath.Base(name))
	if target, err := os.Readlink(name); err == nil {
		if budget == 0 {
			return "", errors.New("too many symlinks")
		}
		return followLinks(paths.From(parent, target), budget-1)
	}
	return name, nil
}

func (p place) close() { _ = p.root.Close() }

// String returns the path as the caller can give it again.
func (p place) String() string { return path.Join(p.prefix, p.name) }

// at returns another place in the same root, which needs no closing.
func (p place) at(name string) place {
	p.name = name
	return p
}

func (p place) path() string { return filepath.Join(p.root.Name(), p.name) }

func (p place) protected() bool { return p.caller.Protected != nil && p.caller.Protected(p.path()) }

// writable refuses a file that the caller may not change.
func (p place) writable() error {
	isGit := func(part string) bool { return strings.EqualFold(part, ".git") }
	switch isAgent := p.caller.Agent != ""; {
	case p.caller.ReadOnly && p.prefix == "":
		return fmt.Errorf("cannot write %s: %w", p, fileguard.ErrReadOnly)
	case isAgent && p.prefix != "":
		return fmt.Errorf("cannot write %s: it is outside the project folder; write temp files with the shell", p)
	case isAgent && slices.ContainsFunc(strings.Split(p.name, "/"), isGit):
		return fmt.Errorf("cannot write %s: .git is read-only; change the project's own files", p)
	}
	return fileguard.Check(p.caller.Protected, p.path(), p.String()) // It may be where a dangling link led.
}

// restore puts back the values in text that the caller saw placeholders for.
func (p place) restore(text, present string) (string, error) {
	return fileguard.Restore(p.caller.Restore, text, func() string { return plain(present) })
}

func (p place) stat() (fs.FileInfo, error) {
	info, err := p.root.Stat(p.name)
	if !errors.Is(err, fs.ErrNotExist) {
		return info, err
	}
	if meant, found := likelyMeant(p.root.Name(), p.name); found && p.prefix == "" {
		return nil, fmt.Errorf("%s: %w; if you meant %q, give just that as the path", p, fs.ErrNotExist, meant)
	}
	return nil, fmt.Errorf("%s: %w; list its folder with file_ops to find the name", p, fs.ErrNotExist)
}

// open opens a regular file. Anything else, such as a FIFO, could block for ever.
func (p place) open() (*os.File, error) {
	info, err := p.stat()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf(`%s is a folder; see what it holds with the file_ops operation "list"`, p)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", p)
	}
	return p.root.Open(p.name)
}

// head returns the first limit bytes of a regular file, as they are.
func (p place) head(limit int64) (string, error) {
	file, err := p.open()
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	var content strings.Builder
	_, err = io.Copy(&content, io.LimitReader(file, limit))
	return content.String(), err
}

// replace gives the file new content all at once, and keeps its mode and encoding.
func (p place) replace(old saved, text string) error {
	content, err := old.encoding.NewEncoder().Bytes([]byte(text))
	if err == nil {
		err = atomicfile.WriteIn(p.root, p.name, content, 0o666)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s, so it is as it was: %w", p, err)
	}
	if p.caller.Wrote != nil {
		return p.caller.Wrote(p.path())
	}
	return nil
}
