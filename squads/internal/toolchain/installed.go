package toolchain

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/pool"

	"squadls/internal/paths"
)

// maxScriptBytes separates scripts and path files, which may name the user's
// folder, from programs and libraries.
const maxScriptBytes = 256 << 10

// caches are not copied, so that tools make their own in the checkout.
var caches = []string{".cache", ".vite", ".vite-temp", ".vitest", ".tmp", ".astro", "__pycache__"}

// A copier copies a folder of installed packages. Links would be quicker, but a
// check that generates code or installs a package would write through them, into
// the user's folder. Packages that live in the project lead to the checkout's code.
type copier struct {
	project
	opens    func(path string) bool // whether a folder holds packages rather than being one
	userPath *regexp.Regexp         // mentions of the user's folder
	packages *pool.ErrorPool
}

// copyInstalled fills dir, a folder in the checkout, from its original, and reports
// whether there is one. Entries that dir already has stay.
func (p project) copyInstalled(dir string, opens func(path string) bool) (bool, error) {
	// Making symlinks takes a privilege on Windows, so there dependencies are installed.
	if entries, _ := os.ReadDir(p.original(dir)); len(entries) == 0 || p.top == p.userTop || runtime.GOOS == "windows" {
		return false, nil
	}
	userPath := regexp.MustCompile(regexp.QuoteMeta(p.userTop) + `([/'"\s]|$)`)
	c := copier{p, opens, userPath, pool.New().WithErrors().WithFirstError().WithMaxGoroutines(runtime.GOMAXPROCS(0))}
	return true, errors.Join(c.mirror(dir), c.packages.Wait())
}

func (c copier) mirror(dir string) error {
	if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
		return nil // Filling a link could write in the user's folder.
	}
	entries, err := os.ReadDir(c.original(dir))
	if err := errors.Join(err, os.MkdirAll(dir, 0o777)); err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if slices.Contains(caches, entry.Name()) {
			continue
		}
		if err := c.mirrorEntry(path, entry); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

func (c copier) mirrorEntry(path string, entry fs.DirEntry) error {
	info, err := entry.Info()
	switch {
	case err != nil:
		return err
	case entry.IsDir() && c.opens(path):
		return c.mirror(path)
	case entry.Type()&fs.ModeSymlink != 0:
		return c.copyLink(path)
	case entry.Type().IsRegular() && info.Size() <= maxScriptBytes:
		return c.copyScript(path, info.Mode().Perm())
	default:
		c.packages.Go(func() error { return c.copyPackage(path) })
		return nil
	}
}

// copyPackage copies a file or folder as it is, but for where its links lead.
func (c copier) copyPackage(top string) error {
	return filepath.WalkDir(c.original(top), func(original string, entry fs.DirEntry, err error) error {
		path := top + strings.TrimPrefix(original, c.original(top))
		switch {
		case err != nil:
		case entry.IsDir():
			err = os.Mkdir(path, 0o777)
		case entry.Type()&fs.ModeSymlink != 0:
			err = c.copyLink(path)
		case entry.Type().IsRegular():
			err = copyAsIs(original, path)
		}
		if errors.Is(err, fs.ErrExist) {
			return nil
		}
		return err
	})
}

// copyAsIs shares the file's blocks where the file system can.
func copyAsIs(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	return create(to, info.Mode().Perm(), source)
}

func create(path string, perm fs.FileMode, content io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// copyLink points a link into the user's project at the checkout instead.
func (c copier) copyLink(path string) error {
	link := c.original(path)
	target, err := os.Readlink(link)
	if err != nil {
		return err
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(paths.Real(filepath.Dir(link)), target)
	}
	if inner, inside := paths.Within(c.userTop, target); inside {
		target = filepath.Join(c.top, inner)
	}
	return os.Symlink(target, path)
}

// copyScript points the paths in a script or an editable install at the checkout.
func (c copier) copyScript(path string, perm fs.FileMode) error {
	data, err := os.ReadFile(c.original(path))
	if err != nil {
		return err
	}
	if !bytes.Contains(data, []byte{0}) && filepath.Base(path) != "pyvenv.cfg" {
		data = c.userPath.ReplaceAll(data, []byte(strings.ReplaceAll(c.top, "$", "$$")+"${1}"))
	}
	return create(path, perm, bytes.NewReader(data))
}
