package comment

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// In these texts, only the brackets before "yes" are in prose.
func TestProse(t *testing.T) {
	tests := []struct{ file, text string }{
		{"a.go", "// [[yes]] [[yes]]\ns := \"// [[x]]\" // [[yes]]\n/* a\n\nb [[yes]]\n*/\nr := `\n\n// [[x]]\n`\n"},
		{"invalid.go", "s := \"\xff\xfe\" // [[yes]]\nf(\"[[x]]\")\n"},
		{"bom.go", "\ufeff// [[yes]]"},
		{"a.sh", "#!/bin/sh\n# [[yes]]\nif [[ -f x ]]; then echo $# ; [[ -d y ]]; fi # [[yes]]\necho \"a\n\n# [[x]]\"\n"},
		{"here.sh", "cat <<EOF\n# [[x]]\nEOF\necho 'a\n# [[x]]\n'\n# It's [[yes]]\n"},
		{"blank.sh", "cat <<-'end' >f\nit's\n\n# [[x]]\n\tend\n\n# [[yes]] <<EOF\n# [[yes]]\necho $((1<<N)) <<<EOF\n# [[yes]]\nEOF\n"},
		{"here.rb", "a = <<~EOS\n  # [[x]]\n\n  # [[x]]\nEOS\nb << C # [[yes]]\n# [[yes]]\n"},
		{"raw.cpp", "auto s = R\"x(\n)\"\n\n// [[x]]\n)x\";\n// [[yes]]\n"},
		{"script", "#!/usr/bin/env bash\n[[ -f x ]] # [[yes]]\necho \"\n# [[x]]\n\"\n"},
		{"a.vue", "<template>\n<!-- [[yes]] -->\n<p>[[x]]</p>\n</template>\n<script setup lang=\"ts\">\n\n// [[yes]]\n</script>\n"},
		{"a.m", "// [[yes]]\n[[a b] c];\n"},
		{"a.fs", "/// [[yes]]\n"},
		{"a.pas", "{ a\n[[yes]]\n}\n"},
		{"a.cpp", "[[nodiscard]] int f(); // [[yes]]\n#define X [[nodiscard]]\n#define Y 1 // [[yes]]\n#if 0\n\n[[noreturn]] void g();\n#endif\n"},
		{"a.c", "#define X [[nodiscard]]\n/* [[yes]] */\n"},
		{"a.toml", "[[bin]] # [[yes]]\nname = \"# [[x]]\"\n"},
		{"a.R", "a[[1]] # [[yes]]\n"},
		{"a.lua", "s = [[text]] -- [[yes]]\n--[[note]]\n--[==[ a\n\n[[yes]] ]==]\nt = [==[\n\n-- [[x]]\n]==]\n"},
		{"CMakeLists.txt", "#[[note]]\n# [[yes]]\nset(a [[text]])\n"},
		{"a.py", "m = [[1, 2]] #[[yes]]\ndef f():\n    \"\"\"One.\n\n    [[yes]]\n    \"\"\"\n    s = \"\"\"\n\n# [[x]]\n\"\"\"\n"},
		{"module.py", "r'''[[yes]]'''\nrun(\n    \"\"\"[[x]]\"\"\",\n    'a'\n    '[[x]]'\n)\n"},
		{"a.rs", "/// [[yes]]\n#[doc = \"[[x]]\"]\nfn f() { let a = [[1, 2]]; } //! [[yes]]\n"},
		{"a.ts", "/**\n * [[yes]]\n */\nconst a = [[1, 2]], s = `\n\n// [[x]]`\n"},
		{"a.java", "class A {\n  /** [[yes]] */\n  char q = '\"';\n\n  // [[yes]]\n}\n"},
		{"a.ex", "@doc \"\"\"\nOne.\n\n[[yes]]\n\"\"\"\ndef f, do: \"[[x]]\"\n@moduledoc ~S\"\"\"\n[[yes]]\n\"\"\"\n@doc \"[[yes]]\"\n"},
		{"a.jl", "\"\"\"\nOne.\n\n[[yes]]\n\"\"\"\nf() = \"[[x]]\" # [[yes]]\n"},
		{"a.clj", "(defn f\n  \"One.\n\n  [[yes]]\"\n  [[a b]] \"[[x]]\") ; [[yes]]\n"},
		{"a.el", "(defun f (a)\n  \"See [[yes]].\"\n  \"[[x]]\")\n"},
		{"a.hs", "{- a\n\n[[yes]] -}\nx :: [[Int]] -- [[yes]]\n"},
		{"a.rb", "a = [[1]] # [[yes]]\n"},
		{"a.sql", "select '-- [[x]]'; -- [[yes]]\n"},
		{"a.yaml", "# [[yes]]\nrun: |\n  [[ -f x ]]\nm: [[1, 2]]\n"},
		{"a.html", "<p>[[x]]</p><!-- [[yes]] -->\n<script>\n\n// [[yes]]\n</script>\n"},
		{"a.txt", "# [[x]]\n// [[x]]\n"},
		{"a.zzz", "# [[yes]]\na ; [[ -f x ]]\na # [[yes]]\nb // [[yes]]\nc #[[x]] \" # [[x]]\"\n"},
		{"requirements-dev.txt", "# [[yes]]\na[[x]]==1 ; os_name == 'nt'  # [[yes]]\ngit+https://h/a#egg=[[x]]\n"},
		{"requirements/test.txt", "a # [[yes]]\n"},
		{"requirements/notes/a.txt", "# [[x]]\n"},
		{"go.mod", "// [[yes]]\nrequire (\n\ta.b/c v1.0.0 // indirect; [[yes]]\n)\nreplace a => \"./b // [[x]]\"\n"},
		{"setup.cfg", "; [[yes]]\n[a] ; [[yes]]\nb =\n  it's # it's [[yes]]\nc = d#[[x]]\n[[x]]\n"},
		{".gitignore", "/*\n# [[yes]]\n[[x]]\n!*/\n"},
		{"CODEOWNERS", "/a/* @b # [[yes]]\n"},
		{"Makefile", "include a.mk # [[yes]]\na: b ## [[yes]]\n\t@# [[yes]]\n\t[[ $$# = 1 ]] && echo ' # [[x]]' # [[yes]]\n"},
		{"Dockerfile", "# [[yes]]\nRUN [[ -f x ]] \\\n  # [[yes]]\n  && a # [[yes]]\n"},
	}
	for _, test := range tests {
		t.Run(test.file, func(t *testing.T) {
			for _, end := range []string{"\n", "\r\n"} {
				source := Source{Name: test.file, Text: strings.ReplaceAll(test.text, "\n", end)}
				all, want := places(source.Text, "[["), places(source.Text, "[[yes")
				if got := source.Prose(all); !slices.Equal(got, want) {
					t.Errorf("%q: got %v, want %v", source.Text, got, want)
				}
				for _, offset := range all {
					if got := len(source.Prose([]int{offset})) == 1; got != slices.Contains(want, offset) {
						t.Errorf("%q: offset %d alone is prose: %v", source.Text, offset, got)
					}
				}
			}
		})
	}
}

