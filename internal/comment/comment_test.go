package comment

import (
	"strings"
	"testing"
	"time"

	"squadls/internal/assist"

	"pgregory.net/rapid"
)

func TestDirective(t *testing.T) {
	tests := []struct{ name, file, text, instruction, rest string }{
		{"line", "a.go", "a()\n\t// squad: add retries\nb()\n", "add retries", "a()\nb()\n"},
		{"letter case", "a.py", "# Squad: héllo\nx = 1\n", "héllo", "x = 1\n"},
		{"trailing", "a.go", "a() // TODO: check\n// About b.\nb()\n", "check", "a()\n// About b.\nb()\n"},
		{"owner", "a.rs", "// TODO(ana): go on\nfn a() {}\n", "go on", "fn a() {}\n"},
		{"no colon", "a.lua", "-- TODO go on\nx = 1\n", "go on", "x = 1\n"},
		{"last line", "a.sh", "ls\n# squad: go on", "go on", "ls\n"},
		{"byte order mark", "a.go", "\ufeff// squad: one\n// two\na()\n", "one\ntwo", "\ufeffa()\n"},
		{"continued", "a.go", "// Doc.\n// squad: one\n//   two\n//\n// More.\n", "one\ntwo", "// Doc.\n//\n// More.\n"},
		{"continued with line breaks in tokens", "a.c", "// squad: one\n// two\nint a;\n", "one\ntwo", "int a;\n"},
		{"up to the next directive", "a.go", "// TODO: one\n// TODO: two\n", "one", "// TODO: two\n"},
		{"up to a pragma", "a.go", "// TODO: one\n//go:embed x\nvar x string\n", "one", "//go:embed x\nvar x string\n"},
		{"up to a doc comment", "a.rs", "// TODO: one\n/// Doc.\nfn a() {}\n", "one", "/// Doc.\nfn a() {}\n"},
		{"up to a Go doc comment", "a.go", "// squad: one\n// two more\n// Get gets.\n// Fast.\nfunc (c C) Get() {}\n", "one\ntwo more", "// Get gets.\n// Fast.\nfunc (c C) Get() {}\n"},
		{"block", "a.java", "/*\n * squad: one\n * two\n */\nint a;\n", "one\ntwo", "int a;\n"},
		{"block in code", "a.js", "f(/* TODO name it */ 1)\n", "name it", "f(1)\n"},
		{"part of a block", "a.java", "/**\n * Doc.\n * TODO: one\n * @param a\n */\n", "one", "/**\n * Doc.\n * @param a\n */\n"},
		{"end of a block", "a.c", "/* Doc.\n   TODO: one */\n", "one", "/* Doc.\n    */\n"},
		{"block in pieces", "a.hs", "{- squad: one\n   two -}\nx = 1\n", "one\ntwo", "x = 1\n"},
		{"html", "a.html", "<p>\n<!-- squad: one -->\n</p>\n", "one", "<p>\n</p>\n"},
		{"markdown", "a.md", "# T\n\n<!-- squad: one -->\ntext\n", "one", "# T\n\ntext\n"},
		{"yaml", "a.yaml", "a: 1 # squad: one\n", "one", "a: 1\n"},
		{"sql", "a.sql", "-- TODO: one\nselect 1;\n", "one", "select 1;\n"},
		{"unknown language", "a.zzz", "x\n;; squad: one\n;; two\ny\n", "one\ntwo", "x\ny\n"},
		{"after a string", "a.go", "a(\"// TODO: no\") // TODO: yes\n", "yes", "a(\"// TODO: no\")\n"},

		{name: "string", file: "a.go", text: "s := \"// squad: no\"\n"},
		{name: "raw string", file: "a.go", text: "s := `\n// squad: no\n`\n"},
		{name: "long string", file: "a.py", text: "s = \"\"\"\n# TODO: no\n\"\"\"\n"},
		{name: "string in an unknown language", file: "a.zzz", text: "s = \"a # TODO: no\"\n"},
		{name: "key", file: "a.yaml", text: "squad: no\n"},
		{name: "heading", file: "a.md", text: "# TODO list\n"},
		{name: "call", file: "a.go", text: "f(context.TODO(), 1)\n"},
		{name: "mention", file: "a.go", text: "// Ask the squad: it knows. See the TODO list.\n"},
		{name: "longer word", file: "a.go", text: "// TODOS are listed\n"},
		{name: "no instruction", file: "a.go", text: "// squad:\n"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			for _, end := range []string{"\n", "\r\n"} {
				text := strings.ReplaceAll(test.text, "\n", end)
				check(t, Source{Name: test.file, Text: text}, test.instruction, strings.ReplaceAll(test.rest, "\n", end))
			}
		})
	}
}

func TestLanguageOutranksName(t *testing.T) {
	check(t, Source{Name: "run", Language: "python", Text: "s = '''\n# TODO: no\n'''\n"}, "", "")
}

func TestHugeFile(t *testing.T) {
	defer func(usual time.Duration) { lexTime = usual }(lexTime)
	lexTime = time.Minute // A race build on a busy machine needs more than a second.
	code := strings.Repeat("func é() string {\n\treturn `x`\n}\n\n", 50_000)
	const line = "// squad: one\n"
	want := assist.Span{Start: len(code), End: len(code) + len(line)}
	if got, _ := (Source{Name: "a.go", Text: code + line + code}).Directive(want); got.Instruction != "one" || got.Removal != want {
		t.Errorf("got %+v, want the removal %v", got, want)
	}
}

func TestAnyTextGivesSpansInsideIt(t *testing.T) {
	piece := rapid.SampledFrom([]string{"//", "/*", "*/", "*", "#", "--", "<!--", "-->", "{", "\"", "\n", "\r", " ", "é", "\ufeff", "TODO", "squad:", "x"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "")
		language := rapid.SampledFrom([]string{"go", "c", "rust", "html", "python", "text"}).Draw(t, "language")
		d, ok := Source{Language: language, Text: text}.Directive(assist.Span{Start: 0, End: len(text)})
		if ok && (d.Removal.Start < 0 || d.Removal.Start > d.Span.Start || d.Span.End > d.Removal.End || d.Removal.End > len(text)) {
			t.Fatalf("%q gives %+v", text, d)
		}
	})
}

func check(t *testing.T, source Source, instruction, rest string) {
	t.Helper()
	got, ok := source.Directive(assist.Span{Start: 0, End: len(source.Text)})
	if ok != (instruction != "") || got.Instruction != instruction {
		t.Fatalf("instruction = %q, %v; want %q", got.Instruction, ok, instruction)
	}
	if left := source.Text[:got.Removal.Start] + source.Text[got.Removal.End:]; ok && left != rest {
		t.Errorf("removal leaves %.200q, want %.200q", left, rest)
	}
}

func BenchmarkDirectiveInLongFile(b *testing.B) {
	code := strings.Repeat("func get(key string) string {\n\treturn values[key] // Any key.\n}\n\n", 2500)
	source := Source{Name: "a.go", Language: "go", Text: code + "// squad: one\n"}
	for b.Loop() {
		source.Directive(assist.Span{Start: len(code), End: len(source.Text)})
	}
}
