package teamfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/atomicfile"
	"squadls/internal/fault"
	"squadls/internal/lazy"
)

var (
	unsafeInName = lazy.Regexp(`[^\pL\pN._ -]+`)
	deviceName   = lazy.Regexp(`^(con|prn|aux|nul|com\d|lpt\d)\b`) // reserved on Windows
)

// Write edits the files in dir so that Read returns team, and keeps every other word.
// It removes no route or entry, only the rows of those who are not members, and with
// no name it leaves the title. Files that it changes are first copied into backup, and
// returned as slash-separated paths within dir.
func Write(dir, backup string, team Team) (replaced []string, err error) {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return nil, fmt.Errorf("cannot write the team: %w (choose another folder)", err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot write the team: %w (choose another folder)", err)
	}
	defer root.Close()
	e := edit{folder: folder{root}}
	if err := e.apply(team); err != nil {
		return nil, fmt.Errorf("nothing was changed: %w", err)
	}

	changed := slices.DeleteFunc(e.documents, func(d *document) bool { return !d.edited })
	for _, d := range changed {
		if len(d.bytes()) > maxFileBytes {
			return nil, fault.TooLarge.Errorf("%s would be over %d MiB; nothing was changed (export fewer entries)", e.path(d.name), maxFileBytes>>20)
		}
		if d.saved == nil {
			continue
		}
		if err := keep(filepath.Join(backup, filepath.FromSlash(d.name)), d.saved); err != nil {
			return nil, fmt.Errorf("cannot back up %s: %w; nothing was changed (make %s writable)", e.path(d.name), err, backup)
		}
		replaced = append(replaced, d.name)
	}
	// The roster was opened first. It is written last, so it never names a file that is yet to be written.
	for _, d := range slices.Backward(changed) {
		if err := e.write(d); err != nil {
			return replaced, fmt.Errorf("cannot write %s: %w; the team is partly written and earlier files are in %s (fix that and try again)", e.path(d.name), err, backup)
		}
	}
	return replaced, nil
}

func (f folder) write(d *document) error {
	// Going through the root refuses a folder that is a link to the outside.
	if err := f.MkdirAll(path.Dir(d.name), 0o750); err != nil {
		return err
	}
	perm := fs.FileMode(0o644)
	if info, err := f.Stat(d.name); err == nil {
		perm = info.Mode().Perm()
	}
	return atomicfile.Write(f.path(d.name), d.bytes(), perm)
}

// keep saves data as name, or as name.1, name.2… if earlier backups are there.
func keep(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	for n, free := 1, name; ; n++ {
		if _, err := os.Lstat(free); errors.Is(err, fs.ErrNotExist) {
			return atomicfile.Write(free, data, 0o600)
		} else if err != nil {
			return err
		}
		free = fmt.Sprintf("%s.%d", name, n)
	}
}

// folderName is a member's name in lower case, made safe on every system.
func folderName(member string) string {
	name := unsafeInName().ReplaceAllString(strings.ToLower(member), "-")
	name = strings.ReplaceAll(fmt.Sprintf("%.60s", name), ".md", "-md")
	return cmp.Or(deviceName().ReplaceAllString(strings.Trim(name, "._ "), "agent-$1"), "agent")
}
