package toolchain

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"squadls/internal/lazy"
)

// A pythonProject is what a folder's manifests declare.
type pythonProject struct {
	folder
	name      string // in its normal form
	runner    string // the package that runs the tests, if any
	pyproject map[string]any
	setupText string // of setup.py and setup.cfg
}

var (
	setupName       = lazy.Regexp(`\bname\s*=\s*["']([\w.-]+)["']|(?m)^name\s*=\s*([\w.-]+)$`)
	setupRoot       = lazy.Regexp(`package_dir\s*=\s*(?:\{\s*["']{2}\s*:\s*["']|=\s*)([\w./-]+)`)
	requirementName = lazy.Regexp(`^\s*([A-Za-z0-9][\w.-]*)\s*(?:$|[\[<>=!~@(#])`)
	localPackage    = lazy.Regexp(`(?m)(?:^\s*(?:-e|--editable)[ =]\s*|^\s*|file:(?://)?)(\.\.?/[^\s\[#;]*|/[^\s\[#;]+)`)
	compiledPackage = lazy.Regexp(`ext[_-]modules|cffi_modules|rust_extensions|maturin|scikit_build|mesonpy`)
	nameSeparators  = lazy.Regexp(`[-_.]+`)
	// testGroups name the extras and dependency groups that tests need, the likeliest first.
	testGroups = []string{"test", "tests", "testing", "dev"}
)

func readPythonProject(f folder) pythonProject {
	p := pythonProject{folder: f, setupText: f.read("setup.cfg") + "\n" + f.read("setup.py")}
	_, _ = toml.Decode(f.read("pyproject.toml"), &p.pyproject) // Fixing it may be the task.
	names := append(p.list("project", "name"), p.list("tool", "poetry", "name")...)
	if match := setupName().FindStringSubmatch(p.setupText); match != nil {
		names = append(names, match[1]+match[2])
	}
	p.name = normalName(cmp.Or(names...))
	return p
}

func normalName(name string) string {
	return nameSeparators().ReplaceAllString(strings.ToLower(name), "-")
}

// value returns what pyproject.toml has at a key, if anything.
func (p pythonProject) value(key ...string) (value any) {
	value = p.pyproject
	for _, name := range key {
		table, _ := value.(map[string]any)
		value = table[name]
	}
	return value
}

func (p pythonProject) list(key ...string) []string { return stringsIn(p.value(key...)) }

func (p pythonProject) table(key ...string) map[string]any {
	table, _ := p.value(key...).(map[string]any)
	return table
}

// isPackage reports whether pip can install the folder.
func (p pythonProject) isPackage() bool {
	return p.has("setup.py") || p.value("build-system") != nil && p.value("tool", "poetry", "package-mode") != false ||
		p.value("project") != nil && p.value("tool", "uv", "package") != false && len(p.at(p.join("src")).files()) > 0
}

func (p pythonProject) isCompiled() bool {
	return compiledPackage().MatchString(p.setupText+strings.Join(p.list("build-system", "build-backend"), "")) ||
		p.value("tool", "setuptools", "ext-modules") != nil
}

// sourceRoots returns the folders that hold the project's packages, by path from Top.
func (p pythonProject) sourceRoots() (roots []string) {
	named := slices.Concat(p.list("tool", "setuptools", "package-dir", ""), p.list("tool", "setuptools", "packages", "find", "where"),
		p.list("tool", "maturin", "python-source"), p.list("tool", "uv", "build-backend", "module-root"))
	for _, name := range p.list("tool", "hatch", "build", "targets", "wheel", "packages") {
		named = append(named, path.Dir(name))
	}
	if match := setupRoot().FindStringSubmatch(p.setupText); match != nil {
		named = append(named, match[1])
	}
	for _, name := range named {
		if len(p.at(p.join(name)).files()) > 0 {
			roots = append(roots, p.join(name))
		}
	}
	isPython := func(name string) bool { return strings.HasSuffix(name, ".py") }
	switch {
	case len(roots) > 0:
		return unique(roots)
	case slices.ContainsFunc(p.at(p.join("src")).files(), isPython) && !p.has("src/__init__.py"):
		return []string{p.join("src")}
	}
	return []string{p.folder.name}
}

// testGroup returns the name of the extra or group for tests under a key, if there is one.
func (p pythonProject) testGroup(key ...string) string {
	for _, name := range testGroups {
		if p.table(key...)[name] != nil {
			return name
		}
	}
	return ""
}

