package proof

import (
	"path"
	"slices"
	"strings"

	"squadls/internal/lazy"
	"squadls/squads/internal/change"
)

var (
	testFolder = lazy.Regexp(`(?i)(?:^|/)(?:tests?|testing|specs?|e2e|test[-_]?(?:data|suite|cases|utils?)|(?:unit|integration)[-_]?tests?|testFixtures|fixtures|__(?:tests|mocks|snapshots|fixtures)__)/`)
	testFile   = lazy.Regexp(`^(?:(?i:tests?[-_.]|.*[-_.](?:tests?|spec|test-d|unittest)\.)|.*[a-z0-9](?:Tests?|IT|Spec)\.(?:java|kt|scala|groovy|cs|php|swift|c|cc|cpp)$|.*\.(?:snap|golden|feature)$)`)

	// runnerSettings are about nothing but tests.
	runnerSettings = lazy.Regexp(`(?i)^(?:conftest\.py|(?:site|user)customize\.py|\.?pytest\.(?:ini|toml)|tox\.ini|noxfile\.py|(?:jest|vitest|ava|karma|playwright)\.\w.*|\.mocharc.*|nextest\.toml|setupTests\..*|run[-_]?tests?\..*)$`)
	// manifests say how to build the code too. Only a line that could be about the check makes one a file of the check.
	manifests  = lazy.Regexp(`(?i)^(?:package\.json|pyproject\.toml|setup\.(?:cfg|py)|Cargo\.toml|pom\.xml|.*\.gradle(?:\.kts)?|gradle\.properties|CMakeLists\.txt|CMakePresets\.json|.*\.cmake|(?:GNU)?makefile|.*\.mk|\.?justfile|Taskfile\.ya?ml|vite\.config\..*|maven\.config)$`)
	checkWords = lazy.Regexp(`(?i)test|check|lint|skip|ignore|exclude|addopts|\bexit\b|\|\|`)

	codeExtensions = strings.Fields(`.c .cc .cjs .cpp .cs .cts .cxx .go .h .hpp .java .js .jsx .kt .mjs .mts .php .py .rb .rs .scala .svelte .swift .ts .tsx .vue`)
)

// isTest reports whether a file holds tests, or their data.
func isTest(name string) bool {
	return testFolder().MatchString(name) || testFile().MatchString(path.Base(name))
}

func isManifest(name string) bool { return manifests().MatchString(path.Base(name)) }

// isOfCheck reports whether a change is to how the tests are run.
func isOfCheck(f change.File, command string) bool {
	if runnerSettings().MatchString(path.Base(f.Path)) || runs(command, f) {
		return true
	}
	if !isManifest(f.Path) {
		return false
	}
	isRecipe := func(line string) bool {
		return line[0] == '\t' && strings.Contains(strings.ToLower(f.Path), "makefile")
	}
	return slices.ContainsFunc(append(f.AddedLines(), f.Reverse().AddedLines()...), func(line string) bool { return checkWords().MatchString(line) || isRecipe(line) })
}

// program finds what a command runs, and not the files that it only passes on.
var program = lazy.Regexp(`(?:^|[;&|(])\s*(?:\w+=\S*\s+)*(?:(?:exec|source|\.|(?:ba|z|da)?sh|python[\d.]*|node|ruby|perl)\s+(?:-\w+\s+)*)?["']?([^\s;&|()"']+)`)

func runs(command string, f change.File) bool {
	return slices.ContainsFunc(program().FindAllStringSubmatch(command, -1), func(match []string) bool { return path.Clean(match[1]) == f.Path })
}
