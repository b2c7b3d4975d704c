package toolchain

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/lazy"
	"squadls/internal/paths"
)

type python struct{}

var (
	requirementFiles = strings.Fields(`
		requirements.txt requirements-dev.txt requirements_dev.txt dev-requirements.txt
		requirements-test.txt requirements_test.txt test-requirements.txt`)
	packageManifests = []string{"pyproject.toml", "setup.py", "setup.cfg"}
	pythonManifests  = slices.Concat(packageManifests, []string{"tox.ini", "pytest.ini", "manage.py"}, requirementFiles)
	extensionModule  = lazy.Regexp(`\.(?:(?:cpython|pypy)[\w-]+\.so|abi3\.so|pyd)$`)
)

func (python) layout() layout {
	return layout{manifests: pythonManifests, lockfiles: []string{"uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock", ".python-version"}}
}

func (py python) detect(f folder) (p part) {
	manifest := f.first(pythonManifests...)
	if p.Check = py.check(f, true); manifest == "" && p.Check == "" {
		return p
	}
	p.because("Python: %s", cmp.Or(manifest, "its tests"))
	project := readPythonProject(f)
	if strings.Contains(p.Check, "pytest") {
		project.runner = "pytest"
	}
	env, found := findPythonEnv(project)
	if _, hasPytest := env.installed["pytest"]; found && env.isVirtual() && !hasPytest {
		p.Check = py.check(f, false)
	}
	name, inside := paths.Within(f.Top, env.prefix)
	switch {
	case !found:
		if p.Setup, name = project.setup(); p.Setup == "" {
			return p
		}
		inside = true
		p.because("Python: no environment of yours has what it needs, so setup makes one")
	case inside:
		p.Needs.Installed = append(p.Needs.Installed, name)
		p.because("Python: a copy of %s", name)
	default:
		name = env.prefix
		p.because("Python: an environment of the task's own, over %s", name)
		if env.isVirtual() {
			p.Needs.Read = append(p.Needs.Read, name)
		}
	}
	if inside && !f.holds(f.dir) {
		p.enter = `export VIRTUAL_ENV="$PWD"/` + quote(f.to(name)) + ` && export UV_PROJECT_ENVIRONMENT="$VIRTUAL_ENV" PATH="$VIRTUAL_ENV/` + scriptsFolder() + `:$PATH"`
	}
	p.Python = []PythonEnv{{Prefix: name, Sources: py.sources(&p, project, env)}}
	if usual := readInterpreter(pythonOnPath(f), f.Env); !found && usual.liesOutside(f.Project) {
		// Setup may fail, or be the user's own and make no environment.
		p.Python = append(p.Python, PythonEnv{Prefix: usual.prefix, Sources: py.sources(new(part), project, usual), Spare: true})
		if usual.isVirtual() {
			p.Needs.Read = append(p.Needs.Read, usual.prefix)
		}
	}
	for _, target := range project.localDependencies() {
		p.follow(f.survey, f.abs(manifest), target, packageManifests...)
	}
	env.followEditables(&p, project)
	py.planExtensions(&p, project, env)
	return p
}

// sources returns where the repository has the packages that are installed in an environment.
func (python) sources(p *part, own pythonProject, env interpreter) (found []string) {
	if len(env.installed) == 0 {
		return nil
	}
	for _, f := range own.at(".").projects(packageManifests...) {
		project := readPythonProject(f)
		record, installed := env.installed[project.name]
		if !installed && (f != own.folder || project.name != "" || !project.isPackage()) {
			continue
		}
		roots := project.sourceRoots()
		found = append(found, roots...)
		for _, module := range copiedModules(record) {
			isThere := func(root string) bool { return paths.Exists(f.Top, root, module) }
			if !slices.ContainsFunc(roots, isThere) && !project.isCompiled() {
				p.stale = filepath.Join(filepath.Dir(record), module)
				p.rebuild = chain(p.rebuild, env.reinstall(own.folder, f))
				break
			}
		}
	}
	return found
}

