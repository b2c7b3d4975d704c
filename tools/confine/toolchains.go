package confine

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"squadls/internal/paths"
	"squadls/internal/sandbox"
)

// installedInHome holds where version managers keep toolchains, and their choice among them.
// They look in $HOME, so these are linked into the box's.
var installedInHome = strings.Fields(`
	.rustup .pyenv .rbenv .nvm .volta .asdf .sdkman .jdks .tool-versions .nix-profile .local/lib .local/share/fnm
	.local/share/mise .local/state/mise .local/share/uv/python .local/share/uv/tools .local/share/pipx/venvs
	.gradle/jdks .cache/ms-playwright .cache/Cypress .cache/puppeteer`)

// installationSettings are the files of an installation that may hold a token.
var installationSettings = strings.Fields(`
	etc/npmrc pip.conf .condarc condarc conf/settings.xml versions/node/*/etc/npmrc versions/*/pip.conf
	installs/*/*/etc/npmrc candidates/maven/*/conf/settings.xml`)

type foundToolchains struct {
	key        string
	at         time.Time
	read, hide []string
}

// lastToolchains is kept for a minute, since finding them takes longer than a short command does.
var lastToolchains atomic.Pointer[foundToolchains]

// toolchains returns the programs on PATH with their installations, and the secrets among those.
func (b Box) toolchains() (read, hide []string) {
	home, workspace := b.Policy.Places()
	key := strings.Join(append(named(b.Env, installVariables), b.getenv("PATH"), b.userHome(), home, workspace), "\x00")
	last := lastToolchains.Load()
	if last == nil || last.key != key || time.Since(last.at) > time.Minute {
		last = &foundToolchains{key: key, at: time.Now()}
		last.read, last.hide = b.findToolchains()
		lastToolchains.Store(last)
	}
	return last.read, last.hide
}

func (b Box) findToolchains() (read, hide []string) {
	var places []string
	for _, entry := range named(b.Env, installVariables) {
		_, path, _ := strings.Cut(entry, "=")
		places = append(places, path)
	}
	for _, name := range installedInHome {
		places = append(places, b.inUserHome(name))
	}
	home, workspace := b.Policy.Places()
	userHome := paths.Real(b.userHome())
	for _, dir := range filepath.SplitList(b.getenv("PATH")) {
		// The project's own links could lead anywhere.
		if !filepath.IsAbs(dir) || leadsThrough(paths.Real(cmp.Or(b.Project, workspace)), dir) {
			continue
		}
		dir, err := filepath.EvalSymlinks(dir)
		if err != nil {
			continue
		}
		if places = append(places, installationOf(dir, userHome)); inSystem(dir, userHome) {
			continue
		}
		places = append(places, dir)
		for _, program := range linkedFrom(dir) {
			if top := installationOf(filepath.Dir(program), userHome); top != "" {
				program = top
			}
			places = append(places, program)
		}
	}
	slices.Sort(places)
	home, workspace = paths.Real(home), paths.Real(workspace)
	holds := func(folder, path string) bool { _, inside := paths.Within(folder, path); return inside }
	for _, place := range slices.Compact(places) {
		info, err := os.Stat(place)
		if err != nil || !filepath.IsAbs(place) {
			continue
		}
		if place = paths.Real(place); holds(place, userHome) || holds(workspace, place) || holds(place, home) {
			continue
		}
		read = append(read, place)
		for _, name := range installationSettings {
			if info.IsDir() {
				found, _ := fs.Glob(os.DirFS(place), name)
				for _, name := range found {
					if path := filepath.Join(place, name); holdsCredential(path) {
						hide = append(hide, path)
					}
				}
			}
		}
	}
	return read, hide
}

// leadsThrough reports whether a path, or a folder on the way to it, is in the project.
func leadsThrough(project, path string) bool {
	_, inside := paths.Within(project, paths.Real(path))
	return inside || filepath.Dir(path) != path && leadsThrough(project, filepath.Dir(path))
}

func inSystem(path, userHome string) bool {
	return !strings.HasPrefix(path, userHome) && slices.ContainsFunc(sandbox.System, func(folder string) bool { return strings.HasPrefix(path+"/", folder+"/") })
}

// installationOf returns the folder that the programs in a real folder need, or nothing. That is their
// node_modules, if any, and else what holds their bin, if that has libraries and is not someone's project.
func installationOf(bin, userHome string) string {
	if before, _, found := strings.Cut(bin, "/node_modules/"); found {
		return before + "/node_modules"
	}
	top := filepath.Dir(bin)
	switch {
	case filepath.Base(bin) == "shims" && (paths.Exists(top, "versions") || paths.Exists(top, "installs")):
		return top // A version manager, which is often a clone.
	case !slices.Contains([]string{"bin", "sbin", "condabin"}, filepath.Base(bin)), top == filepath.Join(userHome, ".local"), paths.Exists(top, ".git"):
		return ""
	case paths.Exists(top, "lib"), paths.Exists(top, "libexec"):
		return top
	}
	return ""
}

// linkedFrom returns the programs that the links in a real folder lead to.
func linkedFrom(dir string) (targets []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink == 0 {
			continue
		}
		target := paths.Real(filepath.Join(dir, entry.Name()))
		if file, err := os.Stat(target); err == nil && file.Mode().IsRegular() && file.Mode()&0o111 != 0 && filepath.Dir(target) != dir {
			targets = append(targets, target)
		}
	}
	return targets
}
