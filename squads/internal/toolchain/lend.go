package toolchain

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"squadls/squads/internal/change"
)

// maxCopiedBytes separates scripts and path files, which are copied, from
// programs and libraries, which are linked.
const maxCopiedBytes = 256 << 10

// caches are not lent, so that tools make their own in the checkout.
var caches = []string{".cache", ".vite", ".vite-temp", ".vitest", ".tmp", ".astro", "__pycache__"}

// A loan mirrors a folder of installed packages as a real folder of links.
// One link to the whole would let tools write in it, and would lead packages
// that live in the project back to the user's code.
type loan struct {
	project
	opens    func(path string) bool // whether a folder holds packages rather than being one
	userPath *regexp.Regexp         // mentions of the user's folder
}

// lend fills dir, a folder in the checkout, from its original, and reports
// whether there is one. Entries that dir already has stay.
func (p project) lend(dir string, opens func(path string) bool) (bool, error) {
	// Making symlinks takes a privilege on Windows, so there dependencies are installed.
	if entries, _ := os.ReadDir(p.original(dir)); len(entries) == 0 || runtime.GOOS == "windows" {
		return false, nil
	}
	userPath := regexp.MustCompile(regexp.QuoteMeta(p.userTop) + `([/'"\s]|$)`)
	return true, loan{p, opens, userPath}.mirror(dir)
}

func (l loan) mirror(dir string) error {
	if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
		return nil // Filling a link could write in the user's folder.
	}
	entries, err := os.ReadDir(l.original(dir))
	if err := errors.Join(err, os.MkdirAll(dir, 0o777)); err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if slices.Contains(caches, entry.Name()) {
			continue
		}
		if err := l.mirrorEntry(path, entry); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

func (l loan) mirrorEntry(path string, entry fs.DirEntry) error {
	original := l.original(path)
	info, err := entry.Info()
	switch {
	case err != nil:
		return err
	case entry.IsDir() && l.opens(path):
		return l.mirror(path)
	case entry.Type()&fs.ModeSymlink != 0:
		target, err := l.retarget(original)
		if err != nil {
			return err
		}
		return os.Symlink(target, path)
	case entry.Type().IsRegular() && info.Size() <= maxCopiedBytes:
		return l.copyFile(path, info.Mode().Perm())
	default:
		return os.Symlink(original, path)
	}
}

// retarget returns where the checkout's copy of link should point.
func (l loan) retarget(link string) (string, error) {
	target, err := os.Readlink(link)
	if err != nil {
		return "", err
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(change.RealPath(filepath.Dir(link)), target)
	}
	if inner, err := filepath.Rel(l.userTop, target); err == nil && filepath.IsLocal(inner) {
		return filepath.Join(l.top, inner), nil
	}
	return target, nil
}

// copyFile points the paths in a script or an editable install at the checkout.
func (l loan) copyFile(path string, perm fs.FileMode) error {
	data, err := os.ReadFile(l.original(path))
	if err != nil {
		return err
	}
	if !bytes.Contains(data, []byte{0}) && filepath.Base(path) != "pyvenv.cfg" {
		data = l.userPath.ReplaceAll(data, []byte(strings.ReplaceAll(l.top, "$", "$$")+"${1}"))
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
