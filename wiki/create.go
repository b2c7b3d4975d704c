package wiki

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/fault"
	"squadls/internal/lazy"
	"squadls/internal/paths"
)

// maxNameBytes is what common file systems allow for one segment.
const maxNameBytes = 255

// unsafeSegment matches what some system refuses in a file's name, or a link cannot spell.
var unsafeSegment = lazy.Regexp(`(?i)[\x00-\x1f\x7f\\:*?"<>|#^\[\]]|^[. ]|[. ]$|^$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)

// NewPagePath returns the file for a new page, so that [[name]] in the file near
// leads to it. That is beside near if it is a page, or else in the first wiki
// folder that exists, or else in the home. The file may exist already.
func (w *Wiki) NewPagePath(name, near string) (file string, err error) {
	if name = strings.TrimSpace(name); !IsMarkdown(name) {
		name += ".md"
	}
	for segment := range strings.SplitSeq(strings.TrimPrefix(name, "/"), "/") {
		if isStep := segment == "." || segment == ".."; len(segment) > maxNameBytes || !isStep && unsafeSegment().MatchString(segment) {
			return "", fault.Invalid.Errorf(`%q cannot name a page: use up to %d bytes, none of \:*?"<>|#^[], no dot or space at either end, and no device name such as NUL`, name, maxNameBytes)
		}
	}
	if len(w.roots) == 0 {
		return "", fault.Invalid.Errorf("there is no folder for the page %q; name one in wiki.dirs", name)
	}
	r, dir := w.rootFor(near), w.dirOf(near)
	if !isRelative(name) && (strings.Contains(name, "/") || !w.Holds(near)) {
		dir, name = r.dir, strings.TrimPrefix(name, path.Base(r.path)+"/")
	}
	if file = paths.Real(filepath.Join(dir, name)); !w.Holds(file) {
		return "", fault.Invalid.Errorf("%q cannot name a page: it leads out of the wiki's folders, or to an ignored file", name)
	}
	return file, nil
}

func (w *Wiki) rootFor(near string) root {
	i := slices.IndexFunc(w.roots, func(r root) bool { return IsMarkdown(near) && contains(r.dir, near) })
	if i < 0 {
		i = slices.IndexFunc(w.roots, func(r root) bool {
			info, err := os.Stat(r.dir)
			return !r.home && err == nil && info.IsDir()
		})
	}
	return w.roots[max(0, i)]
}