func TestProseFollowsTypingBelow(t *testing.T) {
	for _, test := range []struct {
		file, text, closer string
		want               int
	}{
		{"a.go", "s := `\n// [[x]]\n", "`", 0},
		{"a.sh", "cat <<EOF\n# [[x]]\n", "EOF\n", 0},
		{"a.go", "/*\n[[yes]]\n", "*/", 1},
	} {
		offsets := places(test.text, "[[")
		Source{Name: test.file, Text: test.text}.Prose(offsets)
		if got := (Source{Name: test.file, Text: test.text + test.closer}).Prose(offsets); len(got) != test.want {
			t.Errorf("%q, once closed, gives %v", test.text, got)
		}
	}
}

func TestProseKeepsSomeOffsetsInOrder(t *testing.T) {
	piece := rapid.SampledFrom([]string{"//", "/*", "*/", "#", "--", "[[", "]]", "<<A", "A", `R"(`, `)"`, "\"", "`", `"""`, "\n", "\n\n", "\r", " ", "é", "\xff", "\ufeff"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "")
		language := rapid.SampledFrom([]string{"go", "c", "bash", "lua", "python", "julia", "unknown"}).Draw(t, "language")
		all := places(text, "[[")
		got := Source{Language: language, Text: text}.Prose(all)
		if want := slices.DeleteFunc(all, func(at int) bool { return !slices.Contains(got, at) }); !slices.Equal(got, want) {
			t.Fatalf("%q gives %v", text, got)
		}
	})
}

func places(text, needle string) []int {
	var found []int
	for _, at := range regexp.MustCompile(regexp.QuoteMeta(needle)).FindAllStringIndex(text, -1) {
		found = append(found, at[0])
	}
	return found
}

func BenchmarkProseInLongFile(b *testing.B) {
	source := Source{Name: "a.go", Text: strings.Repeat("// See [[page]].\nfunc get(key string) string {\n\treturn values[\"a\"+key]\n}\n\n", 2000)}
	all := places(source.Text, "[[")
	for name, offsets := range map[string][]int{"one": all[len(all)-1:], "all": all} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if got := source.Prose(offsets); len(got) != len(offsets) {
					b.Fatalf("kept %d of %d", len(got), len(offsets))
				}
			}
		})
	}
}
