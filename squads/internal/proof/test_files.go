package proof

import (
	"path"
	"slices"
	"strings"

	"squadls/internal/lazy"
	"squadls/squads/internal/change"
)

var (
	testFolder = lazy.Regexp(`(?i)(?:^|/)(?:tests?|test[-_]?(?:data|suite|cases|utils?)|(?:unit|integration)[-_]?tests?|testFixtures|__(?:tests|mocks|snapshots|fixtures)__)/`)
	// dataFolder holds data for tests, but any code in it may be the product's.
	dataFolder = lazy.Regexp(`(?i)(?:^|/)(?:testing|specs?|e2e|fixtures)/`)
	testFile   = lazy.Regexp(`^(?:(?i:tests?[-_.]|.*[-_.](?:tests?|spec|test-d|unittest)\.)|.*[a-z0-9](?:Tests?|IT|Spec)\.(?:java|kt|scala|groovy|cs|php|swift|c|cc|cpp)$|.*\.(?:snap|golden|feature)$)`)
	// testSource finds tests in a file of any name.
	testSource = lazy.Regexp(`(?m)TestCase\):[\s\S]*^\s+def test|^def test\w*\(.*\n(?:\s.*\n|\n)*?\s+assert |^(?:describe|it|test)\(['"\x60]|["']node:test["']|^\s*@Test\b`)

	// checkSettings are about nothing but tests, lint and types.
	checkSettings = lazy.Regexp(`(?i)^(?:conftest\.py|(?:site|user)customize\.py|\.?(?:pytest|ruff|mypy|clippy|nextest|golangci|biome)\.(?:ini|toml|ya?ml|jsonc?)|tox\.ini|noxfile\.py|\.flake8|` +
		`(?:jest|vitest|ava|karma|playwright|eslint)\.(?:config|conf|setup|workspace)\..*|\.?\w*(?:lint|mocha|coverage|nyc|c8)rc(?:\..*)?|\.eslintignore|tsconfig.*\.json|setupTests\..*|run[-_]?tests?\..*)$`)
	// checkScript is one that a Makefile or a package's script is likely to call.
	checkScript = lazy.Regexp(`(?i)(?:^|/)(?:(?:scripts?|\.?ci|hack)/` + checkName + `|` + checkName + `\.(?:ba)?sh)$`)

	codeExtensions = strings.Fields(`.c .cc .cjs .cpp .cs .cts .cxx .go .h .hpp .java .js .jsx .kt .mjs .mts .php .py .rb .rs .scala .svelte .swift .ts .tsx .vue`)
)

const checkName = `(?:[\w.-]*[-_])?(?:tests?|checks?|lint|verify|validate|ci)(?:[-_.][\w.-]*)?`

func isCode(name string) bool {
	return slices.Contains(codeExtensions, strings.ToLower(path.Ext(name)))
}

// isTest reports whether a file holds tests, or their data.
func isTest(f change.File) bool {
	switch {
	case testFolder().MatchString(f.Path), testFile().MatchString(path.Base(f.Path)):
		return true
	case isCode(f.Path):
		return path.Ext(f.Path) != ".go" && (testSource().Match(f.Before.Data) || f.Before.Mode == change.Absent && testSource().Match(f.After.Data))
	}
	return dataFolder().MatchString(f.Path)
}

// isOfCheck reports whether a file only says how the code is checked.
func isOfCheck(name, command string) bool {
	isRun := func(match []string) bool { return path.Clean(match[1]) == name }
	return checkSettings().MatchString(path.Base(name)) || checkScript().MatchString(name) || slices.ContainsFunc(program().FindAllStringSubmatch(command, -1), isRun)
}

// program finds what a command runs, and not the files that it only passes on.
var program = lazy.Regexp(`(?:^|[;&|(])\s*(?:\w+=\S*\s+)*(?:(?:exec|source|\.|(?:ba|z|da)?sh|python[\d.]*|node|ruby|perl)\s+(?:-\w+\s+)*)?["']?([^\s;&|()"']+)`)
