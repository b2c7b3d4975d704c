package toolchain

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"squadls/internal/lazy"
	"squadls/internal/paths"
)

// A PythonEnv is an environment that a check runs in.
type PythonEnv struct {
	// Prefix is its path from Top, or an absolute one if it lies outside.
	Prefix string
	// Sources are the folders, by path from Top, that hold the code of packages that are installed in it.
	Sources []string
	// Spare marks the user's usual Python, which commands get only until setup has made an environment.
	Spare bool
}

// These name environments in a copy's Home. Commands use the first where there is no .venv.
const pythonFolder, spareFolder = "python", "python-spare"

// activePython returns the environment that commands in a copy use, if there is one yet.
func (c Copy) activePython() string {
	for dir := range c.upward() {
		if venv := filepath.Join(dir, ".venv"); isPythonEnv(venv) && !isLink(venv) {
			return venv
		}
	}
	prefix := filepath.Join(c.Home, pythonFolder)
	if c.Home == "" || !isPythonEnv(prefix) {
		return ""
	}
	if target, err := os.Readlink(prefix); err == nil && c.holds(target) {
		return target
	}
	return prefix
}

// prepare leads each environment to the copy's code. One that lies outside the project gets an overlay.
func (python) prepare(c Copy, plan Plan) error {
	if len(plan.Python) == 0 || runtime.GOOS == "windows" {
		return nil
	}
	sources := map[string][]string{}
	active, spare := plan.Python[0].Prefix, ""
	for _, env := range plan.Python {
		for _, source := range env.Sources {
			sources[env.Prefix] = unique(append(sources[env.Prefix], filepath.Join(c.Top, source)))
		}
		if env.Spare {
			spare = env.Prefix
		} else if filepath.IsAbs(env.Prefix) && !filepath.IsAbs(active) {
			active = env.Prefix // Those in subfolders are named by their checks.
		}
	}
	var err error
	for prefix, folders := range sources {
		if !filepath.IsAbs(prefix) {
			err = errors.Join(err, putSourcesFirst(c, prefix, folders))
		}
	}
	if spare != "" {
		err = errors.Join(err, writeOverlay(c, spareFolder, readInterpreter(spare, c.Env), sources[spare]))
	}
	if filepath.IsAbs(active) {
		return errors.Join(err, writeOverlay(c, pythonFolder, readInterpreter(active, c.Env), sources[active]))
	}
	return errors.Join(err, os.Symlink(filepath.Join(c.Top, active), filepath.Join(c.Home, pythonFolder)))
}

// sourcesFile sorts after other .pth files, so that it has the last word.
const sourcesFile = "~squadls-sources.pth"

// sourcesFirst returns a line for a .pth file that puts folders after the standard library, and before all packages.
func sourcesFirst(folders []string) string {
	var quoted []string
	for _, folder := range folders {
		quoted = append(quoted, strconv.QuoteToASCII(folder))
	}
	return "import sys; at = [p.endswith('-packages') for p in sys.path].index(True); sys.path[at:at] = [" + strings.Join(quoted, ", ") + "]\n"
}

// putSourcesFirst hides what a copied environment has installed of the user's code.
func putSourcesFirst(c Copy, prefix string, folders []string) error {
	root, err := os.OpenRoot(c.Top) // The project's own links must not lead this write elsewhere.
	if err != nil {
		return err
	}
	defer root.Close()
	site := filepath.Join(prefix, "lib", readInterpreter(filepath.Join(c.Top, prefix), c.Env).version, "site-packages")
	if !paths.Exists(c.Top, site) {
		return nil // Setup has yet to make it.
	}
	return root.WriteFile(filepath.Join(site, sourcesFile), []byte(sourcesFirst(folders)), 0o666)
}

