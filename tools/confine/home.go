package confine

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/paths"
	"squadls/tools/policy"
)

// A home is the folder that a box's commands have as $HOME. It has the user's settings without their secrets,
// and links to toolchains and caches. Commands can change it, so it is written only through an [os.Root].
type home struct {
	own    *os.Root
	caches *caches // nil if they are not shared with other tasks

	writable, env []string
}

// makeHome brings the home up to date. It must be released.
func (b Box) makeHome() (_ *home, err error) {
	h := new(home)
	defer func() {
		if err != nil {
			h.release()
		}
	}()
	// It lies beside the scratch folder, where no command could put a link in its place.
	dir := b.Scratch + "-home"
	if b.Agent != nil {
		dir = b.Scratch + "-" + b.Agent.Name // Other commands must not read its login.
	}
	if h.own, err = openRoot(dir); err != nil {
		return nil, err
	}
	h.writable, h.env = []string{dir}, append(h.env, "HOME="+dir)
	h.env = withJavaOptions(append(h.env, named(b.passedEnv(), []string{"JAVA_TOOL_OPTIONS"})...), `"-Duser.home=`+dir+`"`, `"-Djava.io.tmpdir=`+b.Scratch+`"`)
	if holdsCredential("/etc/gitconfig") {
		h.env = append(h.env, "GIT_CONFIG_NOSYSTEM=1")
	}
	if b.Policy.Writable == nil || slices.Contains(b.Policy.Writable, policy.Defaults) {
		if h.caches, err = b.openCaches(); err != nil {
			return nil, err
		}
		// Go's build cache goes by the paths of modules, so those must be the same in each task.
		h.writable, h.env = append(h.writable, h.caches.Name()), append(h.env, "GOPATH="+filepath.Join(h.caches.Name(), "go"))
	}
	if b.Agent != nil {
		logins, err := b.copyState(h)
		if err != nil {
			return nil, err
		}
		h.writable = append(h.writable, logins...)
	}

	// What fails from here on is something that a command has put in the way, at its own cost.
	for _, path := range b.listed(slices.Concat(b.Policy.Readable, b.Policy.Writable, b.Policy.Sockets)) {
		if name, inside := paths.Within(b.userHome(), path); inside && name != "." {
			h.link(name, path)
		}
	}
	for _, name := range installedInHome {
		h.link(name, b.inUserHome(name))
	}
	if h.caches != nil {
		for _, name := range cacheFolders {
			if h.caches.MkdirAll(name, 0o700) == nil {
				_, _ = h.own.MkdirAll(filepath.Dir(name), 0o700), h.own.Symlink(filepath.Join(h.caches.Name(), name), name)
			}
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
	return h, nil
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
	if exists(target) {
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
