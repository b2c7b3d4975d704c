//go:build runners

package testreport

import (
	"strings"
	"testing"
)

// retryJS is what each runner makes of the same tests.
func retryJS(runner, file string) string {
	return runner + strings.ReplaceAll(`
		failed FILE | (outside any test) ~ leaked
		failed FILE | retry > gives up ~ gave up
		passed FILE | retry > gives up #2
		skipped FILE | retry > later
		passed FILE | retry > waits
		`, "FILE", file)
}

func TestRunnerJest(t *testing.T) {
	t.Parallel()
	require(t, "npm", "jest")
	check(t, unpack(t, "node"), []scenario{
		{name: "workers", command: "cd jest && jest -w 2 retry broken", differs: true, want: retryJS("jest", "jest/retry.test.js") +
			"unbuilt jest/broken.test.js ~ Cannot find module"},
		{name: "script with own options", command: "npm run jest", want: "jest\npassed jest/good.test.js | adds"},
		{name: "exit", command: "cd jest && jest exits", differs: true, want: "jest\nfailed jest | (outside any test)"},
	})
}

func TestRunnerVitest(t *testing.T) {
	t.Parallel()
	require(t, "pnpm", "vitest")
	check(t, unpack(t, "node"), []scenario{
		{name: "own reporter", command: "cd vitest && vitest run --reporter=json retry broken", differs: true, want: retryJS("vitest", "vitest/retry.test.js") +
			"unbuilt vitest/broken.test.js ~ missing"},
		{name: "script", command: "pnpm run vitest", want: "vitest\npassed vitest/good.test.js | adds"},
	})
}

func TestRunnerNode(t *testing.T) {
	t.Parallel()
	require(t, "npm")
	const good = "node:test\npassed node/good.test.mjs | adds"
	check(t, unpack(t, "node"), []scenario{
		{name: "files", command: "cd node && node --test retry.test.mjs broken.test.mjs", differs: true, want: retryJS("node:test", "node/retry.test.mjs") +
			"unbuilt node/broken.test.mjs ~ Cannot find module"},
		{name: "script", command: "npm run node", want: good},
		{name: "one file", command: "node node/retry.test.mjs", differs: true, want: retryJS("node:test", "node/retry.test.mjs")},
		{name: "exit", command: "node --test node/exits.test.mjs", want: "node:test\nfailed node/exits.test.mjs | (outside any test)"},
		{name: "other programs", command: "node -p 1 && node --permission -p 2"},
	})
}

func TestRunnerMocha(t *testing.T) {
	t.Parallel()
	require(t, "mocha")
	check(t, unpack(t, "node"), []scenario{
		{name: "file", command: "mocha mocha/retry.test.js", want: retryJS("mocha", "mocha/retry.test.js")},
		{name: "flag for node", command: "mocha --no-warnings --expose-gc mocha/retry.test.js", want: retryJS("mocha", "mocha/retry.test.js")},
		{name: "does not load", command: "mocha mocha/broken.test.js", want: "mocha\nunbuilt"},
	})
}
