package wiki

import (
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/paths"
)

// plain is Markdown as GitHub or GitLab shows it among a repository's files.
var plain = &dialect{name: "plain Markdown", locate: locatePlain, slugs: []func(string) string{githubSlug, olderGitLabSlug}, repeat: "-", wikiLinks: true, htmlLinks: true}

func locatePlain(w *Wiki, from origin, path string) (string, bool) {
	starts := []string{from.dir}
	isRooted := strings.HasPrefix(path, "/")
	if isRooted {
		starts = []string{w.workspace, from.top}
	}
	if file := w.first(starts, path, asWritten, asPage, asHTML); file != "" {
		return file, false
	}
	if isRooted { // It may be a URL on the host, such as /issues.
		folder, _, _ := strings.Cut(path[1:], "/")
		return "", IsMarkdown(path) || paths.Exists(w.workspace, folder)
	}
	file := filepath.Join(from.dir, path)
	return "", !strings.HasSuffix(path, ".html") && (contains(w.workspace, file) || contains(from.top, file))
}

// otherBuilder is for sites whose URLs and anchors follow rules that are not known here.
var otherBuilder = &dialect{name: "another site builder", locate: locateByFile, generates: hasTemplate}

// otherBuilders are the config files of Jekyll, Hugo, Sphinx, VitePress, VuePress, docsify, Mintlify, GitBook,
// DocFX, and any that npm installs.
var otherBuilders = []string{
	"_config.yml", "hugo.toml", "hugo.yaml", "_index.md", "conf.py", ".vitepress", ".vuepress", "index.html",
	"mint.json", "docs.json", ".gitbook", "docfx.json", "package.json",
}

func locateByFile(w *Wiki, from origin, path string) (string, bool) {
	starts := []string{from.dir, from.top}
	if strings.HasPrefix(path, "/") {
		starts = []string{from.top, w.workspace}
	}
	file := w.first(starts, path, asWritten, asPage, asHTML, asFolder)
	return file, file == "" && IsMarkdown(path) && !strings.HasPrefix(path, "/") && contains(from.top, filepath.Join(from.dir, path))
}

func hasTemplate(_ reader, page *source, _ string) bool {
	return slices.ContainsFunc([]string{"{%", "{{<", "{{%", "```{", "@include", "[!INCLUDE", "\nimport "}, func(mark string) bool {
		return strings.Contains(page.Text, mark)
	})
}