// writeOverlay makes an empty environment that also sees the packages of the user's. Installers write
// in the overlay, and editable installs lead to the copy. Running python -m venv would take too long.
func writeOverlay(c Copy, name string, base interpreter, sources []string) error {
	prefix := filepath.Join(c.Home, name)
	bin, site := filepath.Join(prefix, "bin"), filepath.Join(prefix, "lib", base.version, "site-packages")
	files := map[string]string{
		filepath.Join(prefix, "pyvenv.cfg"): "home = " + base.home() + "\ninclude-system-site-packages = false\n",
		// A folder that a .pth file adds is searched, but its own .pth files are not run.
		filepath.Join(site, "!squadls-base.pth"): strings.Join(base.sites, "\n") + "\n",
		filepath.Join(site, sourcesFile):         sourcesFirst(sources),
	}
	for _, from := range slices.Backward(base.sites) {
		for name, text := range movedPathFiles(from, c.moves()) {
			files[filepath.Join(site, name)] = text
		}
	}
	for _, metadata := range base.installed {
		for name, text := range consoleScripts(metadata, filepath.Join(bin, "python3")) {
			files[filepath.Join(bin, name)] = text
		}
	}
	links := map[string]string{"python": base.program, "python3": base.program, base.version: base.program}
	if paths.Exists(base.prefix, "pyvenv.cfg") { // Its other programs, such as ruff, may not be on PATH.
		entries, _ := os.ReadDir(filepath.Join(base.prefix, "bin"))
		for _, entry := range entries {
			program := filepath.Join(base.prefix, "bin", entry.Name())
			if name := entry.Name(); links[name] == "" && !strings.Contains(strings.ToLower(name), "activate") && !strings.HasPrefix(head(program), "#!") {
				links[name] = program
			}
		}
	}
	err := errors.Join(os.MkdirAll(bin, 0o777), os.MkdirAll(site, 0o777), os.Symlink("lib", filepath.Join(prefix, "lib64")))
	for name, target := range links {
		delete(files, filepath.Join(bin, name)) // Writing it would follow the link.
		err = errors.Join(err, os.Symlink(target, filepath.Join(bin, name)))
	}
	for path, text := range files {
		err = errors.Join(err, os.WriteFile(path, []byte(text), 0o777))
	}
	return err
}

// movedPathFiles returns the .pth files of a folder of packages, and the finders of editable installs, as they should be for a copy.
func movedPathFiles(site string, moves moves) map[string]string {
	files := map[string]string{}
	entries, _ := os.ReadDir(site)
	for _, entry := range entries {
		switch name := entry.Name(); {
		case strings.HasSuffix(name, ".pth"):
			for line := range strings.SplitSeq(read(site, name), "\n") {
				if line != "" && line[0] != '#' && !strings.HasPrefix(line, "import ") && !strings.HasPrefix(line, "import\t") {
					line = paths.Real(paths.From(site, line))
				}
				// Setuptools' namespace packages ask for the folder that the file lies in.
				line = strings.ReplaceAll(line, "sys._getframe(1).f_locals['sitedir']", strconv.QuoteToASCII(site))
				files[name] += moves.apply(line) + "\n"
			}
		case name[0] == '_' && strings.HasSuffix(name, ".py"):
			if text := read(site, name); moves.apply(text) != text {
				files[name] = moves.apply(text)
			}
		}
	}
	return files
}

var entryPoint = lazy.Regexp(`(?m)^(\w[\w.+-]*)\s*=\s*([\w.]+)\s*:\s*([\w.]+)`)

// consoleScripts returns a package's programs, given its metadata. The user's own would start the user's Python.
func consoleScripts(metadata, python string) map[string]string {
	_, section, _ := strings.Cut(read(metadata, "entry_points.txt"), "[console_scripts]")
	section, _, _ = strings.Cut(section, "\n[")
	scripts := map[string]string{}
	for _, match := range entryPoint().FindAllStringSubmatch(section, -1) {
		// The name that it was run by stays first among the arguments, and the current folder out of the search path.
		code := fmt.Sprintf("import sys; del sys.argv[0]; sys.path[:] = filter(None, sys.path); import importlib; sys.exit(importlib.import_module(%q).%s())", match[2], match[3])
		scripts[match[1]] = fmt.Sprintf("#!/bin/sh\nexec %s -c %s \"$0\" \"$@\"\n", quote(python), quote(code))
	}
	return scripts
}
