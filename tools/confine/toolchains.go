package confine

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"squadls/internal/paths"
	"squadls/internal/process"
	"squadls/internal/sandbox"
)

// installedInHome holds where version managers keep toolchains, and their choice among them.
// They look in $HOME, so these are linked into the box's.
var installedInHome = strings.Fields(`
	.rustup .pyenv .rbenv .nvm .volta .asdf .sdkman .jdks .tool-versions .nix-profile .local/lib .local/share/fnm
	.local/share/mise .local/state/mise .local/share/uv/python .local/share/uv/tools .local/share/pipx/venvs
	.gradle/jdks .cache/ms-playwright .cache/Cypress .cache/puppeteer`)

// installationSettings are the files of an installation that may hold a token.
var installationSettings = strings.Fields(`etc/npmrc pip.conf .condarc condarc conf/settings.xml`)

// toolchains returns the programs on PATH with their installations, and the secrets among those.
func (b Box) toolchains() (read, hide []string) {
	var places []string
	for _, entry := range named(b.Env, installVariables) {
		_, path, _ := strings.Cut(entry, "=")
		places = append(places, path)
	}
	for _, name := range installedInHome {
		places = append(places, b.inUserHome(name))
	}
	for _, dir := range filepath.SplitList(process.Getenv(b.Env, "PATH")) {
		if !filepath.IsAbs(dir) || !exists(dir) {
			continue
		}
		if places = append(places, dir, b.installationOf(filepath.Join(dir, "program"))); !b.inSystem(dir) {
			for _, program := range linkedFrom(dir) {
				places = append(places, program, b.installationOf(program))
			}
		}
	}
	slices.Sort(places)
	home, workspace := b.Policy.Places()
	for _, place := range slices.Compact(places) {
		if !filepath.IsAbs(place) || !exists(place) || within(place, b.userHome()) || within(workspace, place) || within(place, home) {
			continue
		}
		read = append(read, place)
		for _, name := range installationSettings {
			if path := filepath.Join(place, name); holdsCredential(path) {
				hide = append(hide, path)
			}
		}
	}
	return read, hide
}

func (b Box) inSystem(path string) bool {
	return !strings.HasPrefix(path, b.userHome()) && slices.ContainsFunc(sandbox.System, func(folder string) bool { return strings.HasPrefix(path+"/", folder+"/") })
}

// installationOf returns the folder that a program needs, or nothing. That is its package if it is in
// node_modules, and else what holds its bin, if that has libraries and is not someone's project.
func (b Box) installationOf(program string) string {
	program = paths.Real(program)
	if at := strings.Index(program, "/node_modules/"); at >= 0 {
		return program[:at] + "/node_modules"
	}
	bin := filepath.Dir(program)
	top := filepath.Dir(bin)
	switch {
	case !slices.Contains([]string{"bin", "sbin", "condabin"}, filepath.Base(bin)), top == paths.Real(b.inUserHome(".local")), exists(top, ".git"):
		return ""
	case exists(top, "lib"), exists(top, "libexec"):
		return top
	}
	return ""
}

type linksIn struct {
	changed time.Time
	targets []string
}

// links holds a [linksIn] for each folder, since some have hundreds.
var links sync.Map

// linkedFrom returns the files that the links in a folder lead to.
func linkedFrom(dir string) (targets []string) {
	info, err := os.Stat(dir)
	if err != nil {
		return nil
	}
	if known, found := links.Load(dir); found && known.(linksIn).changed.Equal(info.ModTime()) {
		return known.(linksIn).targets
	}
	entries, _ := os.ReadDir(dir)
	realDir := paths.Real(dir)
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink == 0 {
			continue
		}
		target := paths.Real(filepath.Join(dir, entry.Name()))
		if file, err := os.Stat(target); err == nil && file.Mode().IsRegular() && filepath.Dir(target) != realDir {
			targets = append(targets, target)
		}
	}
	links.Store(dir, linksIn{info.ModTime(), targets})
	return targets
}