// groupRequirements returns those of a dependency group, and of the groups that it includes.
func (p pythonProject) groupRequirements(group string) (found []string) {
	for queue, i := []string{group}, 0; i < len(queue); i++ {
		items, _ := p.value("dependency-groups", queue[i]).([]any)
		for _, item := range items {
			if requirement, ok := item.(string); ok {
				found = append(found, requirement)
			} else {
				queue = unique(append(queue, stringsIn(item)...))
			}
		}
	}
	return found
}

// requirements returns the names of the packages that the project and its tests need on any system.
func (p pythonProject) requirements() (names []string) {
	lines := append(p.list("project", "dependencies"), p.runner)
	if extra := p.testGroup("project", "optional-dependencies"); extra != "dev" {
		lines = append(lines, p.list("project", "optional-dependencies", extra)...)
	}
	if group := p.testGroup("dependency-groups"); group != "dev" {
		lines = append(lines, p.groupRequirements(group)...)
	}
	for name, version := range sortedEntries(p.table("tool", "poetry", "dependencies")) {
		if _, always := version.(string); always && name != "python" {
			lines = append(lines, name)
		}
	}
	for _, line := range append(lines, strings.Split(p.read("requirements.txt"), "\n")...) {
		if match := requirementName().FindStringSubmatch(line); match != nil && !strings.Contains(line, ";") {
			names = append(names, normalName(match[1]))
		}
	}
	return names
}

// localDependencies returns the folders that the project depends on, as it names them.
func (p pythonProject) localDependencies() (targets []string) {
	for _, table := range []map[string]any{p.table("tool", "uv", "sources"), p.table("tool", "poetry", "dependencies")} {
		for _, source := range sortedEntries(table) {
			if source, ok := source.(map[string]any); ok {
				targets = append(targets, stringsIn(source["path"])...)
			}
		}
	}
	lines := p.list("project", "dependencies")
	for _, name := range requirementFiles {
		lines = append(lines, p.read(name))
	}
	for _, match := range localPackage().FindAllStringSubmatch(strings.Join(lines, "\n"), -1) {
		targets = append(targets, match[1])
	}
	return targets
}

// setup returns a command that makes an environment, if the project needs one, and its path from Top.
func (p pythonProject) setup() (command, prefix string) {
	env := environment(p.Env)
	extra, group := p.testGroup("project", "optional-dependencies"), p.testGroup("dependency-groups")
	if root, locked := p.nearest("uv.lock"); locked && p.has("pyproject.toml") && env.program("uv") != "" {
		command = "uv sync --frozen"
		if root == p.folder && p.value("tool", "uv", "workspace") != nil {
			command += " --all-packages"
		}
		if group != "" && group != "dev" {
			command += " --group " + group
		}
		if extra != "" {
			command += " --extra " + extra
		}
		if p.runner != "" && !strings.Contains(root.read("uv.lock"), `name = "`+p.runner+`"`) {
			command += " && uv pip install --quiet --python " + quote(p.to(root.join(".venv"))) + " " + p.runner
		}
		return command, root.join(".venv")
	}
	if (p.hasLockfile("poetry.lock") || p.value("tool", "poetry") != nil) && env.program("poetry") != "" {
		if command = "poetry install --no-interaction"; slices.Contains([]string{"test", "tests"}, extra) {
			command += " --extras " + extra
		}
		return command, p.join(".venv")
	}
	if wanted := p.pipArguments(extra, group); len(wanted) > 0 {
		return "python3 -m venv .venv && .venv/" + scriptsFolder() + "/python -m pip install --quiet " + strings.Join(wanted, " "), p.join(".venv")
	}
	return "", ""
}

func (p pythonProject) pipArguments(extra, group string) (args []string) {
	for _, name := range append(slices.Clone(requirementFiles), "requirements/test.txt", "requirements/tests.txt", "tests/requirements.txt") {
		if p.has(name) {
			args = append(args, "-r "+name)
		}
	}
	requirements := p.groupRequirements(group)
	switch {
	case !p.isPackage():
		requirements = slices.Concat(requirements, p.list("project", "dependencies"), p.list("project", "optional-dependencies", extra))
	case extra != "":
		args = append(args, "-e '.["+extra+"]'")
	default:
		args = append(args, "-e .")
	}
	for _, requirement := range unique(append(requirements, p.runner)) {
		if requirement != "" && requirement[0] != '-' {
			args = append(args, quote(requirement))
		}
	}
	return args
}
