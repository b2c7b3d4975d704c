package install

import (
	"context"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/markdown"
	"squadls/internal/paths"
	"squadls/skills"
)

// bringLinked adds to the copy of a skill the files outside it that its Markdown links
// to, and points those links at them. It returns their names in the skill's plugin.
func (c *copier) bringLinked(ctx context.Context, skill candidate, copied string) (brought []string, _ error) {
	plugin, inside := c.from.resolve(filepath.Join(c.from.root, c.from.pluginOf(skill)))
	if !inside || exists(filepath.Join(skill.dir, skills.PluginFolder)) {
		return nil, nil
	}
	target := filepath.Join(copied, skills.PluginFolder)
	err := filepath.WalkDir(copied, func(file string, _ fs.DirEntry, err error) error {
		if file == target {
			return fs.SkipDir
		}
		if err != nil || !strings.EqualFold(filepath.Ext(file), ".md") {
			return err
		}
		data, _ := readRegular(file, maxScriptSize) // What cannot be read links to nothing.
		folder, _ := paths.Within(copied, filepath.Dir(file))
		text := string(data)
		var mended strings.Builder
		at := 0
		for _, link := range markdown.Parse(text).Links {
			written, _, _ := strings.Cut(text[link.Destination.Start:link.Destination.End], "#")
			name, found := linkedFile(written, filepath.Join(skill.dir, folder), skill.dir, plugin)
			if _, inside := c.from.resolve(filepath.Join(plugin, name)); !found || !inside || link.Destination.Start < at {
				continue
			}
			if !exists(filepath.Join(target, name)) {
				if err := c.copyEntry(ctx, filepath.Join(plugin, name), filepath.Join(target, name), nil); err != nil {
					return err
				}
				brought = append(brought, name)
			}
			way, _ := filepath.Rel(filepath.Dir(file), filepath.Join(target, name)) // Both are in the copy.
			mended.WriteString(text[at:link.Destination.Start] + (&url.URL{Path: filepath.ToSlash(way)}).EscapedPath())
			at = link.Destination.Start + len(written)
		}
		if at == 0 {
			return nil
		}
		return os.WriteFile(file, []byte(mended.String()+text[at:]), 0o600)
	})
	return brought, err
}

// linkedFile returns the name in a plugin of the file that a link in dir leads to, unless that is the skill's own, or hidden.
func linkedFile(link, dir, skill, plugin string) (name string, found bool) {
	link, err := url.PathUnescape(link)
	if err != nil || !strings.Contains(link, "../") || strings.HasPrefix(link, "/") {
		return "", false
	}
	file := paths.Real(filepath.Join(dir, link))
	_, isOwn := paths.Within(skill, file)
	name, inside := paths.Within(plugin, file)
	isHidden := slices.ContainsFunc(strings.Split(name, "/"), func(step string) bool { return strings.HasPrefix(step, ".") })
	return name, inside && !isOwn && !isHidden && exists(file) && !isFolder(file)
}
