package checkout

import (
	"os"
	"path"

	"squadls/internal/paths"
	"squadls/squads/internal/change"
)

// makeParents makes the parents of name real folders, whatever they were.
func makeParents(folder change.Folder, name string) error {
	if obstacle := folder.Obstacle(name); obstacle != "" {
		if err := os.Remove(folder.Path(obstacle)); err != nil {
			return err
		}
	}
	return os.MkdirAll(folder.Path(path.Dir(name)), 0o777)
}

// replace puts v in the place of whatever is at file, never writing through a link.
func replace(file string, v change.Version) error {
	if err := paths.RemoveAll(file); err != nil {
		return err
	}
	if v.Mode == change.Symlink {
		return os.Symlink(string(v.Data), file)
	}
	return os.WriteFile(file, v.Data, 0o666)
}
