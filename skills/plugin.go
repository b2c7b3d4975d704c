package skills

import (
	"path/filepath"
	"strings"

	"squadls/internal/lazy"
	"squadls/internal/paths"
)

// PluginFolder is where an installed skill keeps what it needs of the Claude plugin that it came from.
const PluginFolder = "claude-plugin-root"

// rootVariable stands for that folder, in a skill's text and in its scripts' environment.
const rootVariable = "CLAUDE_PLUGIN_ROOT"

var (
	skillVariable = lazy.Regexp(`\$\{CLAUDE_SKILL_DIR\}|\$CLAUDE_SKILL_DIR\b`)
	// Its groups are what makes a bare variable an argument rather than prose, and the path after it.
	pluginVariable = lazy.Regexp(`(["=]|\bcd |\s--?\w[\w-]* )?` +
		`(?:\$\{` + rootVariable + `(?::?-(?:[^{}\n]|\{[^{}\n]*\})*)?\}|\$` + rootVariable + `\b)("?(?:/[\pL\pN_.@-]+)*)`)
)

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

// Variables returns what a command needs in its environment if it runs a script of a plugin's skill.
func (c *Catalogue) Variables(command string) []string {
	for _, e := range c.usable {
		if !strings.Contains(filepath.ToSlash(command), "skills/"+e.Slug+"/") {
			continue
		}
		if root, ok := pluginRoot(filepath.Dir(e.path)); ok {
			return []string{rootVariable + "=" + root}
		}
	}
	return nil
}

// withFolders fills in Claude Code's variables, in a text of the skill in dir.
// A path that the plugin lacks is an example, and stays as it is.
func withFolders(text, dir string) string {
	if !strings.Contains(text, "CLAUDE_") {
		return text
	}
	text = skillVariable().ReplaceAllLiteralString(text, filepath.ToSlash(dir))
	root, isPlugin := pluginRoot(dir)
	return pluginVariable().ReplaceAllStringFunc(text, func(found string) string {
		match := pluginVariable().FindStringSubmatch(found)
		if name, ok := pluginPath(match); !ok || !paths.Exists(filepath.Join(root, name)) || name == "." && !isPlugin {
			return found
		}
		return match[1] + filepath.ToSlash(root) + match[2]
	})
}
