package agent

import (
	"path"
	"slices"
	"strings"

	"squadls/internal/lazy"
)

const maxImports = 20 // of one folder's file, with those of its imports

var (
	code       = lazy.Regexp("(?ms)^[ \t]*```.*?^[ \t]*```|^[ \t]*~~~.*?^[ \t]*~~~|<!--.*?-->|`[^`\n]*`")
	importPath = lazy.Regexp(`(?:^|[\s(*])@((?:\\ |[^\s#])+)`)
)

// withImports returns a convention, and then the files that it and they name as @path.
func (b Rulebook) withImports(own Convention) []Convention {
	found, room := []Convention{own}, maxConventionBytes
	for i := 0; i < len(found); i++ {
		for _, name := range importsIn(found[i]) {
			if len(found) > maxImports || slices.ContainsFunc(found, func(c Convention) bool { return c.Path == name }) {
				continue
			}
			// Once the room is used up, a file's first words still tell the agent of it.
			if imported, ok := b.read(name, own.Folder, max(room, leastShown)); ok {
				found, room = append(found, imported), room-len(imported.Text)
			}
		}
	}
	return found
}

// importsIn returns what may be imports. Most other words with an @, such as a package's name, lead to no file.
func importsIn(c Convention) (names []string) {
	for _, match := range importPath().FindAllStringSubmatch(code().ReplaceAllString(c.Text, ""), maxMentions) {
		if name := strings.ReplaceAll(strings.TrimRight(match[1], ".,;:!?)*"), `\ `, " "); !path.IsAbs(name) {
			names = append(names, path.Join(path.Dir(c.Path), name))
		}
	}
	return names
}
