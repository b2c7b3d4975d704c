package config

import (
	"os"
	"path/filepath"
	"slices"

	"squadls/internal/assist"
	"squadls/internal/paths"
	"squadls/wiki"
)

// checkWikiDirs warns of the folders in wiki.dirs that do not exist, and returns those warnings. The
// home's file serves all projects, so a folder that it names within one may be missing, unless it is misspelt.
func (l *loader) checkWikiDirs(r *reading, isHomes bool) (missing []assist.Problem) {
	s, isSet := r.settings["wiki.dirs"]
	if !isSet {
		return nil
	}
	for i, value := range itemsOf(s.value) {
		name := value.(string)
		dir := l.absolute(name)
		if l.see(dir); paths.Exists(dir) || slices.Contains(wiki.DefaultSettings().Dirs, name) {
			continue
		}
		near, isMisspelt := assist.Nearest(filepath.Base(dir), foldersIn(filepath.Dir(dir)))
		if !isMisspelt && isHomes && !filepath.IsAbs(paths.Expand(name)) {
			continue
		}
		e, _ := r.find(s.path)
		span := e.value
		if own, _ := r.find(item(s.path, i)); own != nil {
			span = own.value
		}
		problem := assist.Warning.At(r.text, span, "wiki.dirs names %s, and there is no such folder", literal(name))
		if isMisspelt {
			problem.Message += "; did you mean " + literal(filepath.ToSlash(filepath.Join(filepath.Dir(filepath.Clean(name)), near))) + "?"
		}
		missing = append(missing, problem)
	}
	r.problems = append(r.problems, missing...)
	r.sortProblems()
	return missing
}

func foldersIn(dir string) (names []string) {
	entries, _ := os.ReadDir(dir) // It may be missing too.
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}
