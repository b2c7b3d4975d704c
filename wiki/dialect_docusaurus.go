package wiki

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/lazy"
	"squadls/internal/markdown"
)

var docusaurus = &dialect{
	name: "Docusaurus", locate: locateInDocusaurus, slugs: []func(string) string{githubSlug}, repeat: "-", built: true, mdx: true,
	generates: mdxGenerates,
}

var (
	// The config is a program, so only options that are written out are seen.
	docsOptions = lazy.Regexp(`(?s)\bdocs["']?:\s*\{(.*?)(?:\b(?:blog|theme|pages):|$)`)
	docsPath    = lazy.Regexp(`\bpath["']?:\s*["']([^"']+)["']`)
	docsRoute   = lazy.Regexp(`\brouteBasePath["']?:\s*["']([^"']*)["']`)
	// The slug of an index page that a sidebar generates, or the path of a redirect.
	otherRoute   = lazy.Regexp(`\b(?:slug|from)["']?:\s*["']([^"']+)["']`)
	mdxImport    = lazy.Regexp(`(?m)^import\s.*["']([^"']+\.mdx?)["']|<APITable|^#+ [^\x60\n]*\{[a-z]`)
	numberPrefix = lazy.Regexp(`(^|/)\d+\s*[-_.]+\s*([^-_.\s\d/])`)
)

func (s *scanner) docusaurusAt(dir string) *site {
	var config, sidebars string
	for _, extension := range []string{".js", ".ts", ".mjs"} {
		config += s.read(dir, "docusaurus.config"+extension)
	}
	if config == "" {
		return nil
	}
	for _, extension := range []string{".js", ".ts", ".json"} {
		sidebars += s.read(dir, "sidebars"+extension)
	}
	found := &site{dialect: docusaurus, home: dir, top: filepath.Join(dir, "docs"), route: "/docs"}
	if options := docsOptions().FindStringSubmatch(config); options != nil {
		if match := docsPath().FindStringSubmatch(options[1]); match != nil && s.has(dir, match[1]) {
			found.top = filepath.Join(dir, match[1])
		}
		if match := docsRoute().FindStringSubmatch(options[1]); match != nil {
			found.route = path.Join("/", match[1])
		}
	}
	for _, match := range otherRoute().FindAllStringSubmatch(config+sidebars, -1) {
		found.redirects = append(found.redirects, path.Join("/", match[1]), path.Join(found.route, match[1]))
	}
	return found
}

// locateInDocusaurus takes a path with an extension for a file, and any other for a URL.
func locateInDocusaurus(w *Wiki, from origin, link string) (string, bool) {
	starts := []string{from.dir, from.top, from.home}
	name, isAliased := strings.CutPrefix(link, "@site/")
	switch {
	case isAliased:
		starts = []string{from.home}
	case strings.HasPrefix(link, "/"):
		starts = []string{from.top, from.home, filepath.Join(from.home, "static")}
	case isRelative(link):
		starts = starts[:1]
	}
	if file := w.first(starts, name, asWritten); file != "" && !isFolder(file) {
		return file, false
	}
	if IsMarkdown(path.Clean(link)) || isAliased {
		return "", true
	}

	route := path.Clean(link)
	if !strings.HasPrefix(link, "/") {
		route = path.Join(urlFolder(w.routeOf(from)), link)
	}
	routes := w.routes(from.site)
	if file := cmp.Or(routes.files[route], routes.files[strings.TrimSuffix(route, ".html")]); file != "" {
		return file, false
	}
	if assetExtension().MatchString(link) {
		return "", !strings.HasPrefix(link, "/") || isFolder(filepath.Join(from.home, "static", path.Dir(link)))
	}
	// The blog, other versions and the site's own pages have URLs too, but not among those of the docs.
	return "", routes.folders[path.Dir(route)] && !routes.folders[route] && !slices.Contains(from.redirects, route) && route != path.Join(from.route, "tags")
}

// mdxGenerates knows of imported pages, tables whose rows are anchors, and headings that are computed.
func mdxGenerates(r reader, page *source, anchor string) bool {
	return r.mayInclude(page, mdxImport(), anchor)
}

var assetExtension = lazy.Regexp(`(?i)\.(?:png|jpe?g|gif|svg|webp|pdf|zip|mp4)$`)

// urlFolder returns what a browser starts a relative link from.
func urlFolder(route string) string { return route[:strings.LastIndexByte(route, '/')+1] }

// routeOf returns a page's URL. That of a folder's index ends with a slash.
func (w *Wiki) routeOf(page origin) string {
	var id, slug string
	if p := w.at(page.file); p != nil {
		text, _, _ := p.read(headBytes) // A page that cannot be read goes by its file's name.
		id, slug = markdown.Address(text)
	}
	written := trimExtension(relative(page.top, page.file))
	folder, name := path.Split(numberPrefix().ReplaceAllString(written, "$1$2"))
	switch base := strings.ToLower(path.Base(written)); {
	case strings.HasPrefix(slug, "/"):
		return strings.TrimSuffix(page.route, "/") + slug
	case slug == "" && (base == "index" || base == "readme" || base == strings.ToLower(path.Base(path.Dir(written)))):
		return strings.TrimSuffix(path.Join(page.route, folder), "/") + "/"
	}
	return path.Join(page.route, folder, cmp.Or(slug, id, name))
}

// routes are the URLs of a site's saved pages, with no slash at the end.
type routes struct {
	files   map[string]string
	folders map[string]bool // all but the site's top
}

func (w *Wiki) routes(of *site) routes {
	w.routesLock.Lock()
	defer w.routesLock.Unlock()
	if known, found := w.routesOf[of]; found {
		return known
	}
	saved, urls := &Wiki{listing: w.listing}, make([]string, len(w.pages))
	inParallel(context.Background(), w.pages, func(i int, p *Page) {
		if page := saved.origin(p.File); page.site == of {
			urls[i] = path.Clean(saved.routeOf(page))
		}
	})
	all := routes{map[string]string{}, map[string]bool{}}
	for i, url := range urls {
		if url != "" {
			all.files[url], all.folders[path.Dir(url)] = w.pages[i].File, path.Dir(url) != "/"
		}
	}
	if w.routesOf == nil {
		w.routesOf = map[*site]routes{}
	}
	w.routesOf[of] = all
	return all
}
