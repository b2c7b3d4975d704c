package main

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// These rules are apart from those of squadls, so that a mistake there is not made here too.
var (
	testPath   = regexp.MustCompile(`(^|/)(tests?|testdata|__tests__)/|_test\.go$|(^|/)test_[^/]*\.py$|\.(test|spec)\.ts$|(^|/)tests\.rs$`)
	testModule = regexp.MustCompile(`(?m)^#\[cfg\((test|all\(test,.*\))\)\]\n(pub )?mod \w+ \{`)
)

// A skipRule finds the start of each test in a language, and has the template that skips it.
type skipRule struct {
	start   *regexp.Regexp
	skipped string
}

// skipRules has the languages that can be replayed, by their files' extension.
var skipRules = map[string]skipRule{
	".go": {regexp.MustCompile(`(?m)^func Test\w*\((\w+) \*testing\.T\) \{`), "$0\n\t$1.Skip()"},
	".py": {regexp.MustCompile(`(?m)^( *)(async )?def test`), "$1@__import__(\"unittest\").skip(\"later\")\n$0"},
	".rs": {regexp.MustCompile(`(?m)^( *)#\[test\]`), "$0\n$1#[ignore]"},
	".ts": {regexp.MustCompile(`(?m)^([ \t]*(it|test))\(`), "$1.skip("},
}

// split returns the part of a file that is not tests, and the part that is.
// Rust's test module is taken to run to the end of its file.
func split(name, text string) (source, tests string) {
	if testPath.MatchString(name) {
		return "", text
	}
	if at := testModule.FindStringIndex(text); at != nil && path.Ext(name) == ".rs" {
		return text[:at[0]], text[at[0]:]
	}
	return text, ""
}

// combine returns the source of one version with the tests of another.
func combine(sourceFrom, testsFrom files) files {
	combined := files{}
	for name := range sourceFrom {
		source, _ := split(name, sourceFrom[name])
		_, tests := split(name, testsFrom[name])
		combined[name] = source + tests
	}
	return combined
}

func (c commit) withoutFix() files  { return combine(c.before, c.after) }
func (c commit) withoutTest() files { return combine(c.after, c.before) }

// changesSourceAndTests reports whether the commit changes both, in a language that can be replayed.
func (c commit) changesSourceAndTests() bool {
	var source, tests bool
	for name := range c.after {
		oldSource, oldTests := split(name, c.before[name])
		newSource, newTests := split(name, c.after[name])
		_, known := skipRules[path.Ext(name)]
		source, tests = source || known && oldSource != newSource, tests || oldTests != newTests
	}
	return source && tests
}

// withTestsSkipped leaves out the fix, and skips each test that the commit adds or changes.
func (c commit) withTestsSkipped() files {
	skipped := c.withoutFix()
	for name, text := range skipped {
		if rule, known := skipRules[path.Ext(name)]; known {
			skipped[name] = rule.skipNew(text, c.before[name])
		}
	}
	return skipped
}

// skipNew skips the tests that an older text lacks. A test is taken to end where the next one starts.
func (r skipRule) skipNew(text, older string) string {
	end := len(text)
	for _, at := range slices.Backward(r.start.FindAllStringSubmatchIndex(text, -1)) {
		if !strings.Contains(older, strings.TrimSpace(text[at[0]:end])) {
			text = text[:at[0]] + string(r.start.ExpandString(nil, r.skipped, text, at)) + text[at[1]:]
		}
		end = at[0]
	}
	return text
}
