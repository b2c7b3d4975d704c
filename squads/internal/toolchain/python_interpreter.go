package toolchain

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"squadls/internal/lazy"
	"squadls/internal/paths"
)

// An interpreter is one of the user's Python environments, or an installation of Python itself.
type interpreter struct {
	prefix  string
	program string   // the real one
	version string   // as in "python3.12"
	sites   []string // the folders of packages, in the order of search
	// installed holds the path of each package's metadata, by its normal name.
	installed map[string]string
}

var (
	pythonVersion = lazy.Regexp(`^(?:python|pypy)3\.\d+t?$`)
	systemSites   = lazy.Regexp(`(?im)^include-system-site-packages\s*=\s*true`)
	venvHome      = lazy.Regexp(`(?m)^home\s*=\s*(.+?)\s*$`)
)

// findPythonEnv returns the environment in which the user tests a project, if there evidently is one.
// A repository may be hostile, so nothing that git tracks leads to one.
func findPythonEnv(p pythonProject) (interpreter, bool) {
	env := environment(p.Env)
	for _, prefix := range localPythonEnvs(p.folder) {
		if found := readInterpreter(prefix, env); found.isVirtual() && p.mayShare(prefix) {
			return found, true
		}
	}
	outside := slices.Concat([]string{env.get("VIRTUAL_ENV"), env.get("UV_PROJECT_ENVIRONMENT")}, managedPythonEnvs(p), []string{env.get("CONDA_PREFIX"), pythonOnPath(p.folder)})
	for _, prefix := range outside {
		if found := readInterpreter(prefix, env); found.liesOutside(p.Project) && found.canRun(p) {
			return found, true
		}
	}
	return interpreter{}, false
}

// localPythonEnvs returns the real paths of what may be environments in a folder or above it, the active one first.
func localPythonEnvs(f folder) (prefixes []string) {
	var names []string
	for level := range f.upward() {
		for _, variable := range []string{"VIRTUAL_ENV", "CONDA_PREFIX"} {
			active := environment(f.Env).get(variable)
			if name, inside := paths.Within(level.abs(""), paths.Real(active)); inside && active != "" && (!strings.Contains(name, "/") || name[0] == '.') {
				names = append(names, level.join(name))
			}
		}
		names = append(names, level.join(".venv"), level.join("venv"))
		for _, name := range level.within(f.Ignored) {
			if strings.HasSuffix(name, "/") && path.Dir(path.Clean(name)) == level.name {
				names = append(names, path.Clean(name))
			}
		}
	}
	top := f.at(".")
	for _, name := range unique(names) {
		if !top.has(name) && (top.ignored(name) != "" || len(f.at(name).files()) == 0) && isPythonEnv(top.abs(name)) {
			prefixes = append(prefixes, paths.Real(top.abs(name)))
		}
	}
	return prefixes
}

// managedPythonEnvs returns where Poetry and virtualenvwrapper would keep a project's environment.
func managedPythonEnvs(p pythonProject) (prefixes []string) {
	if p.folder != p.dir && len(p.dir.projects(packageManifests...)) > 1 {
		return nil // A task has only one environment outside its copy.
	}
	env := environment(p.Env)
	cache := cmp.Or(env.get("XDG_CACHE_HOME"), filepath.Join(env.home(), ".cache"))
	if runtime.GOOS == "darwin" {
		cache = filepath.Join(env.home(), "Library", "Caches")
	}
	poetry := cmp.Or(env.get("POETRY_VIRTUALENVS_PATH"), filepath.Join(cmp.Or(env.get("POETRY_CACHE_DIR"), filepath.Join(cache, "pypoetry")), "virtualenvs"))
	sum := sha256.Sum256([]byte(p.abs("")))
	entries, _ := os.ReadDir(poetry)
	for _, entry := range slices.Backward(entries) {
		if strings.Contains(entry.Name(), "-"+base64.URLEncoding.EncodeToString(sum[:])[:8]+"-py") {
			prefixes = append(prefixes, filepath.Join(poetry, entry.Name()))
		}
	}
	return append(prefixes, filepath.Join(cmp.Or(env.get("WORKON_HOME"), filepath.Join(env.home(), ".virtualenvs")), filepath.Base(p.Dir)))
}

// pythonOnPath returns the prefix of the python3 that the user's shell would run.
func pythonOnPath(f folder) string {
	env := environment(f.Env)
	program := env.program("python3")
	prefix := filepath.Dir(filepath.Dir(program))
	switch {
	case program == "":
		return ""
	case isPythonEnv(prefix):
		return prefix
	case filepath.Base(filepath.Dir(program)) != "shims":
		return filepath.Dir(filepath.Dir(paths.Real(program)))
	}
	// pyenv's shim goes by the first of these.
	chosen := strings.FieldsFunc(cmp.Or(env.get("PYENV_VERSION"), read(findAbove(f.abs("any"), ".python-version")), read(prefix, "version")), isPathEnd)
	if len(chosen) == 0 || !filepath.IsLocal(chosen[0]) {
		return ""
	}
	return filepath.Join(prefix, "versions", chosen[0])
}

func isPythonEnv(prefix string) bool {
	return paths.Exists(prefix, "pyvenv.cfg") || paths.Exists(prefix, "conda-meta")
}

func (i interpreter) isVirtual() bool { return i.prefix != "" && isPythonEnv(i.prefix) }

// liesOutside reports whether there is a Python that a task can use where it is. Only a virtual one is opened to commands.
func (i interpreter) liesOutside(p Project) bool {
	_, inside := paths.Within(p.Top, i.prefix)
	return i.program != "" && !inside && (!i.isVirtual() || p.mayShare(i.prefix))
}

