package toolchain

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"squadls/internal/testing/need"
)

var pythonPackage = files{
	"pyproject.toml":         "[build-system]\n[project]\nname = 'My.App'\n[project.optional-dependencies]\ntests = ['pytest']\n",
	"src/my_app/__init__.py": "WHOSE = 'user'\n", "tests/test_a.py": "",
}

// fakeEnv returns the files of an environment, given a path that ends in a slash or a "!".
func fakeEnv(prefix string, packages ...string) files {
	env := files{prefix + "pyvenv.cfg": "", prefix + "bin/python3": ""}
	for _, name := range packages {
		env[prefix+"lib/python3.12/site-packages/"+name+"-1.dist-info/RECORD"] = ""
	}
	return env
}

func TestPython(t *testing.T) {
	const pytest, pip = "python3 -m pytest", "python3 -m venv .venv && .venv/bin/python -m pip install --quiet "
	const install = pip + "-e '.[tests]' pytest"
	active := []string{"VIRTUAL_ENV=$TOP/../env"}
	checkDetections(t, []detection{
		{name: "only a pyproject.toml", files: pythonPackage, setup: install, check: pytest},
		{name: "uv", files: pythonPackage.with(files{"uv.lock": `name = "pytest"`}), setup: "uv sync --frozen --extra tests", check: pytest},
		{name: "poetry", files: files{"pyproject.toml": "", "poetry.lock": "", "a/b_test.py": ""}, setup: "poetry install --no-interaction", check: pytest},
		{name: "requirements", files: files{"requirements.txt": "", "test_a.py": ""}, setup: pip + "-r requirements.txt pytest", check: pytest},
		{
			name:  "dependency groups",
			files: files{"pyproject.toml": "[tool.pytest]\n[dependency-groups]\ntest = ['a>1; $(x)', '--pre', {include-group = 'b'}]\nb = ['b', {include-group = 'test'}]\n"},
			setup: pip + "'a>1; $(x)' b pytest", check: pytest,
		},
		{name: "unittest", files: files{"tests/test_a.py": "class A(unittest.TestCase): pass"}, check: "python3 -m unittest discover -s tests"},
		{name: "django", files: files{"manage.py": "", "a/tests.py": ""}, check: "python3 manage.py test"},
		{name: "inside, by any name", files: pythonPackage.with(fakeEnv("py312/!")), check: pytest, installed: "py312"},
		{name: "active", files: pythonPackage.with(fakeEnv("../env/", "my_app", "pytest")), env: active, check: pytest, read: "../env"},
		{name: "active, but another's", files: pythonPackage.with(fakeEnv("../env/", "pytest")), env: active, setup: install, check: pytest},
		{
			name:  "virtualenvwrapper",
			files: pythonPackage.with(fakeEnv("../../.virtualenvs/project/", "my_app", "pytest")), check: pytest, read: "../../.virtualenvs/project",
		},
		{name: "the user's link", files: pythonPackage.with(fakeEnv("../env/")).with(files{".venv!": "-> ../env"}), check: pytest, read: "../env"},
		{name: "the repository's link", files: pythonPackage.with(fakeEnv("../env/")).with(files{".venv": "-> ../env"}), setup: install, check: pytest},
		{
			name: "siblings",
			files: pythonPackage.with(fakeEnv(".venv/!")).with(files{
				".venv/!lib/python3.12/site-packages/a-1.dist-info/direct_url.json": `{"url": "file://$TOP/../a", "dir_info": {"editable": true}}`,
				"requirements.txt": "-e ../b[x]\n", "../a/setup.py": "", "../b/pyproject.toml": "",
			}),
			check: pytest, installed: ".venv", siblings: "../a ../b",
		},
		{
			name:  "extension module",
			files: pythonPackage.with(fakeEnv(".venv/!", "pip")).with(files{"src/my_app/fast.cpython-312-x86_64-linux-gnu.so!": ""}),
			check: "python3 -m pip install --force-reinstall --quiet --no-deps -e ./ && " + pytest, installed: ".venv",
			ignored: "src/my_app/fast.cpython-312-x86_64-linux-gnu.so",
		},
		{
			name: "no pytest, and no need of it", check: "python3 -m unittest discover", installed: ".venv",
			files: fakeEnv(".venv/!").with(files{"tox.ini": "deps = pytest", "test_a.py": "class A(TestCase): pass"}),
		},
		{name: "extension module with no build", files: fakeEnv(".venv/!").with(files{"test_a.py": "", "a.abi3.so!": ""}), check: pytest, installed: ".venv", ignored: "a.abi3.so", doubt: "a.abi3.so"},
		{
			name: "in a subfolder", files: fakeEnv("api/.venv/!").with(files{"api/pytest.ini": ""}), installed: "api/.venv",
			check: `(cd ./api && export VIRTUAL_ENV="$PWD"/.venv && export UV_PROJECT_ENVIRONMENT="$VIRTUAL_ENV" PATH="$VIRTUAL_ENV/bin:$PATH" && ` + pytest + ")",
		},
	})
}

