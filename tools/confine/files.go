package confine

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/fault"
	"squadls/internal/paths"
	"squadls/internal/sandbox"
	"squadls/tools/policy"
)

// rootSecrets are in the system's folders, and matter where the user is root, as in a container.
var rootSecrets = []string{"/etc/shadow*", "/etc/gshadow*", "/etc/ssh/ssh_host_*_key", "/etc/ssl/private/*", "/etc/krb5.keytab", "/etc/apt/auth.conf", "/etc/apt/auth.conf.d/*"}

// systemSettings are hidden if they hold a credential.
var systemSettings = []string{"/etc/environment", "/etc/npmrc", "/etc/pip.conf", "/etc/gitconfig", "/etc/uv/uv.toml", "/usr/local/etc/npmrc", "/etc/maven/settings.xml"}

// readable returns what a command can read, and what is taken out of that.
func (b Box) readable(args []string, text string, allHosts bool) (read, hide []string) {
	home, workspace := b.Policy.Places()
	read, hide = b.listed(b.Policy.Readable), append([]string{home, b.userHome()}, b.Hide...)
	named := slices.Clone(read)
	if b.Dir == workspace {
		hide = append(hide, b.protectedFiles()...)
	} else {
		hide = append(hide, cmp.Or(b.Project, workspace))
	}
	read = slices.Concat(read, sandbox.System, b.Write, []string{cmp.Or(b.Top, b.Dir)})
	if allHosts {
		read = append(read, "/etc/resolv.conf") // It is often a link out of /etc.
	}
	if b.Read != nil {
		read = append(read, b.Read(text)...)
	}
	if keepsDefault(b.Policy.Readable) {
		installed, secrets := b.toolchains()
		read, hide = slices.Concat(read, installed, b.userCaches(), b.harmlessSettings(), b.certificates()), append(hide, secrets...)
	}
	// Only the user's config gives a command as a list, so the files in it are meant to be used.
	for _, arg := range args {
		if info, err := os.Stat(arg); err == nil && filepath.IsAbs(arg) && info.Mode().IsRegular() {
			read = append(read, arg, installationOf(filepath.Dir(paths.Real(arg)), paths.Real(b.userHome())))
		}
	}
	for _, pattern := range rootSecrets {
		if os.Geteuid() == 0 {
			found, _ := filepath.Glob(pattern)
			hide = append(hide, found...)
		}
	}
	hide = append(hide, slices.DeleteFunc(slices.Clone(systemSettings), func(path string) bool { return !holdsCredential(path) })...)
	hide = slices.DeleteFunc(hide, func(path string) bool { return slices.Contains(named, path) || path == b.Dir })
	logins := policy.LoginsIn(home)
	return slices.DeleteFunc(read, func(path string) bool { return slices.Contains(named, path) && within(logins, path) }), append(hide, logins)
}

// protectedFiles finds those of the user's own folder, down to where people keep them.
func (b Box) protectedFiles() (found []string) {
	const maxDepth = 4
	protects := b.Policy.Protector()
	_ = filepath.WalkDir(b.Dir, func(path string, entry fs.DirEntry, _ error) error {
		name, _ := paths.Within(b.Dir, path)
		switch {
		case entry == nil:
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules" || strings.Count(name, "/") >= maxDepth && !protects(name)):
			return fs.SkipDir
		case !entry.IsDir() && protects(name):
			found = append(found, path)
		}
		return nil
	})
	return found
}

// writable returns the folders in which a command may write, besides its home and caches.
func (b Box) writable() ([]string, error) {
	folders := []string{b.Scratch}
	if !b.ReadOnly {
		folders = append(append(folders, cmp.Or(b.Top, b.Dir)), b.Write...)
	}
	home, workspace := b.Policy.Places()
	for _, entry := range b.Policy.Writable {
		folder := filepath.Clean(paths.ExpandTo(b.userHome(), entry))
		switch {
		case strings.HasPrefix(folder+"/", "~/"):
			return nil, fault.BadConfig.Errorf("policy.writable lists %q, but HOME is not set; give the whole path", entry)
		case entry == policy.Defaults || filepath.IsLocal(folder): // Dir's own rule decides. One of its own could follow a link that an agent made.
			continue
		}
		folder = paths.From(b.Dir, folder)
		for _, place := range []string{workspace, home} {
			if within(folder, place) {
				return nil, fault.BadConfig.Errorf("policy.writable lists %q, which would let commands change %s; list only the folders that they need", entry, place)
			}
		}
		if within(b.Dir, folder) {
			continue
		}
		if !paths.Exists(folder) { // The sandbox can allow only what is there.
			if err := os.MkdirAll(folder, 0o700); err != nil {
				return nil, fmt.Errorf("policy.writable lists %q, which cannot be made (%w); correct or remove it", entry, err)
			}
		}
		folders = append(folders, folder)
	}
	return folders, nil
}

// listed returns the paths in a list of the config. A relative one starts at the user's project.
func (b Box) listed(entries []string) (found []string) {
	_, workspace := b.Policy.Places()
	for _, entry := range entries {
		if entry != policy.Defaults {
			found = append(found, filepath.Clean(paths.From(workspace, paths.ExpandTo(b.userHome(), entry))))
		}
	}
	return found
}

func keepsDefault(list []string) bool { return list == nil || slices.Contains(list, policy.Defaults) }

func (b Box) userHome() string { return b.getenv("HOME") }

// inUserHome returns nothing if there is no home.
func (b Box) inUserHome(name string) string {
	if b.userHome() == "" {
		return ""
	}
	return filepath.Join(b.userHome(), name)
}

// within reports whether path is folder, or lies in it.
func within(folder, path string) bool {
	_, inside := paths.Within(paths.Real(folder), paths.Real(path))
	return inside && folder != "" && path != ""
}

// RestoreDir removes a link that a command has put in the place of Dir, or of a folder
// between it and Top. Whatever works in Dir from outside the sandbox would follow it.
func (b Box) RestoreDir() error {
	name, inside := paths.Within(b.Top, b.Dir)
	if !inside || name == "." || b.Top == "" {
		return nil
	}
	path := b.Top
	for step := range strings.SplitSeq(name, "/") {
		path = filepath.Join(path, step)
		if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return errors.Join(os.Remove(path), os.MkdirAll(b.Dir, 0o777))
		}
	}
	return nil
}
