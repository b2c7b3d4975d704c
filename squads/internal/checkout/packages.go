package checkout

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"squadls/squads/internal/change"
	"squadls/squads/internal/mirror"
)

// FollowInstalls does to the packages what has been done to another checkout's since its setup: it adds, replaces and removes them.
// home is the folder beside the work tree in which toolchains keep theirs.
func (c Checkout) FollowInstalls(ctx context.Context, other Checkout, home string) error {
	err := c.followInstalls(ctx, other, home)
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(append(slices.Clone(other.Around.Installed), other.inRegion(other.prefix()+"node_modules"), other.inRegion(other.prefix()+".venv"))))) {
		err = errors.Join(err, c.followInstalls(ctx, other, "work/"+folder))
	}
	return err
}

func (c Checkout) followInstalls(ctx context.Context, other Checkout, folder string) error {
	if other.folder().Obstacle(folder+"/file") != "" || c.folder().Obstacle(folder+"/file") != "" { // A command has put a link there.
		return nil
	}
	theirs, ours := other.installedIn(folder), c.installedIn(folder)
	for name, f := range ours {
		if their, has := theirs[name]; their.isNew || !has && !f.isNew {
			if err := c.folder().Write(name, change.Version{}); err != nil {
				return err
			}
			delete(ours, name)
		}
	}
	var missing []mirror.File
	for name, f := range theirs {
		if _, has := ours[name]; !has {
			missing = append(missing, mirror.File{Name: name, Stamp: f.stamp})
		}
	}
	from, to := other.root()+"/", c.root()+"/"
	_, err := mirror.New(c.root(), "").Sync(ctx, installedLayer, mirror.Origin{
		Root: other.root(),
		Link: func(_, target string) string { return strings.Replace(target, from, to, 1) },
		Rewrite: func(name string, size int64) func([]byte) []byte {
			if size > maxScriptBytes || !slices.Contains([]string{".bin", "bin", "site-packages"}, path.Base(path.Dir(name))) {
				return nil
			}
			return func(text []byte) []byte {
				if bytes.Contains(text, []byte{0}) {
					return text
				}
				return bytes.ReplaceAll(text, []byte(from), []byte(to))
			}
		},
	}, missing)
	return err
}

// An installedFile is new if it has been written since the setup.
type installedFile struct {
	stamp mirror.Stamp
	isNew bool
}

func (c Checkout) installedIn(folder string) map[string]installedFile {
	var settled int64
	if info, err := os.Stat(c.beside(string(provided))); err == nil {
		settled = info.ModTime().UnixNano()
	}
	files := map[string]installedFile{}
	names := mirror.Leaves(c.root(), folder, func(name string) bool { return path.Base(name) == "__pycache__" })
	for i, stamp := range mirror.Stat(c.root(), names) {
		if isFile(stamp) {
			files[names[i]] = installedFile{stamp, stamp.Changed < 0 || stamp.Changed > settled}
		}
	}
	return files
}