func TestPythonLoadsTheCopysCode(t *testing.T) {
	if exec.Command("python3", "-c", "import venv").Run() != nil {
		need.Lacking(t, "python3 is not installed")
	}
	const finder = `import sys, importlib.util
class Finder:
    def find_spec(name, *_):
        if name == "my_app":
            return importlib.util.spec_from_file_location(name, "$TOP/src/my_app/__init__.py")
sys.meta_path.insert(0, Finder)
`
	stale := files{"my_app/__init__.py": "WHOSE = 'stale'\n"}
	for _, c := range []struct {
		name, prefix string
		install      files
	}{
		{"a path file", "../env", files{"my_app.pth": "$TOP/src\n"}},
		{"a finder", "../env", files{"__editable__.my_app.pth": "import __editable___finder\n", "__editable___finder.py": finder}},
		{"an egg link", "../env", files{"easy-install.pth": "../../../../project/src\n"}},
		{"another checkout", "../env", files{"my_app.pth": "$TOP/../other\n", "../../../../other/my_app.py": "WHOSE = 'other'\n"}},
		{"a stale copy", "../env", stale},
		{"a stale copy inside", "venv", stale},
		{"before setup", "../env", files{"my_app.pth": "$TOP/src\n"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := pythonPackage.create(t)
			prefix := filepath.Join(p.Top, c.prefix)
			must(t, exec.Command("python3", "-m", "venv", "--without-pip", prefix).Run())
			installed := c.install.with(files{
				"my_app-1.dist-info/RECORD": "", "tool.py": "import my_app, sys\ndef main(): print(my_app.WHOSE, sys.argv[1])\n",
				"tool-1.dist-info/entry_points.txt": "[console_scripts]\nwhose = tool:main\n",
			})
			if c.name != "before setup" {
				installed["pytest-1.dist-info/RECORD"] = ""
			}
			for name, text := range installed {
				write(t, filepath.Join(readInterpreter(prefix, nil).sites[0], name), strings.ReplaceAll(text, "$TOP", p.Top))
			}
			p.Env = append(p.Env, "VIRTUAL_ENV="+prefix, "PATH="+prefix+"/bin:"+os.Getenv("PATH"))
			plan := Detect(p)

			top := filepath.Join(t.TempDir(), "it's a copy")
			must(t, exec.Command("cp", "-RP", p.Top, top).Run())
			write(t, filepath.Join(top, "src/my_app/__init__.py"), "WHOSE = 'task'\n")
			task := Copy{Top: top, Dir: top, UserTop: p.Top, Home: filepath.Join(top, "..", "its home"), Env: p.Env}
			must(t, os.Mkdir(task.Home, 0o777))
			must(t, Prepare(task, plan))
			run := func(script string) string {
				command := exec.Command("sh", "-c", script)
				command.Dir, command.Env = top, Env(task, p.Env)
				output, _ := command.CombinedOutput()
				return strings.TrimSpace(string(output))
			}
			if got := run(`python3 -c 'import tool; tool.main()' wins`); got != "task wins" {
				t.Errorf("python3: %s", got)
			}
			if got := run(`whose wins`); got != "task wins" && c.prefix != "venv" {
				t.Errorf("a console script: %s", got)
			}
			if got := run(`python3 -c 'import sysconfig; print(sysconfig.get_path("purelib"))'`); !strings.HasPrefix(got, filepath.Dir(top)) {
				t.Errorf("packages would be installed in %s", got)
			}
		})
	}
}
