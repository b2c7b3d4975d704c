package install

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"squadls/internal/atomicfile"
	"squadls/internal/fault"
	"squadls/internal/paths"
)

const (
	recordFile     = ownPrefix + "source.json"
	maxRecordBytes = 32 << 20
)

// A record says where a skill came from and what it held. It lies in the
// skill's folder, so that it reaches teammates with a project's skills.
type record struct {
	origin
	Commit     string            `json:"commit,omitempty"`
	Files      map[string]string `json:"files"` // SHA-256 by name
	Executable []string          `json:"executable,omitempty"`
	Offered    []string          `json:"offered,omitempty"` // the source's skills that the user has heard of
}

func readRecord(dir string) (r record, err error) {
	path := filepath.Join(dir, recordFile)
	data, err := readRegular(path, maxRecordBytes)
	if err == nil {
		err = json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &r)
	}
	if err == nil {
		err = r.check()
	}
	if err != nil {
		return record{}, fault.Invalid.Errorf("cannot use %s; add the skill again with --force: %w", path, err)
	}
	return r, nil
}

func (r record) write(dir string) error {
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, recordFile), append(data, '\n'), 0o644)
}

// sameVersion ignores the commit, which also moves when other skills change.
func (r record) sameVersion(other record) bool {
	sameModes := runtime.GOOS == "windows" || slices.Equal(r.Executable, other.Executable)
	return r.Ref == other.Ref && maps.Equal(r.Files, other.Files) && sameModes
}

// edits returns the files in dir that were changed, added or deleted since it was installed.
func (r record) edits(dir string) (names []string, _ error) {
	now, _, err := hashFiles(dir)
	if err != nil {
		return nil, err
	}
	all := maps.Clone(now)
	maps.Copy(all, r.Files)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { return now[name] == r.Files[name] }), nil
}

// hashFiles reads CRLF as LF, since git may convert a project's skills for a teammate.
func hashFiles(dir string) (hashes map[string]string, executable []string, err error) {
	hashes = map[string]string{}
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name != "." && entry.IsDir() && ignored(entry.Name()):
			return fs.SkipDir
		case entry.IsDir() || ignored(entry.Name()):
			return nil
		}
		data, err := readRegular(filepath.Join(dir, name), maxCopyBytes)
		if errors.Is(err, errIrregular) {
			hashes[name] = "none" // No install makes such a file, so it is an edit.
			return nil
		}
		hashes[name] = fmt.Sprintf("%x", sha256.Sum256(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))))
		if info, err := entry.Info(); err == nil && info.Mode()&0o100 != 0 {
			executable = append(executable, name)
		}
		return err
	})
	return hashes, executable, err
}

var errIrregular = errors.New("it is too large, or not a regular file")

func readRegular(path string, limit int64) ([]byte, error) {
	if info, err := os.Lstat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > limit) {
		return nil, errIrregular
	}
	return os.ReadFile(path)
}

// recordBase returns the folder that local sources are relative to in root's
// records: a project is somewhere else on each teammate's machine.
func (s Store) recordBase(root string) string {
	if samePlace(root, s.homeRoot()) {
		return ""
	}
	return s.Workspace
}

func (o origin) relativeTo(base string) origin {
	if base != "" && o.Folder != "" {
		if name, inside := paths.Within(paths.Real(base), paths.Real(o.Folder)); inside {
			o.Folder = name
		}
	}
	return o
}

// resolved is the inverse of relativeTo.
func (o origin) resolved(base string) origin {
	if o.Folder != "" && !filepath.IsAbs(o.Folder) {
		o.Folder = filepath.Join(base, o.Folder)
	}
	return o
}
