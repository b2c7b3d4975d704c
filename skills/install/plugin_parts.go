package install

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"squadls/internal/lazy"
	"squadls/internal/paths"
	"squadls/skills"
)

// parts are what a skill can bring of its plugin. Each comes whole, since a script needs its neighbours.
type parts struct {
	top    []string // the entries at the plugin's top
	skills []string // and those in its skills folder
}

func partsOf(plugin string) (p parts) {
	for _, entry := range entriesOf(plugin) {
		if name := entry.Name(); !strings.HasPrefix(name, ".") && name != "skills" && name != "node_modules" {
			p.top = append(p.top, name)
		}
	}
	for _, entry := range entriesOf(filepath.Join(plugin, "skills")) {
		p.skills = append(p.skills, entry.Name())
	}
	return p
}

// holding returns the parts that it takes to have a path in the plugin.
func (p parts) holding(name string) []string {
	switch steps := strings.Split(path.Clean(name), "/"); {
	case steps[0] == ".":
		return p.top
	case steps[0] == "skills" && len(steps) > 1:
		return []string{path.Join(steps[:2]...)}
	case path.Clean(name) == manifest:
		return []string{manifest}
	case slices.Contains(p.top, steps[0]):
		return steps[:1]
	}
	return nil
}

// namedIn reads the files at or below a place. In the plugin, scripts
// also reach its parts by relative paths and by imports.
func (p parts) namedIn(place string, inPlugin bool) (named []string) {
	eachText(place, func(file, text string) {
		if strings.Contains(text, skills.DataVariable) {
			named = append(named, manifest) // It names the folder.
		}
		for _, name := range skills.PluginPaths(text) {
			named = append(named, p.holding(name)...)
		}
		if inPlugin && !isMarkdown(file) {
			named = append(named, p.namedInScript(text)...)
		}
	})
	return named
}

var (
	// pathWord matches a name as code writes it in a path or an import.
	pathWord = lazy.Regexp(`(?m)(?:["'/]|^\s*(?:from|import) )([\w.-]+)`)
	// A skill is often named by a common word, so skillWord matches one only after a folder that may hold skills.
	skillWord = lazy.Regexp(`(?i)(?:skills\w*|\.\.|parents?(?:\[\d\])?)["'}]*\s*[/,]\s*["']?(\w[\w.-]*)`)
)

func (p parts) namedInScript(text string) (named []string) {
	for _, match := range pathWord().FindAllStringSubmatch(text, -1) {
		module, _, _ := strings.Cut(match[1], ".")
		for _, name := range []string{match[1], module, module + ".py", module + ".js"} {
			if slices.Contains(p.top, name) && !slices.Contains(named, name) {
				named = append(named, name)
			}
		}
	}
	for _, match := range skillWord().FindAllStringSubmatch(text, -1) {
		if slices.Contains(p.skills, match[1]) {
			named = append(named, "skills/"+match[1])
		}
	}
	if strings.Contains(text, path.Dir(manifest)) {
		named = append(named, manifest)
	}
	return named
}

// areClimbedTo reports whether a skill has a script that climbs out of it, and names a part.
func (p parts) areClimbedTo(skill string) bool {
	var climbs, names bool
	eachText(skill, func(file, text string) {
		if name, _ := paths.Within(skill, file); !isMarkdown(name) {
			climbs = climbs || foldersClimbed(text) > strings.Count(name, "/")
			names = names || p.namedInScript(text) != nil
		}
	})
	return climbs && names
}

// climb matches a way up as shells, JavaScript and Python write it. Its groups are the script's
// own path where the way starts from that, and the index in Python's parents.
var climb = lazy.Regexp(`["'/]\.\.(?:["']?\s*[/,]\s*["']?\.\.)*|` +
	`(__file__[\w.()]*?)?(?:\.parent\b)+|\.parents\[(\d)\]|(?:[\w.]*dirname[ ("$]+)+(?:[\w.]+\()?(__file__|0|\{BASH_SOURCE)?`)

// foldersClimbed returns the longest way up in a script, from the folder that it is in.
func foldersClimbed(script string) (most int) {
	for _, match := range climb().FindAllStringSubmatch(script, -1) {
		steps, _ := strconv.Atoi(match[2])
		if match[2] == "" {
			steps = strings.Count(match[0], "..") + strings.Count(match[0], ".parent") + strings.Count(match[0], "dirname")
		}
		if match[1]+match[3] != "" {
			steps-- // The first leads only to its folder.
		}
		most = max(most, steps)
	}
	return most
}

func eachText(place string, visit func(file, text string)) {
	_ = filepath.WalkDir(place, func(file string, _ fs.DirEntry, _ error) error {
		// What cannot be read refers to nothing.
		if data, _ := readRegular(file, maxScriptSize); !slices.Contains(data, 0) {
			visit(file, string(data))
		}
		return nil
	})
}

func isMarkdown(file string) bool { return strings.EqualFold(filepath.Ext(file), ".md") }
