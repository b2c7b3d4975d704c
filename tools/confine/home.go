package confine

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/paths"
	"squadls/internal/sandbox"
)

// A home is the folder that a box's commands have as $HOME. It has the user's settings without their secrets,
// and links to toolchains and caches. Commands can change it, so it is written only through an [os.Root].
type home struct {
	own    *os.Root
	caches *caches // nil if they are not shared with other tasks
	env    []string
}

// homeFolder lies beside the scratch folder, where no command could put a link in its place.
func (b Box) homeFolder() string {
	switch {
	case slices.ContainsFunc(b.listed(b.Policy.Writable), func(folder string) bool { return within(folder, b.userHome()) }):
		return b.userHome() // The user has opened it.
	case b.Agent != nil:
		return b.Scratch + "-" + b.Agent.Name // Other commands must not read its login.
	}
	return b.Scratch + "-home"
}

// PnpmStore returns where commands have pnpm's store, or nothing if they have the user's.
func (b Box) PnpmStore() string {
	if !b.Sandboxed() || b.homeFolder() == b.userHome() {
		return ""
	}
	return filepath.Join(b.Scratch+"-home", pnpmFolder, "store")
}

// makeHome brings the home up to date, and adds it to the rules. It must be released.
func (b Box) makeHome(rules *sandbox.Policy) (h *home, err error) {
	dir := b.homeFolder()
	h = &home{env: named(b.passedEnv(), []string{"JAVA_TOOL_OPTIONS"})}
	h.env = withJavaOptions(h.env, `"-Djava.io.tmpdir=`+b.Scratch+`"`)
	if holdsCredential("/etc/gitconfig") {
		h.env = append(h.env, "GIT_CONFIG_NOSYSTEM=1")
	}
	if dir == b.userHome() {
		h.env = append(h.env, "HOME="+b.userHome())
		return h, nil
	}
	h.env = withJavaOptions(append(h.env, "HOME="+dir, "PNPM_HOME="+filepath.Join(dir, pnpmFolder)), `"-Duser.home=`+dir+`"`)
	rules.Write = append(rules.Write, dir)
	if h.own, err = openRoot(dir); err == nil && keepsDefault(b.Policy.Writable) {
		err = b.shareCaches(h, rules)
	}
	if err == nil && b.Agent != nil {
		err = b.copyState(h, rules)
	}
	if err != nil {
		h.release()
		return nil, err
	}
	b.fill(h)
	return h, nil
}

func (b Box) shareCaches(h *home, rules *sandbox.Policy) (err error) {
	if h.caches, err = b.openCaches(); err != nil {
		return err
	}
	dir := h.caches.Name()
	// Go's build cache goes by the paths of modules, so those must be the same in each task.
	rules.Write, h.env = append(rules.Write, dir), append(h.env, "GOPATH="+filepath.Join(dir, "go"))
	return b.layerGoCache(h, rules)
}

// fill makes the links and the settings. It can fail only for what a command has put in the way, at its own cost.
func (b Box) fill(h *home) {
	for _, path := range b.listed(slices.Concat(b.Policy.Readable, b.Policy.Writable, b.Policy.Sockets)) {
		if name, inside := paths.Within(b.userHome(), path); inside && name != "." {
			h.link(name, path)
		}
	}
	for _, name := range installedInHome {
		h.link(name, b.inUserHome(name))
	}
	for _, name := range cacheFolders {
		if h.caches != nil && !paths.Exists(h.own.Name(), name) && h.caches.MkdirAll(name, 0o700) == nil {
			_, _ = h.own.MkdirAll(filepath.Dir(name), 0o700), h.own.Symlink(filepath.Join(h.caches.Name(), name), name)
		}
	}
	named := b.listed(b.Policy.Readable)
	for _, file := range settingsFiles {
		path := file.path(b)
		if text := readSettings(path); text != nil {
			if !slices.ContainsFunc(named, func(folder string) bool { return within(folder, path) }) {
				text = file.clean(text)
			}
			_ = h.write(file.name, text)
		}
	}
}

func openRoot(dir string) (*os.Root, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return os.OpenRoot(dir)
}

// link makes a name in the home lead to one of the user's files or folders, if that exists.
func (h *home) link(name, target string) {
	root := h.own
	if h.caches != nil && slices.ContainsFunc(cacheFolders, func(folder string) bool { return strings.HasPrefix(name, folder+"/") }) {
		root = h.caches.Root
	}
	if paths.Exists(target) {
		_, _ = root.MkdirAll(filepath.Dir(name), 0o700), root.Symlink(target, name)
	}
}

// write replaces a file, whatever is there. Opening a pipe that a command had left would block.
func (h *home) write(name string, text []byte) error {
	if err := h.own.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := h.own.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return create(h.own, name, text)
}

func create(root *os.Root, name string, content []byte) error {
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

func (h *home) release() {
	if h.own != nil {
		_ = h.own.Close()
	}
	if h.caches != nil {
		h.caches.close()
	}
}
