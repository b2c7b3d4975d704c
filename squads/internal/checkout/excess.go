package checkout

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"squadls/internal/git"
	"squadls/internal/paths"
	"squadls/squads/internal/change"
	"squadls/squads/internal/mirror"
)

// An excess is too large for the database, and its checkout is replaced by the next
// revision's. So it waits in a folder of its own: the files under files/, and in
// list the id that each had in the base.

// SaveExcess puts an excess in dir, in place of any earlier one.
func (c Checkout) SaveExcess(dir string, x Excess) error {
	if len(x.entries) == 0 {
		return paths.RemoveAll(dir)
	}
	fresh := dir + ".new"
	if err := errors.Join(paths.RemoveAll(fresh), os.MkdirAll(fresh, 0o700)); err != nil {
		return err
	}
	var records []string
	for _, e := range x.entries {
		if e.before.mode == change.Absent {
			e.before.id = ""
		}
		if records = append(records, e.before.id+"\t"+e.name); e.after.mode != change.Absent {
			if err := carry(c.work(), change.Folder(filepath.Join(fresh, "files")), e.name); err != nil {
				return err
			}
		}
	}
	if err := errors.Join(os.WriteFile(filepath.Join(fresh, "list"), []byte(git.JoinRecords(records)), 0o600), paths.RemoveAll(dir)); err != nil {
		return err
	}
	return os.Rename(fresh, dir)
}

// RestoreExcess brings in the excess that is in dir, if any. It returns the files
// that the user has changed since, and puts those in the folder aside instead.
func (c Checkout) RestoreExcess(ctx context.Context, dir, aside string) (clashes []string, err error) {
	list, err := os.ReadFile(filepath.Join(dir, "list"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	base, baseErr := c.baseIDs(ctx)
	if err := errors.Join(err, baseErr); err != nil {
		return nil, err
	}
	saved := change.Folder(filepath.Join(dir, "files"))
	for _, record := range git.SplitRecords(list) {
		id, name, _ := strings.Cut(record, "\t")
		switch info, missing := os.Lstat(c.work().Path(name)); {
		case base[name] != id || c.work().Obstacle(name) != "" || missing == nil && info.IsDir():
			if clashes = append(clashes, change.Name(name)); mirror.Readable(saved.Path(name)) {
				err = errors.Join(err, carry(saved, change.Folder(aside), name))
			}
		case mirror.Readable(saved.Path(name)):
			err = errors.Join(err, carry(saved, c.work(), name))
		default:
			err = errors.Join(err, c.work().Write(name, change.Version{}))
		}
	}
	return clashes, err
}

// baseIDs returns the id of each file of the base.
func (c Checkout) baseIDs(ctx context.Context) (map[string]string, error) {
	records, err := c.reader(c.baseIndex()).Records(ctx, "ls-files", "-z", "--stage")
	ids := map[string]string{}
	for _, record := range records {
		fields, name, _ := strings.Cut(record, "\t") // a mode, an id and a stage
		ids[name] = strings.Fields(fields)[1]
	}
	return ids, err
}

// carry copies a file or a symlink to the same place in another folder.
func carry(from, to change.Folder, name string) error {
	info, err := os.Lstat(from.Path(name))
	if err := errors.Join(err, makeParents(to, name), paths.RemoveAll(to.Path(name))); err != nil {
		return err
	}
	if target, err := os.Readlink(from.Path(name)); err == nil {
		return os.Symlink(target, to.Path(name))
	}
	return mirror.CopyFile(from.Path(name), to.Path(name), info.Mode().Perm()|0o600, info.ModTime())
}
