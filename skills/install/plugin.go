package install

import (
	"context"
	"io/fs"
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
// then those that they do. A part is a whole entry at the plugin's top, or a whole
// skill, since a script needs its neighbours. It returns their names.
func (c *copier) bringPlugin(ctx context.Context, skill candidate, copied string) (brought []string, err error) {
	plugin, target := c.from.pluginOf(skill), filepath.Join(copied, skills.PluginFolder)
	if plugin == skill.dir || exists(target) {
		return nil, nil
	}
	if err := startAtPlugin(copied, skill.dir, plugin); err != nil {
		return nil, err
	}
	var top []string
	for _, entry := range entriesOf(plugin) {
		if name := entry.Name(); !strings.HasPrefix(name, ".") && name != "skills" && name != "node_modules" {
			top = append(top, name)
		}
	}
	for wanted := partsNamedIn(copied, top, false); len(wanted) > 0; wanted = wanted[1:] {
		part := wanted[0]
		if slices.Contains(brought, part) || !exists(filepath.Join(plugin, part)) {
			continue
		}
		brought = append(brought, part)
		if err := c.copyEntry(ctx, filepath.Join(plugin, part), filepath.Join(target, part), nil); err != nil {
			return nil, err
		}
		wanted = append(wanted, partsNamedIn(filepath.Join(target, part), top, true)...)
	}
	if len(brought) > 0 && !slices.Contains(brought, manifest) && exists(filepath.Join(plugin, manifest)) {
		err = c.copyEntry(ctx, filepath.Join(plugin, manifest), filepath.Join(target, manifest), nil)
	}
	return brought, err
}

// fromSkill matches a path that starts with a variable for the skill's folder. Its group is the rest.
var fromSkill = lazy.Regexp(`(?:\$\{CLAUDE_SKILL_DIR\}|\$CLAUDE_SKILL_DIR|\$?\{baseDir\})((?:/\.\.)*(?:/[\pL\pN_.@-]*[\pL\pN_])+)`)

// startAtPlugin rewrites those that mean a part of the plugin, since they would lead nowhere once the skill is installed.
func startAtPlugin(copied, skill, plugin string) error {
	return rewriteMarkdown(copied, func(_, text string) (string, error) {
		return fromSkill().ReplaceAllStringFunc(text, func(found string) string {
			rest := fromSkill().FindStringSubmatch(found)[1]
			file := filepath.Join(skill, rest)
			if strings.HasPrefix(found, "{") && !exists(file) {
				file = filepath.Join(plugin, rest) // Some authors take {baseDir} for the plugin's folder.
			}
			if name, ok := nameInPlugin(file, skill, plugin); ok {
				return "${CLAUDE_PLUGIN_ROOT}/" + name
			}
			return found
		}), nil
	})
}

// pathWord matches a name as code writes it in a path or an import.
var pathWord = lazy.Regexp(`(?m)(?:["'/]|^\s*(?:from|import) )([\w.-]+)`)

// partsNamedIn reads the files at or below a place. In the plugin, scripts
// also reach the entries at its top by relative paths and by imports.
func partsNamedIn(place string, top []string, inPlugin bool) (parts []string) {
	_ = filepath.WalkDir(place, func(file string, _ fs.DirEntry, _ error) error {
		data, _ := readRegular(file, maxScriptSize) // What cannot be read refers to nothing.
		text := string(data)
		if strings.Contains(text, skills.DataVariable) {
			parts = append(parts, manifest) // It names the folder.
		}
		for _, name := range skills.PluginPaths(text) {
			switch steps := strings.Split(path.Clean(name), "/"); {
			case steps[0] == ".":
				parts = append(parts, top...)
			case steps[0] == "skills" && len(steps) > 1:
				parts = append(parts, path.Join(steps[:2]...))
			case path.Clean(name) == manifest:
				parts = append(parts, manifest)
			case slices.Contains(top, steps[0]):
				parts = append(parts, steps[0])
			}
		}
		if inPlugin && !strings.EqualFold(filepath.Ext(file), ".md") {
			for _, match := range pathWord().FindAllStringSubmatch(text, -1) {
				module, _, _ := strings.Cut(match[1], ".")
				for _, name := range []string{match[1], module, module + ".py", module + ".js"} {
					if slices.Contains(top, name) && !slices.Contains(parts, name) {
						parts = append(parts, name)
					}
				}
			}
		}
		return nil
	})
	return parts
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
