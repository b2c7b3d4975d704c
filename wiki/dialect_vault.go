package wiki

import "strings"

var (
	obsidian = &dialect{name: "Obsidian", locate: locateInVault, wikiLinks: true, htmlLinks: true}
	foam     = &dialect{name: "Foam", locate: locateInVault, wikiLinks: true, htmlLinks: true, slugs: []func(string) string{githubSlug}, repeat: "-"}
)

func (s *scanner) vaultAt(dir string) *site {
	switch {
	case s.has(dir, ".obsidian"):
		return &site{dialect: obsidian, top: dir}
	case s.has(dir, ".foam"), strings.Contains(s.read(dir, ".vscode/settings.json"), `"foam.`):
		return &site{dialect: foam, top: dir}
	}
	return nil
}

// locateInVault also takes the end of a path, as a wikilink does.
func locateInVault(w *Wiki, from origin, path string) (string, bool) {
	file, dead := locatePlain(w, from, path)
	if file == "" {
		if p := w.named(path, from.file); p != nil {
			return p.File, false
		}
	}
	return file, dead
}
