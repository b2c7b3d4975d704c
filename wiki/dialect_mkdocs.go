package wiki

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/unicode/norm"

	"squadls/internal/lazy"
	"squadls/internal/paths"
)

var mkdocs = &dialect{
	name: "MkDocs", locate: locateInMkDocs, generates: mkdocsGenerates,
	slugs: []func(string) string{pythonSlug, slugWithoutEmoji}, repeat: "_", numbersEmpty: true, built: true, redefines: true,
}

var (
	// These plugins add pages, or let a link name one in another way.
	pagePlugins = lazy.Regexp(`(?m)^[\s-]*(?:gen-files|api-autonav|autoapi|mkdocs-autoapi|monorepo|multirepo|simple|i18n|autolinks|ezlinks|roamlinks|obsidian[\w-]*)\s*(?::|$)`)
	// A blog's posts have URLs of their own, and an inherited config may have any plugin.
	urlPlugins   = lazy.Regexp(`(?m)^INHERIT:|^[\s-]*(?:material/)?blog\s*(?::|$)`)
	redirectFrom = lazy.Regexp(`(?m)^\s+["']?([^\s"':]+)\.md["']? *:`)
	tocSlugify   = lazy.Regexp(`(?m)^[\s-]*(?:markdown\.extensions\.)?toc:\s*\n(?:[ \t]+(?:permalink\w*|title|toc_\w+|anchorlink\w*|baselevel|marker):.*\n)*[ \t]+(?:slugify|separator):`)
	// An include with no path here is a block of them, or a template.
	mkdocsInclude = lazy.Regexp(`(?m)^[ \t]*(?:-+8<-+(?: +["']([^"':]+))?|\{! *([^!\s]+)|\{\{)|\{%-?\s*(?:include|for)`)
	apiDocs       = lazy.Regexp(`(?m)^[ \t]*::: ?([\w-]+)`)
	hooks         = lazy.Regexp(`(?m)^hooks:`)
	shortcode     = lazy.Regexp(`<!-- ?\w+:(\w.*?)-->`)
	tabLabel      = lazy.Regexp(`(?m)^\s*===[+!]* +"(.*)"`)
	emoji         = lazy.Regexp(`:[a-z0-9_+-]+:`)
)

func (s *scanner) mkdocsAt(dir string) *site {
	text := cmp.Or(s.read(dir, "mkdocs.yml"), s.read(dir, "mkdocs.yaml"))
	if text == "" {
		return nil
	}
	var config struct {
		Dir   yaml.Node `yaml:"docs_dir"`
		Theme struct {
			Dir string `yaml:"custom_dir"`
		}
	}
	_ = yaml.Unmarshal([]byte(text), &config) // What cannot be read has its default.
	var redirects []string
	for _, match := range redirectFrom().FindAllStringSubmatch(text, -1) {
		redirects = append(redirects, strings.TrimSuffix(match[1], "/index"))
	}
	return &site{
		dialect: mkdocs, home: dir, top: filepath.Join(dir, cmp.Or(config.Dir.Value, "docs")),
		hasMorePages: pagePlugins().MatchString(text), hasOwnSlugs: tocSlugify().MatchString(text), hasHooks: hooks().MatchString(text),
		theme: filepath.Join(dir, cmp.Or(config.Theme.Dir, "overrides")), hasMoreURLs: urlPlugins().MatchString(text), redirects: redirects,
	}
}

// locateInMkDocs finds dead what a strict build does: a relative link to a file that is not
// among the docs. Other links go into the site as they are, and so are read as URLs.
func locateInMkDocs(w *Wiki, from origin, path string) (string, bool) {
	if strings.HasPrefix(path, "/") {
		file, url := w.first([]string{from.top}, path, asWritten, asPage, asHTML, asFolder), filepath.Join(from.top, path)
		return file, file == "" && filepath.Dir(url) != from.top && w.mkdocsLacks(from.site, url) // The rest may be the host's.
	}
	if file := w.first([]string{from.dir}, path, asWritten); contains(from.top, file) && !isFolder(file) {
		return file, false
	}
	if filepath.Ext(path) == "" && !IsMarkdown(filepath.Clean(path)) || strings.HasSuffix(path, ".") {
		start := trimExtension(from.file)
		file := w.first([]string{start, from.dir}, path, asPage, asFolder)
		if name := filepath.Base(start); name == "index" || name == "README" {
			start = from.dir
		}
		return file, file == "" && !w.exists(filepath.Join(from.dir, path)) && w.mkdocsLacks(from.site, filepath.Join(start, path))
	}
	name := relative(from.top, filepath.Join(from.dir, path))
	isThemes := !IsMarkdown(name) && (strings.HasPrefix(lastSegment(name), "favicon.") || !isRelative(name) && paths.Exists(from.theme, name))
	return "", !from.hasMorePages && !isThemes
}

// mkdocsLacks reports whether nothing could be served at a URL that no page has. The URL is
// given as a path in the docs. Below a folder that is not there, a build may add anything.
func (w *Wiki) mkdocsLacks(s *site, url string) bool {
	return !s.hasMorePages && !s.hasMoreURLs && contains(s.top, url) && isFolder(filepath.Dir(url)) && !w.exists(url) && !s.isRedirected(url) &&
		!paths.Exists(s.theme, relative(s.top, url)) && !w.mayBeBuilt(url+".md") && !w.mayBeBuilt(filepath.Join(url, "index.md"))
}

// pythonSlug makes an anchor as Python-Markdown does.
func pythonSlug(heading string) string {
	kept := strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return -1
		}
		return r
	}, norm.NFKD.String(heading))
	return hyphens().ReplaceAllString(githubSlug(strings.TrimSpace(kept)), "-")
}

func slugWithoutEmoji(heading string) string {
	return pythonSlug(emoji().ReplaceAllString(heading, ""))
}

func mkdocsGenerates(r reader, page *source, anchor string) bool {
	if strings.HasPrefix(anchor, "__") || strings.Contains(anchor, ":") { // a theme's, or a footnote's
		return true
	}
	for _, tab := range page.matchesInProse(tabLabel()) {
		if label := slug(emoji().ReplaceAllString(tab, ""))[1:]; label != "" && strings.HasSuffix(strings.TrimRight(slug(anchor), "0123456789"), label) {
			return true
		}
	}
	// mkdocstrings names what it documents by its dotted path. Another plugin has a hyphen in its own name.
	isAPI := func(module string) bool {
		return strings.HasPrefix(anchor, module) || strings.Contains(anchor, ".") || strings.Contains(module, "-")
	}
	isShortcodes := func(arguments string) bool { return strings.Contains(slug(arguments), slug(anchor)[1:]) }
	return slices.ContainsFunc(page.matchesInProse(apiDocs()), isAPI) || r.mayInclude(page, mkdocsInclude(), anchor) ||
		page.site.hasHooks && slices.ContainsFunc(page.matching(shortcode(), func(int) bool { return true }), isShortcodes)
}
