package skills

import (
	"os"
	"path/filepath"
	"strings"

	"squadls/internal/lazy"
	"squadls/internal/paths"
)

// PluginFolder is where an installed skill keeps what it needs of the Claude plugin that it came from.
const PluginFolder = "claude-plugin-root"

// PluginManifest names a Claude plugin, from its top.
const PluginManifest = ".claude-plugin/plugin.json"

// ScriptsNote is a file in an installed skill whose scripts climb to their plugin. It holds the path, in
// PluginFolder, of a copy of the skill that has its old place in the plugin, so that the scripts run unchanged.
const ScriptsNote = ".place-in-plugin"

// rootVariable stands for PluginFolder, in a skill's text and in its scripts' environment.
const rootVariable = "CLAUDE_PLUGIN_ROOT"

var (
	skillVariable = lazy.Regexp(`\$\{CLAUDE_SKILL_DIR\}|\$CLAUDE_SKILL_DIR\b`)
	// After $ or =, {baseDir} is a script's own.
	baseVariable = lazy.Regexp(`[$=]?\{baseDir\}(?:/[\pL\pN_.-]*[\pL\pN])?`)
	// Its groups are what makes a bare variable an argument rather than prose, and the path after it.
	pluginVariable = lazy.Regexp(`(["=]|\bcd |\s--?\w[\w-]* )?` + reference(rootVariable) + `("?(?:/[\pL\pN_.@-]+)*)`)
)

// reference is the pattern for a variable as a shell writes it, with or without a default.
func reference(variable string) string {
	return `(?:\$\{` + variable + `(?::?-(?:[^{}\n]|\{[^{}\n]*\})*)?\}|\$` + variable + `\b)`
}

// PluginPaths returns the paths in its plugin that a text refers to. "." is all of it.
func PluginPaths(text string) (names []string) {
	if !strings.Contains(text, rootVariable) {
		return nil
	}
	for _, match := range pluginVariable().FindAllStringSubmatch(text, -1) {
		if name, ok := pluginPath(match); ok {
			names = append(names, name)
		}
	}
	return names
}

func pluginPath(match []string) (name string, ok bool) {
	if name = strings.TrimRight(strings.TrimLeft(match[2], `"/`), "."); name == "" {
		return ".", match[1] != ""
	}
	return name, filepath.IsLocal(name)
}

// pluginRoot returns what rootVariable means for the skill in dir. A skill may be its own plugin.
func pluginRoot(dir string) (root string, ok bool) {
	if root = filepath.Join(dir, PluginFolder); paths.Exists(root) {
		return root, true
	}
	return dir, paths.Exists(filepath.Join(dir, ".claude-plugin"))
}

// scriptsFolder returns the folder from which the scripts of the skill in dir are run.
func scriptsFolder(dir string) string {
	place, _ := readText(filepath.Join(dir, ScriptsNote), os.Lstat, os.Open) // Most skills have none.
	place = strings.TrimSpace(place)
	if copied := filepath.Join(dir, PluginFolder, place); filepath.IsLocal(place) && paths.Exists(copied) {
		return copied
	}
	return dir
}

// Variables returns what a command in a task needs in its environment if it runs a script of a plugin's skill.
func (c *Catalogue) Variables(command string) []string {
	// The first is meant, since a skill's folder may hold a copy of another.
	command, first := filepath.ToSlash(command), len(command)
	var variables []string
	for _, e := range c.usable {
		dir := filepath.Dir(e.path)
		at := indexOfFolder(command, filepath.Base(filepath.Dir(dir))+"/"+e.Slug)
		if at < 0 || at > first {
			continue
		}
		if root, ok := pluginRoot(dir); ok {
			first, variables = at, []string{rootVariable + "=" + root, DataVariable + "=" + makeData(c.dataFolder(true), dir)}
		}
	}
	return variables
}

// indexOfFolder returns where a command has a path that ends at a folder or leads into it, or -1.
func indexOfFolder(command, folder string) int {
	for at := 0; ; {
		i := strings.Index(command[at:], folder)
		if at += i + len(folder); i < 0 {
			return -1
		} else if at == len(command) || strings.ContainsRune("/\"' \t\n;&)", rune(command[at])) {
			return at - len(folder)
		}
	}
}

// withFolders fills in other agents' variables, in a text of the skill in dir.
// A path that the skill or its plugin lacks is an example, and stays as it is.
func withFolders(text, dir, dataFolder string) string {
	folder := scriptsFolder(dir)
	if strings.Contains(text, "{baseDir}") {
		text = baseVariable().ReplaceAllStringFunc(text, func(found string) string {
			before, name, _ := strings.Cut(found, "{baseDir}")
			if before != "" || !paths.Exists(filepath.Join(folder, name)) {
				return found
			}
			return filepath.ToSlash(folder) + name
		})
	}
	if !strings.Contains(text, "CLAUDE_") {
		return text
	}
	text = skillVariable().ReplaceAllLiteralString(text, filepath.ToSlash(folder))
	if dataReference().MatchString(text) {
		text = dataReference().ReplaceAllLiteralString(text, filepath.ToSlash(makeData(dataFolder, dir)))
	}
	root, isPlugin := pluginRoot(dir)
	return pluginVariable().ReplaceAllStringFunc(text, func(found string) string {
		match := pluginVariable().FindStringSubmatch(found)
		if name, ok := pluginPath(match); !ok || !paths.Exists(filepath.Join(root, name)) || name == "." && !isPlugin {
			return found
		}
		return match[1] + filepath.ToSlash(root) + match[2]
	})
}
