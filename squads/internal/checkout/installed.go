package checkout

import (
	"bytes"
	"context"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"squadls/internal/paths"
	"squadls/squads/internal/change"
	"squadls/squads/internal/mirror"
)

// maxScriptBytes separates scripts and path files, which may name the user's folder, from programs and libraries.
const maxScriptBytes = 256 << 10

// caches are not copied, so that tools make their own in the checkout.
var caches = []string{".cache", ".vite", ".vite-temp", ".vitest", ".tmp", ".astro", "__pycache__"}

// copyInstalled copies the folders of dependencies. Links would be quicker, but a check that
// generates code or installs a package would write through them, into the user's folder.
func (c Checkout) copyInstalled(ctx context.Context, m *mirror.Mirror) error {
	var names []string
	for _, folder := range c.Around.Installed {
		if runtime.GOOS != "windows" { // There, making symlinks takes a privilege.
			names = append(names, mirror.Leaves(c.region(), folder, func(name string) bool {
				return slices.Contains(caches, path.Base(name)) && c.isOutsidePackages(name)
			})...)
		}
	}
	var files []mirror.File
	for i, stamp := range mirror.Stat(c.region(), names) {
		if isFile(stamp) || stamp.Mode.IsDir() {
			files = append(files, mirror.File{Name: names[i], Stamp: stamp})
		}
	}
	redirect := c.redirector()
	_, err := m.Sync(ctx, installedLayer, mirror.Origin{
		Root: c.region(),
		Link: c.relinkInstalled,
		Rewrite: func(name string, size int64) func([]byte) []byte {
			if base := path.Base(name); size > maxScriptBytes || base == "pyvenv.cfg" || !c.isOutsidePackages(name) && base != "direct_url.json" {
				return nil
			}
			return redirect
		},
	}, files)
	return err
}

// isOutsidePackages reports whether a file is the installer's own, such as a script or an editable install.
func (c Checkout) isOutsidePackages(name string) bool {
	dir := path.Dir(name)
	return path.Base(dir) == ".bin" || path.Base(dir) == "site-packages" || slices.Contains(c.Around.Installed, strings.TrimSuffix(dir, "/bin"))
}

// copies maps the user's folders to theirs.
func (c Checkout) copies() map[string]string {
	copies := c.SiblingCopies()
	copies[c.Project] = c.Top
	return copies
}

// redirector returns a function that points the paths in a text at the checkout.
func (c Checkout) redirector() func([]byte) []byte {
	copies := c.copies()
	var originals []string
	for _, original := range slices.Backward(slices.Sorted(maps.Keys(copies))) { // The longest match comes first.
		originals = append(originals, regexp.QuoteMeta(original))
	}
	mention := regexp.MustCompile(`(` + strings.Join(originals, "|") + `)([/'":\s]|$)`)
	return func(text []byte) []byte {
		if bytes.Contains(text, []byte{0}) {
			return text
		}
		return mention.ReplaceAllFunc(text, func(found []byte) []byte {
			parts := mention.FindSubmatch(found)
			return append([]byte(copies[string(parts[1])]), parts[2]...)
		})
	}
}

// relink keeps a build from reaching the user's files through an absolute link.
func (c Checkout) relink(name, target string) string {
	if !filepath.IsAbs(target) {
		return target
	}
	for original, itsCopy := range c.copies() {
		if inner, inside := paths.Within(original, paths.Real(target)); inside {
			target, _ = paths.Within(change.Folder(c.Region()).Path(path.Dir(name)), filepath.Join(itsCopy, inner))
			break
		}
	}
	return target
}

// relinkInstalled also keeps a relative link to what has not been copied from dangling. It does not resolve the
// target's last link, since that may be a virtual environment's way to its interpreter.
func (c Checkout) relinkInstalled(name, target string) string {
	folder := change.Folder(c.region()).Path(path.Dir(name))
	place := paths.From(paths.Real(folder), target)
	for _, place := range []string{place, filepath.Join(paths.Real(filepath.Dir(place)), filepath.Base(place))} {
		for original, itsCopy := range c.copies() {
			if inner, inside := paths.Within(original, place); inside {
				target, _ = paths.Within(change.Folder(c.Region()).Path(path.Dir(name)), filepath.Join(itsCopy, inner))
				return target
			}
		}
	}
	if _, inside := paths.Within(paths.Real(folder), place); inside && !filepath.IsAbs(target) {
		return target
	}
	return place
}
