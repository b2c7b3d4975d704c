package wiki

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"regexp"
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
	docsPlugin  = lazy.Regexp(`content-docs["'],([^\]]*)`)
	docsSidebar = lazy.Regexp(`\bsidebarPath["']?:[^"',]*["']([^"']+?)(?:\.(?:js|ts|json))?["']`)
	docsPath    = lazy.Regexp(`\bpath["']?:\s*["']([^"']+)["']`)
	docsRoute   = lazy.Regexp(`\brouteBasePath["']?:\s*["']([^"']*)["']`)
	// The slug of an index page that a sidebar generates, or the path of a redirect.
	otherRoute   = lazy.Regexp(`\b(?:slug|from)["']?:\s*["']([^"']+)["']`)
	mdxImport    = lazy.Regexp(`(?m)^import\s.*["']([^"']+\.mdx?)["']|<APITable|^#+ [^\x60\n]*\{[a-z]`)
	numberPrefix = lazy.Regexp(`(^|/)\d+\s*[-_.]+\s*([^-_.\s\d/])`)
)

// docusaurusAt returns a site for each docs plugin, and for the preset's docs.
func (s *scanner) docusaurusAt(dir string) (sites []*site) {
	config := s.readAll(dir, "docusaurus.config", ".js", ".ts", ".mjs")
	if config == "" {
		return nil
	}
	for _, plugin := range docsPlugin().FindAllStringSubmatch(config, -1) {
		if docsPath().MatchString(plugin[1]) || !strings.Contains(plugin[1], "id:") { // Or else its folder is not written out.
			sites = append(sites, s.docsWith(dir, plugin[1]))
		}
	}
	preset := docsPlugin().ReplaceAllString(config, "")
	sites = append(sites, s.docsWith(dir, firstGroup(docsOptions(), preset)))

	var redirects []string
	for _, found := range sites {
		redirects = append(redirects, found.redirects...)
		redirects = append(redirects, otherRoutes(config, found.route)...)
		redirects = append(redirects, path.Join(found.route, "tags")) // Each plugin generates this page.
	}
	for _, found := range sites {
		found.redirects = redirects
	}
	return sites
}

// docsWith returns the site that the options of one docs plugin describe.
func (s *scanner) docsWith(dir, options string) *site {
	found := &site{dialect: docusaurus, home: dir, top: filepath.Join(dir, "docs"), route: "/docs"}
	if name := firstGroup(docsPath(), options); name != "" && s.has(dir, name) {
		found.top = filepath.Join(dir, name)
	}
	if match := docsRoute().FindStringSubmatch(options); match != nil {
		found.route = path.Join("/", match[1])
	}
	if sidebars := cmp.Or(firstGroup(docsSidebar(), options), "sidebars"); filepath.IsLocal(sidebars) {
		found.redirects = otherRoutes(s.readAll(dir, sidebars, ".js", ".ts", ".json"), found.route)
	}
	return found
}

// readAll joins the files that have a name and any of some extensions.
func (s *scanner) readAll(dir, name string, extensions ...string) (text string) {
	for _, extension := range extensions {
		text += s.read(dir, name+extension)
	}
	return text
}

func otherRoutes(config, base string) (routes []string) {
	for _, match := range otherRoute().FindAllStringSubmatch(config, -1) {
		routes = append(routes, path.Join("/", match[1]), path.Join(base, match[1]))
	}
	return routes
}

func firstGroup(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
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
	return "", routes.folders[path.Dir(route)] && !routes.folders[route] && !slices.Contains(from.redirects, route)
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

// routes are the URLs of the saved pages of all the docs that one config names, with no slash at the end.
type routes struct {
	files   map[string]string
	folders map[string]bool // all but the site's top
}

func (w *Wiki) routes(of *site) routes {
	w.routesLock.Lock()
	defer w.routesLock.Unlock()
	if known, found := w.routesOf[of.home]; found {
		return known
	}
	saved, urls := &Wiki{listing: w.listing}, make([]string, len(w.pages))
	inParallel(context.Background(), w.pages, func(i int, p *Page) {
		if page := saved.origin(p.File); page.dialect == of.dialect && page.home == of.home {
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
		w.routesOf = map[string]routes{}
	}
	w.routesOf[of.home] = all
	return all
}