// planExtensions brings along the modules that were compiled in place, and has the check compile them again.
func (python) planExtensions(p *part, project pythonProject, env interpreter) {
	built := ""
	for _, name := range project.within(project.Ignored) {
		if (strings.HasSuffix(name, ".so") || strings.HasSuffix(name, ".pyd")) && extensionModule().MatchString(name) {
			p.Needs.Ignored, built = append(p.Needs.Ignored, name), name
		}
	}
	_, installed := env.installed[project.name]
	hasCompiledPart := built != "" || project.isCompiled() && (installed || p.Setup != "")
	if !hasCompiledPart || p.Check == "" {
		return
	}
	p.stale = cmp.Or(built, "the compiled part of "+cmp.Or(project.name, "the package"))
	if project.isPackage() {
		p.rebuild = chain(p.rebuild, env.reinstall(project.folder, project.folder))
		p.because("%s is built first: the tests can load it", p.stale)
	}
}

// check returns pytest, even if the user has none, where no other runner would do.
func (python) check(f folder, hasPytest bool) string {
	var tests []string
	hasConftest := false
	for _, name := range f.files() {
		if !strings.HasSuffix(name, ".py") {
			continue
		}
		base := path.Base(name)
		hasConftest = hasConftest || base == "conftest.py"
		if strings.HasPrefix(base, "test_") || strings.HasSuffix(base, "_test.py") || base == "tests.py" {
			tests = append(tests, strings.TrimPrefix(name, f.name+"/"))
		}
	}
	configured := f.has("pytest.ini") || strings.Contains(f.read("pyproject.toml"), "[tool.pytest") ||
		strings.Contains(f.read("setup.cfg"), "[tool:pytest]") || strings.Contains(f.read("tox.ini"), "[pytest]")
	inTestFolder := func(test string) bool { return slices.Contains([]string{".", "tests", "test"}, path.Dir(test)) }
	if !configured && (len(tests) == 0 || f.first(pythonManifests...) == "" && !slices.ContainsFunc(tests, inTestFolder)) {
		return "" // A stray script deep in another language's project is not its test suite.
	}
	namesPytest := func(name string) bool { return f.has(name) && strings.Contains(f.read(name), "pytest") }
	needsPytest := func(test string) bool {
		return !strings.HasPrefix(path.Base(test), "test") || !strings.Contains(f.read(test), "TestCase")
	}
	switch {
	case hasConftest, configured && (hasPytest || len(tests) == 0), hasPytest && slices.ContainsFunc(pythonManifests, namesPytest):
		return "python3 -m pytest"
	case f.has("manage.py"):
		return "python3 manage.py test"
	case slices.ContainsFunc(tests[:min(len(tests), 100)], needsPytest):
		return "python3 -m pytest"
	}
	// Discovery enters only packages.
	if dir := path.Dir(tests[len(tests)-1]); (dir == "tests" || dir == "test") && !f.has(dir+"/__init__.py") {
		return "python3 -m unittest discover -s " + dir
	}
	return "python3 -m unittest discover"
}

func (python) adapt(c Copy, env *environment) {
	// Python trusts bytecode that is as old, to the second, as the file that an agent has just edited.
	env.set("PYTHONDONTWRITEBYTECODE", "1")
	// With these, installers would write in the user's environments.
	env.unset("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "UV_SYSTEM_PYTHON", "PIP_USER", "PIP_TARGET", "PIP_PREFIX", "PYTHONPYCACHEPREFIX")
	env.set("POETRY_VIRTUALENVS_IN_PROJECT", "true")
	env.set("POETRY_VIRTUALENVS_CREATE", "true")
	active := c.activePython()
	if active == "" {
		env.unset("CONDA_PREFIX")
		if spare := filepath.Join(c.Home, spareFolder); c.Home != "" && isPythonEnv(spare) {
			env.searchFirst(filepath.Join(spare, scriptsFolder()))
		}
		env.searchFirst(filepath.Join(c.Dir, ".venv", scriptsFolder())) // The command may make it.
		return
	}
	env.searchFirst(filepath.Join(active, scriptsFolder()))
	env.set("VIRTUAL_ENV", active)
	env.unset("CONDA_DEFAULT_ENV") // If that is "base", Poetry overlooks VIRTUAL_ENV.
	if filepath.Base(active) != ".venv" {
		env.set("UV_PROJECT_ENVIRONMENT", active)
	}
}
