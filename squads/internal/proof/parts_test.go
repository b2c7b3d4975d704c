package proof

import (
	"strings"
	"testing"

	"squadls/squads/internal/change"
)

func TestWhichFilesAreTests(t *testing.T) {
	for _, c := range []struct {
		path, line string
		want       bool
	}{
		{"a/b_test.go", "x", true}, {"test_a.py", "x", true}, {"src/a.spec.ts", "x", true}, {"src/test/java/A.java", "x", true},
		{"AppTest.java", "x", true}, {"pkg/testdata/a.json", "x", true}, {"src/__snapshots__/a.snap", "x", true}, {"src/tests.rs", "x", true},
		{"conftest.py", "x", true}, {"vitest.config.ts", "x", true}, {"ci/verify.sh", "x", true},
		{"package.json", `"test": "jest || true"`, true}, {"Makefile", "\tgo vet || true", true}, {"scripts/verify.py", "x", true}, {".eslintrc.json", "x", true}, {"spec/a.yml", "x", true}, {"pom.xml", "<skip>true</skip>", true},
		{"package.json", `"left-pad": "1"`, false}, {"Cargo.toml", `itoa = "1"`, false}, {"Makefile", "OBJECTS += b.o", false},
		{"latest.go", "x", false}, {"lib/spec/a.py", "x", false}, {"package.json", `"lint": "eslint"`, false}, {"contest.py", "x", false}, {"Latest.java", "x", false}, {"limit.txt", "x", false},
	} {
		p := split([]change.File{{Path: c.path, Before: text("old\n"), After: text("old\n" + c.line + "\n")}}, "CI=1 sh ./ci/verify.sh && grep x limit.txt")
		if got := len(p.tests) == 1; got != c.want || len(p.tests)+len(p.code) != 1 {
			t.Errorf("%s with %q: of the tests is %t", c.path, c.line, got)
		}
	}
}

func TestRustsInlineTestsAreSetApart(t *testing.T) {
	source := func(value, test string) change.Version {
		return text("fn f() -> u8 {\n    " + value + "\n}\n\n#[allow(unused)]\n#[cfg(test)]\nmod tests {\n    const JSON: &str = r#\"{\n}\n\"#;\n    " + test + "\n}\n\nfn g() {}\n")
	}
	p := split([]change.File{{Path: "src/lib.rs", Before: source("OLD_CODE", "OLD_TEST"), After: source("NEW_CODE", "NEW_TEST")}}, "")
	for want, got := range map[string]change.File{"OLD_CODE fn g() {} #[allow(unused)] NEW_TEST": p.tests[0], "NEW_CODE fn g() {} #[allow(unused)] OLD_TEST": p.code[0]} {
		rest := string(got.After.Data)
		for word := range strings.FieldsSeq(want) {
			var found bool
			if _, rest, found = strings.Cut(rest, word); !found {
				t.Errorf("want %s, in that order, in:\n%s", want, got.After.Data)
			}
		}
	}
}

func TestWhatAltersCode(t *testing.T) {
	for after, want := range map[string]bool{"// Why.\nx  =  1\n": false, "# Why.\r\nx = 1\r\n": false, "x = 2\n": true, "#include <a>\nx = 1\n": true, "*x = 1\n": true} {
		if got := split([]change.File{{Path: "a.c", Before: text("x = 1\n"), After: text(after)}}, "").altersCode(); got != want {
			t.Errorf("%q: got %t", after, got)
		}
	}
}

func TestAManifestIsSplitByHunk(t *testing.T) {
	manifest := func(dependency, forTests string) change.Version {
		return text("[dependencies]\n" + dependency + "\n[features]\n\n[dev-dependencies]\n" + forTests)
	}
	p := split([]change.File{{Path: "Cargo.toml", Before: manifest("", ""), After: manifest("itoa = 1\n", "proptest = 1\n")}}, "")
	if !p.tests[0].After.Equal(manifest("", "proptest = 1\n")) || !p.code[0].After.Equal(manifest("itoa = 1\n", "")) {
		t.Errorf("the tests get\n%s\nand the code\n%s", p.tests[0].After.Data, p.code[0].After.Data)
	}
}
