package install

import (
	"context"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/assist"
	"squadls/internal/lazy"
	"squadls/internal/markdown"
	"squadls/internal/paths"
	"squadls/skills"
)

// bringLinked adds to the copy of a skill the files outside it that its Markdown links
// to, and points those links at them. It returns their names in the skill's plugin.
func (c *copier) bringLinked(ctx context.Context, skill candidate, copied string) (brought []string, _ error) {
	if exists(filepath.Join(skill.dir, skills.PluginFolder)) {
		return nil, nil
	}
	plugin, target := c.from.pluginOf(skill), filepath.Join(copied, skills.PluginFolder)
	err := rewriteMarkdown(copied, func(file, text string) (string, error) {
		folder, _ := paths.Within(copied, filepath.Dir(file))
		var mended strings.Builder
		at := 0
		for _, link := range destinations(text) {
			written, _, _ := strings.Cut(text[link.Start:link.End], "#")
			name, found := linkedFile(written, filepath.Join(skill.dir, folder), skill.dir, plugin)
			if _, inside := c.from.resolve(filepath.Join(plugin, name)); !found || !inside || link.Start < at {
				continue
			}
			// In backticks, a name such as ../../package.json is likelier to be of the user's project.
			if text[link.Start-1] == '`' && !strings.Contains(name, "/") {
				continue
			}
			if !exists(filepath.Join(target, name)) {
				if err := c.copyEntry(ctx, filepath.Join(plugin, name), filepath.Join(target, name), nil); err != nil {
					return "", err
				}
				brought = append(brought, name)
			}
			way, _ := filepath.Rel(filepath.Dir(file), filepath.Join(target, name)) // Both are in the copy.
			mended.WriteString(text[at:link.Start] + (&url.URL{Path: filepath.ToSlash(way)}).EscapedPath())
			at = link.Start + len(written)
		}
		return mended.String() + text[at:], nil
	})
	return brought, err
}

var quotedPath = lazy.Regexp("`\\.\\./[\\w./#-]+`")

// destinations returns, in order, those of a text's links, and the paths in backticks that lead up.
func destinations(text string) (spans []assist.Span) {
	for _, link := range markdown.Parse(text).Links {
		spans = append(spans, link.Destination)
	}
	for _, at := range quotedPath().FindAllStringIndex(text, -1) {
		spans = append(spans, assist.Span{Start: at[0] + 1, End: at[1] - 1})
	}
	slices.SortFunc(spans, func(a, b assist.Span) int { return a.Start - b.Start })
	return spans
}

// rewriteMarkdown passes each of a copied skill's own pages through mend.
func rewriteMarkdown(copied string, mend func(file, text string) (string, error)) error {
	return filepath.WalkDir(copied, func(file string, _ fs.DirEntry, err error) error {
		if file == filepath.Join(copied, skills.PluginFolder) {
			return fs.SkipDir
		}
		if err != nil || !isMarkdown(file) {
			return err
		}
		data, _ := readRegular(file, maxScriptSize) // What cannot be read refers to nothing.
		mended, err := mend(file, string(data))
		if err != nil || mended == string(data) {
			return err
		}
		return os.WriteFile(file, []byte(mended), 0o600)
	})
}

// linkedFile returns the name in a plugin of the file that a link in dir leads to.
func linkedFile(link, dir, skill, plugin string) (name string, found bool) {
	link, err := url.PathUnescape(link)
	if err != nil || !strings.Contains(link, "../") || strings.HasPrefix(link, "/") || isFolder(filepath.Join(dir, link)) {
		return "", false
	}
	return nameInPlugin(filepath.Join(dir, link), skill, plugin)
}

// nameInPlugin names a file or folder of a plugin, unless that is the skill's own, or hidden.
func nameInPlugin(file, skill, plugin string) (name string, found bool) {
	file = paths.Real(file)
	_, isOwn := paths.Within(skill, file)
	name, inside := paths.Within(plugin, file)
	isHidden := slices.ContainsFunc(strings.Split(name, "/"), func(step string) bool { return strings.HasPrefix(step, ".") })
	return name, inside && !isOwn && !isHidden && exists(file)
}
