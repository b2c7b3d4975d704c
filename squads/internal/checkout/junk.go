package checkout

import (
	"os"
	"path"
	"slices"
	"strings"

	"squadls/squads/internal/change"
)

// junk is what tools leave behind, as ignore patterns. Unless it is tracked it
// is neither copied nor part of a snapshot, even if the project forgot to ignore it.
var junk = []string{
	"node_modules", ".venv", "__pycache__/", "*.pyc", "*.egg-info/", ".pytest_cache/", ".mypy_cache/",
	".ruff_cache/", ".tox/", ".coverage", ".nyc_output/", ".eslintcache", ".DS_Store", "Thumbs.db",
	".squadls-" + strings.Repeat("[A-Z2-7]", 26), // a write of our own tools that a crash cut short
}

func isJunk(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return slices.ContainsFunc(junk, func(pattern string) bool {
			matched, _ := path.Match(strings.TrimSuffix(pattern, "/"), part) // The patterns are valid.
			return matched
		})
	})
}

// isCargoOutput reports whether name is in a target folder that lies beside a
// Cargo.toml or is tagged as a cache, which no ignore pattern can say.
func isCargoOutput(folder change.Folder, name string) bool {
	crate, _, found := strings.Cut("/"+name, "/target/")
	return found && (holds(folder, crate, "Cargo.toml") || holds(folder, crate+"/target", "CACHEDIR.TAG"))
}

// holds reports whether dir has a file of one of these names.
func holds(folder change.Folder, dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Stat(folder.Path(dir + "/" + name))
		return err == nil
	})
}
