package testbed

import (
	"io/fs"
	"os"
)

// ReadFiles returns the files below a folder, by slash-separated name.
func ReadFiles(dir string) (map[string]string, error) {
	files, folder := map[string]string{}, os.DirFS(dir)
	err := fs.WalkDir(folder, ".", func(name string, _ fs.DirEntry, err error) error {
		if info, _ := fs.Stat(folder, name); err != nil || info != nil && info.IsDir() { // or a link to one
			return err
		}
		data, err := fs.ReadFile(folder, name)
		files[name] = string(data)
		return err
	})
	return files, err
}