func readInterpreter(prefix string, env environment) interpreter {
	if !filepath.IsAbs(prefix) {
		return interpreter{}
	}
	prefix = paths.Real(prefix)
	i := interpreter{prefix: prefix, installed: map[string]string{}}
	if program := filepath.Join(prefix, "bin", "python3"); paths.Exists(program) {
		i.program = paths.Real(program)
	}
	if i.version = filepath.Base(i.program); !paths.Exists(prefix, "lib", i.version) || !pythonVersion().MatchString(i.version) {
		entries, _ := os.ReadDir(filepath.Join(prefix, "lib"))
		for _, entry := range entries {
			if entry.IsDir() && pythonVersion().MatchString(entry.Name()) {
				i.version = entry.Name()
			}
		}
	}
	sitesOf := func(prefix string) []string {
		return []string{
			filepath.Join(prefix, "local", "lib", i.version, "dist-packages"), filepath.Join(prefix, "local", "lib", i.version, "site-packages"),
			filepath.Join(prefix, "lib64", i.version, "site-packages"), filepath.Join(prefix, "lib", i.version, "site-packages"),
			filepath.Join(prefix, "lib", "python3", "dist-packages"),
		}
	}
	sites, users := sitesOf(prefix), filepath.Join(env.home(), ".local", "lib", i.version, "site-packages")
	if settings := read(prefix, "pyvenv.cfg"); !paths.Exists(prefix, "pyvenv.cfg") {
		sites = append([]string{users}, sites...)
	} else if systemSites().MatchString(settings) {
		sites = slices.Concat(sites, []string{users}, sitesOf(filepath.Dir(i.home())))
	}
	for _, site := range sites {
		entries, err := os.ReadDir(site)
		if site = paths.Real(site); err != nil || slices.Contains(i.sites, site) {
			continue
		}
		i.sites = append(i.sites, site)
		for _, entry := range entries {
			if kind := filepath.Ext(entry.Name()); kind == ".dist-info" || kind == ".egg-info" || kind == ".egg-link" {
				name := strings.TrimSuffix(entry.Name(), kind)
				if kind != ".egg-link" {
					name, _, _ = strings.Cut(name, "-")
				}
				i.installed[normalName(name)] = cmp.Or(i.installed[normalName(name)], filepath.Join(site, entry.Name()))
			}
		}
	}
	return i
}

// home returns the folder of the program that an environment was made from.
func (i interpreter) home() string {
	if match := venvHome().FindStringSubmatch(read(i.prefix, "pyvenv.cfg")); match != nil {
		return match[1]
	}
	return filepath.Dir(i.program)
}

// canRun reports whether the environment has what a project's tests need.
func (i interpreter) canRun(p pythonProject) bool {
	lacks := func(name string) bool { return name != "" && i.installed[name] == "" }
	if p.name != "" && !lacks(p.name) && (i.isVirtual() || strings.Contains(read(i.installed[p.name], "direct_url.json"), p.Top)) {
		return !lacks(p.runner)
	}
	// Tests find a package that is not installed only if it lies in the folder where they run.
	needsInstall := p.isPackage() && (p.isCompiled() || !slices.Equal(p.sourceRoots(), []string{p.folder.name}))
	if needsInstall && lacks(cmp.Or(p.name, "?")) && p.value("tool", "pytest", "ini_options", "pythonpath") == nil && environment(p.Env).get("PYTHONPATH") == "" {
		return false
	}
	return !slices.ContainsFunc(p.requirements(), lacks)
}

// followEditables brings along the user's other projects that are installed as editable.
func (i interpreter) followEditables(p *part, project pythonProject) {
	required := project.requirements()
	for name, metadata := range sortedEntries(i.installed) {
		// Python's own installation serves all the user's projects.
		if name == project.name || !paths.Exists(i.prefix, "pyvenv.cfg") && !slices.Contains(required, name) {
			continue
		}
		var origin struct {
			URL     string
			DirInfo struct{ Editable bool } `json:"dir_info"`
		}
		if json.Unmarshal([]byte(read(metadata, "direct_url.json")), &origin) != nil || !origin.DirInfo.Editable {
			continue
		}
		if place, err := url.Parse(origin.URL); err == nil {
			p.follow(project.survey, filepath.Join(project.Top, cmp.Or(project.first(pythonManifests...), "pyproject.toml")), project.show(place.Path), packageManifests...)
		}
	}
}

// copiedModules returns the top-level modules and packages that an install has copied, given its metadata.
func copiedModules(metadata string) (modules []string) {
	if metadata == "" || strings.Contains(strings.ReplaceAll(read(metadata, "direct_url.json"), " ", ""), `"editable":true`) {
		return nil
	}
	for line := range strings.Lines(read(metadata, "RECORD")) {
		file, _, _ := strings.Cut(line, ",")
		if first, _, _ := strings.Cut(file, "/"); strings.HasSuffix(file, ".py") && first != ".." && !slices.Contains(modules, first) {
			modules = append(modules, first)
		}
	}
	return modules
}

// reinstall returns a command for one folder that installs the package in another from its source.
func (i interpreter) reinstall(from, project folder) string {
	installer := "python3 -m pip install --force-reinstall"
	if _, locked := from.nearest("uv.lock"); i.installed["pip"] == "" && (i.prefix != "" || locked) && environment(from.Env).program("uv") != "" {
		installer = "uv pip install --reinstall"
	}
	return installer + " --quiet --no-deps -e " + quote(path.Clean(from.to(project.name))+"/")
}

func scriptsFolder() string {
	if runtime.GOOS == "windows" {
		return "Scripts"
	}
	return "bin"
}
