package install

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/lazy"
	"squadls/internal/paths"
	"squadls/skills"
)

const (
	manifest      = skills.PluginManifest
	maxScriptSize = 1 << 20 // A larger file is not read for what it refers to.
)

// pluginOf returns the folder of the Claude plugin that a skill is a part of, which for a link
// is that of its target. The manifest is optional.
func (s snapshot) pluginOf(skill candidate) string {
	dir, _ := paths.Within(s.root, skill.dir)
	for dir != "." && !exists(filepath.Join(s.root, dir, manifest)) {
		if path.Base(dir) == "skills" && !strings.HasPrefix(path.Base(path.Dir(dir)), ".") {
			return filepath.Join(s.root, path.Dir(dir))
		}
		dir = path.Dir(dir)
	}
	return filepath.Join(s.root, dir)
}

// bringPlugin adds to the copy of a skill the parts of its plugin that it refers to, and
// then those that they do. It returns their names.
func (c *copier) bringPlugin(ctx context.Context, skill candidate, copied string) (brought []string, err error) {
	plugin, target := c.from.pluginOf(skill), filepath.Join(copied, skills.PluginFolder)
	if plugin == skill.dir || exists(target) {
		return nil, nil
	}
	if err := startAtPlugin(copied, skill.dir, plugin); err != nil {
		return nil, err
	}
	parts := partsOf(plugin)
	wanted := parts.namedIn(copied, false)
	// From a folder such as .claude/skills, a script climbs to the user's project.
	if place, _ := paths.Within(plugin, skill.dir); !strings.HasPrefix(place, ".") && parts.areClimbedTo(copied) {
		wanted = append(wanted, parts.holding(place)...)
		if err := os.WriteFile(filepath.Join(copied, skills.ScriptsNote), []byte(place+"\n"), 0o666); err != nil {
			return nil, err
		}
	}
	for ; len(wanted) > 0; wanted = wanted[1:] {
		part := wanted[0]
		if slices.Contains(brought, part) || !exists(filepath.Join(plugin, part)) {
			continue
		}
		brought = append(brought, part)
		if err := c.copyEntry(ctx, filepath.Join(plugin, part), filepath.Join(target, part), nil); err != nil {
			return nil, err
		}
		wanted = append(wanted, parts.namedIn(filepath.Join(target, part), true)...)
	}
	if len(brought) > 0 && !slices.Contains(brought, manifest) && exists(filepath.Join(plugin, manifest)) {
		err = c.copyEntry(ctx, filepath.Join(plugin, manifest), filepath.Join(target, manifest), nil)
	}
	return brought, err
}

// fromSkill matches a path that starts with a variable for the skill's folder. Its group is the rest.
var fromSkill = lazy.Regexp(`(?:\$\{CLAUDE_SKILL_DIR\}|\$CLAUDE_SKILL_DIR|\$?\{baseDir\})((?:/\.\.)*(?:/[\pL\pN_.@-]*[\pL\pN_])*)`)

// startAtPlugin rewrites those that mean a part of the plugin, since they would lead nowhere once the skill is installed.
func startAtPlugin(copied, skill, plugin string) error {
	return rewriteMarkdown(copied, func(_, text string) (string, error) {
		return fromSkill().ReplaceAllStringFunc(text, func(found string) string {
			rest := fromSkill().FindStringSubmatch(found)[1]
			file := filepath.Join(skill, rest)
			if strings.HasPrefix(found, "{") && !exists(file) {
				file = filepath.Join(plugin, rest) // Some authors take {baseDir} for the plugin's folder.
			}
			if isTop := file == plugin || file == filepath.Join(plugin, manifest); isTop && exists(filepath.Join(plugin, manifest)) {
				return "${CLAUDE_PLUGIN_ROOT}" + filepath.ToSlash(strings.TrimPrefix(file, plugin))
			}
			if name, ok := nameInPlugin(file, skill, plugin); ok {
				return "${CLAUDE_PLUGIN_ROOT}/" + name
			}
			return found
		}), nil
	})
}

// withinPlugin makes a local source of a plugin's skills start at the plugin, so that they can bring its parts.
func (o origin) withinPlugin() origin {
	for _, folder := range []string{o.Folder, filepath.Dir(o.Folder)} {
		if filepath.Base(folder) == "skills" && exists(filepath.Join(filepath.Dir(folder), manifest)) && !isLink(folder) && !isLink(o.Folder) {
			return origin{Folder: filepath.Dir(folder), Subpath: filepath.ToSlash(filepath.Join("skills", strings.TrimPrefix(o.Folder, folder)))}
		}
	}
	return o
}
