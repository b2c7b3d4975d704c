package wiki

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// spellings returns the ways in which a Markdown link may try to name a file. Each
// way has the same index for any file, and those that are usual come first.
func (w *Wiki) spellings(from, file string) (all []string) {
	o := w.origin(from)
	all = append(all, o.usualSpelling(file))
	for _, name := range []string{
		relative(o.dir, file), relative(o.top, file), "/" + relative(o.top, file), relative(w.workspace, file), "/" + relative(w.workspace, file),
		relative(trimExtension(from), file), filepath.Base(file), "@site/" + relative(o.home, file), "/" + relative(filepath.Join(o.home, "static"), file),
	} {
		stem := trimExtension(name)
		folder := stem
		if base := path.Base(stem); base == "index" || base == "README" {
			folder = path.Dir(stem)
		}
		all = append(all, name, stem, stem+".html", folder, path.Join(folder, "index.html"))
	}
	var route, nearby string
	if to := w.origin(file); o.dialect == docusaurus && to.dialect == docusaurus && to.home == o.home && IsMarkdown(file) {
		route = path.Clean(w.routeOf(to))
		nearby = relative(urlFolder(w.routeOf(o)), route)
	}
	return append(all, route, nearby)
}

// usualSpelling returns the path that a new Markdown link to a file should have.
func (o origin) usualSpelling(file string) string {
	switch slug := hyphenated(trimExtension(relative(o.top, file))); {
	case !o.hosted || !IsMarkdown(file) || isRelative(slug):
		return relative(o.dir, file)
	case o.dialect == githubWiki:
		return path.Base(slug)
	default:
		return slug
	}
}

// spell returns the first of some paths that leads from a Markdown file to another file, or "".
func (w *Wiki) spell(from, file string, names []string) string {
	i := slices.IndexFunc(names, func(name string) bool {
		if name == "" {
			return false
		}
		found, _ := w.locate(from, name)
		return found == file
	})
	if i < 0 {
		return ""
	}
	return names[i]
}

var inDestination = strings.NewReplacer("%", "%25", " ", "%20", "(", "%28", ")", "%29", "#", "%23", "?", "%3F", "<", "%3C", ">", "%3E")

var inAttribute = strings.NewReplacer(`"`, "%22", "'", "%27")

// asDestination returns a path as it is written at an offset.
func (d Doc) asDestination(name string, at int) string {
	switch name = inDestination.Replace(name); d.Text[max(0, at-1):at] {
	case "<":
		return strings.ReplaceAll(name, "%20", " ")
	case `"`, "'":
		return inAttribute.Replace(name)
	}
	return name
}
