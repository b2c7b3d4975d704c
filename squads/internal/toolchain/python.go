package toolchain

import (
	"path/filepath"
	"slices"
	"strings"
)

var (
	requirementFiles = []string{"requirements.txt", "requirements-dev.txt", "requirements-test.txt", "dev-requirements.txt"}
	pythonManifests  = append([]string{"pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "conftest.py"}, requirementFiles...)
)

func planPython(p project) (Plan, error) {
	copied, err := copyVenv(p)
	if err != nil {
		return Plan{}, err
	}
	plan := Plan{Check: pythonCheck(p)}
	if !copied {
		plan.Setup = pythonSetup(p, strings.Contains(plan.Check, "pytest"))
	}
	return plan, nil
}

// copyVenv copies the nearest virtual environment.
func copyVenv(p project) (bool, error) {
	for _, level := range p.levels {
		if venv := filepath.Join(level, ".venv"); exists(p.original(venv), "pyvenv.cfg") {
			return p.copyInstalled(venv, func(path string) bool {
				inner := strings.Split(strings.TrimPrefix(path, venv), string(filepath.Separator))[1:]
				// Packages lie in lib/python3.N/site-packages.
				return len(inner) == 1 || strings.HasPrefix(inner[0], "lib") && len(inner) <= 3
			})
		}
	}
	return false, nil
}

// pythonSetup installs into .venv, where [Env] looks.
func pythonSetup(p project, needsPytest bool) string {
	switch {
	case p.nearest("uv.lock") != "" && exists(p.dir, "pyproject.toml"):
		return "uv sync --frozen"
	case exists(p.dir, "poetry.lock"):
		return "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction"
	}
	var wanted string
	for _, name := range requirementFiles {
		if exists(p.dir, name) {
			wanted += " -r " + name
		}
	}
	if wanted == "" {
		return ""
	}
	if needsPytest {
		wanted += " pytest"
	}
	return "python3 -m venv .venv && .venv/bin/python -m pip install --quiet" + wanted
}

func pythonCheck(p project) string {
	tests := slices.Collect(find(p.dir, "test_*.py", "*_test.py"))
	inTestFolder := func(test string) bool {
		return slices.Contains([]string{p.dir, filepath.Join(p.dir, "tests"), filepath.Join(p.dir, "test")}, filepath.Dir(test))
	}
	isPython := slices.ContainsFunc(pythonManifests, func(name string) bool { return exists(p.dir, name) })
	if len(tests) == 0 || !isPython && !slices.ContainsFunc(tests, inTestFolder) {
		return "" // A stray script deep in another language's project is not its test suite.
	}
	namesPytest := func(name string) bool { return strings.Contains(read(p.dir, name), "pytest") }
	needsPytest := func(test string) bool {
		return !strings.HasPrefix(filepath.Base(test), "test_") || !strings.Contains(read(test), "TestCase")
	}
	if exists(p.dir, "pytest.ini") || p.holds("conftest.py") ||
		slices.ContainsFunc(pythonManifests, namesPytest) || slices.ContainsFunc(tests, needsPytest) {
		return "python3 -m pytest"
	}
	// Discovery enters only packages.
	for _, folder := range []string{"tests", "test"} {
		if filepath.Dir(tests[len(tests)-1]) == filepath.Join(p.dir, folder) && !exists(p.dir, folder, "__init__.py") {
			return "python3 -m unittest discover -s " + folder
		}
	}
	return "python3 -m unittest discover"
}
