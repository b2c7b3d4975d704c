package testreport

import (
	"embed"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

// hooks holds what runs inside the command. A file with the name of its folder is a wrapper for that program.
//
//go:embed hooks
var hooks embed.FS

func writeHooks(dir string) error {
	return fs.WalkDir(hooks, "hooks", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			return os.MkdirAll(filepath.Join(dir, name), 0o777)
		}
		text, err := hooks.ReadFile(name)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, name), text, 0o777)
	})
}

// withWrappers puts wrappers first on PATH. A program that is not installed gets none, since scripts look for what is.
func withWrappers(env environment, dir string) environment {
	folders := filepath.SplitList(env.get("PATH"))
	installed := func(program string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool {
			info, err := os.Stat(filepath.Join(folder, program))
			return err == nil && filepath.IsAbs(folder) && info.Mode().IsRegular() && info.Mode()&0o111 != 0
		})
	}
	if runtime.GOOS == "windows" || !installed("bash") {
		return env
	}
	entries, _ := hooks.ReadDir("hooks")
	for _, entry := range entries {
		program := entry.Name()
		if _, err := fs.Stat(hooks, "hooks/"+program+"/"+program); err == nil && installed(program) {
			env = env.withFirst("PATH", filepath.Join(dir, "hooks", program))
		}
	}
	return env
}
