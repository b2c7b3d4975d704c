package wiki

import (
	"slices"
	"strings"
	"testing"

	"squadls/internal/assist"
)

var vault = files{
	"docs/Getting Started.md": "---\naliases: [Intro]\n---\n# Welcome\n\nHello.\n\n## Install\n\nRun it. ^run\n\n### Linux\n\napt\n\n## What's new?\n\n### Linux\n\n- a\n- b\n\n^list\n",
	"docs/log.md":             "---\nalias: diary, journal\n---\n", "docs/backlog.md": "", "docs/v1.2.md": "", "docs/C# tips.md": "# T\n## C++\n## C#\n",
	"docs/cafe\u0301.md": "", "docs/a/b.md": "", "docs/x/b.md": "", "docs/x/y/b.md": "", "docs/img/d.png": "", "README.md": "",
}

func TestDefinition(t *testing.T) {
	f := newFixture(t, vault)
	const guide = "docs/Getting Started.md"
	for _, test := range []struct{ from, text, file, at string }{
		{text: "[[‸log]]", file: "docs/log.md"},
		{text: "![[‸LOG.md|x]]", file: "docs/log.md"},
		{text: "| a |\n|-|\n| [[‸log\\|Q3]] |", file: "docs/log.md"},
		{text: "[[‸journal]]", file: "docs/log.md"},
		{text: "[[‸v1.2]]", file: "docs/v1.2.md"},
		{text: "[[‸CAFÉ]]", file: "docs/cafe\u0301.md"},
		{text: "[[‸b]]", file: "docs/x/b.md"},
		{text: "[[‸a/b]]", file: "docs/a/b.md"},
		{text: "[[‸/a/b]]", file: "docs/a/b.md"},
		{text: "[[‸../a/b]]", file: "docs/a/b.md"},
		{text: "![[‸d.png|100]]", file: "docs/img/d.png"},
		{text: "[[‸ welcome ]]", file: guide},
		{text: "[[‸intro#install]]", file: guide, at: "Install"},
		{text: "[[‸intro#whats-new]]", file: guide, at: "What's"},
		{text: "[[‸intro#What's new?#Linux]]", file: guide, at: "Linux\n\n-"},
		{text: "[[‸intro#linux-1]]", file: guide, at: "Linux\n\n-"},
		{text: "[[‸intro#^run]]", file: guide, at: "Run it"},
		{text: "[[‸intro#^list]]", file: guide, at: "- a"},
		{text: "[[‸C# tips#C++]]", file: "docs/C# tips.md", at: "C++"},
		{text: "[[‸C# tips#C#]]", file: "docs/C# tips.md", at: "C#"},
		{text: "[[‸#Own]]\n## Own", file: "docs/x/p.md"},
		{text: "[[‸read]]\n\n[read]: ../../README.md 'R'", file: "README.md"},
		{text: "<div>\n[[‸log]]\n</div>", file: "docs/log.md"},
		{text: "$5 [[‸log]] $6 and a `", file: "docs/log.md"},
		{text: "[[‸og]]"}, {text: "`[[‸log]]`"}, {text: "```\n[[‸log]]\n```"}, {text: "    [[‸log]]"}, {text: "\\[[‸log]]"},
		{text: "a <!-- [[‸log]] -->"}, {text: "<!--\n\n[[‸log]]\n-->"}, {text: "%%\n\n[[‸log]]\n\n%%"}, {text: "$a[[‸log]]$"},
		{text: "$$\n[[‸log]]\n$$"}, {text: "---\nup: [[‸log]]\n---\n"}, {text: "[[‸log]](https://example.com)"},
		{text: "---\nup: '[[‸log]]'\n---\n", file: "docs/log.md"},
		{text: "100%% sure\n\n[[‸log]]\n\n```\n%d%%\n```", file: "docs/log.md"},
		{text: "- a\n\n\n\n  [[‸log]]\n\n\n", file: "docs/log.md"},
		{from: "a.toml", text: "# see [[‸log]]", file: "docs/log.md"},
		{from: "a.toml", text: "# [[‸log]]\n"}, {from: "a.sh", text: "# if [[ ‸log ]]"},
		{from: "a.go", text: "// see [[‸log]]", file: "docs/log.md"},
		{from: "a.py", text: "def f():\n  '''[[‸log]]'''", file: "docs/log.md"},
		{from: "a.go", text: `s := "[[‸log]]"`}, {from: "a.toml", text: "[[‸log]]"}, {from: "a.lua", text: "x = [[‸log]]"},
	} {
		if test.from == "" {
			test.from = "docs/x/p.md"
		}
		place, found := f.Definition(f.cursor(test.from, test.text))
		if found != (test.file != "") || found && place.File != f.file(test.file) {
			t.Errorf("%q leads to %q, want %q", test.text, place.File, test.file)
		} else if test.at != "" && !strings.HasPrefix(vault[test.file][place.Span.Start:], test.at) {
			t.Errorf("%q leads to %q, want %q", test.text, vault[test.file][place.Span.Start:], test.at)
		}
	}
}

func TestExplain(t *testing.T) {
	f := newFixture(t, vault)
	note, _ := f.Explain(f.cursor("a.go", "// [[‸Getting Started#Install]]"))
	equal(t, []string{note.Markdown}, "**Welcome › Install** · `docs/Getting Started.md`\n\nRun it. ^run\n\n### Linux\n\napt")
}

func TestComplete(t *testing.T) {
	f := newFixture(t, vault)
	for text, want := range map[string][]string{
		"😀 [[lo‸":             {"😀 [[log]]", "😀 [[backlog]]"},
		"[[backl‸]]":          {"[[backlog]]"},
		"[[backl‸] x":         {"[[backlog]] x"},
		"[[backl‸xx#H|y]]":    {"[[backlog#H|y]]"},
		"[[backl‸ and [[b]]":  {"[[backlog]] and [[b]]"},
		"[[welc‸":             {"[[Getting Started]]"},
		"[[a/‸":               {"[[a/b]]"},
		"[[./y‸":              {"[[./y/b]]"},
		"[[intro#inst‸]]":     {"[[intro#Install]]"},
		"[[intro#Install#‸]]": {"[[intro#Install#Linux]]"},
		"[[intro#^‸":          {"[[intro#^run]]", "[[intro#^list]]"},
		"# A | B\n[[#‸":       {"# A | B\n[[#A B]]"},
		"`[[lo‸`":             nil, "[[log]] ‸": nil, "[[log|‸": nil,
	} {
		doc, offset := f.cursor("docs/x/p.md", text)
		items, _ := f.Complete(doc, offset)
		var got []string
		for _, item := range items {
			got = append(got, doc.Text[:item.Span.Start]+item.Text+doc.Text[item.Span.End:])
			if typed := doc.Text[item.Span.Start:offset]; !strings.Contains(fold(item.Label), fold(typed)) {
				t.Errorf("%q: an editor would hide %q", text, item.Label)
			}
		}
		equal(t, got, want...)
	}
	if items, _ := f.Complete(f.cursor("a.R", "a[[‸")); items != nil {
		t.Errorf("completed R's own brackets: %v", items)
	}
}

func messages(f *fixture, text string) (all []string) {
	for _, problem := range f.Check(Doc{File: f.file("docs/p.md"), Text: text}) {
		all = append(all, problem.Message)
	}
	return all
}

func TestCheck(t *testing.T) {
	f := newFixture(t, vault)
	equal(t, messages(f, "[[backlgo]] [[intro#Instal]] [[intro#^no]] [[#No]] [[intro#Install#What's new?]] [[_TOC_]] [[d.png#x]] [[w]] [sic] [^1]\n\n[w]: https://example.com"),
		`there is no page "backlgo"; did you mean "backlog"?`, `intro has no heading "Instal"; did you mean "Install"?`,
		`intro has no block "^no"`, `this page has no heading "No"`, `intro has no heading "Install#What's new?"`)
	equal(t, messages(f, strings.Repeat("[[x]]", maxPageBytes)), tooLarge)

	want := []assist.Fix{
		{Title: `Change to "backlog"`, Span: assist.Span{Start: 2, End: 9}, Text: "backlog"},
		{Title: "Create the page docs/backlgo.md", Action: assist.CreateFile, Text: f.file("docs/backlgo.md")},
	}
	if got := f.Check(Doc{File: f.file("docs/p.md"), Text: "[[backlgo#H|x]]"})[0].Fixes; !slices.Equal(got, want) {
		t.Errorf("got the fixes %v", got)
	}
	if problems := f.Check(Doc{File: f.file("README.md"), Text: "[[none]]"}); problems != nil {
		t.Errorf("checked a file outside the wiki: %v", problems)
	}
}

func TestReferences(t *testing.T) {
	content := files{"docs/a.md": "# T\n## H\n[[#H]]", "docs/b.md": "[[a]] [[t#h]] `[[a]]` [[b]]", "m.go": "// [[a#H]]\nx := `[[a]]`"}
	f := newFixture(t, content)
	references := func(name, text string) (found []string) {
		doc, offset := f.cursor(name, text)
		for _, place := range f.References(t.Context(), doc, offset, slices.Values([]Doc{{File: f.file("m.go"), Text: content["m.go"]}})) {
			found = append(found, content[relative(f.dir, place.File)][place.Span.Start:place.Span.End])
		}
		return found
	}
	equal(t, references("docs/a.md", "# ‸T"), "[[a]]", "[[t#h]]", "[[a#H]]")
	equal(t, references("n.go", "// [[‸a#H]]"), "[[#H]]", "[[t#h]]", "[[a#H]]")
	equal(t, references("n.go", "x := ‸1"))
}

func TestSymbols(t *testing.T) {
	var names []string
	for _, symbol := range newFixture(t, vault).Symbols("G", 2) {
		names = append(names, symbol.Name)
	}
	equal(t, names, "Welcome (Getting Started)", "log")
}

func TestLinked(t *testing.T) {
	f := newFixture(t, files{"docs/a.md": "# A\n## H\nshort\n## I\n", "docs/b.md": strings.Repeat("long\n", 1000), "docs/c.md": "c"})
	text := "[[b]] [[a#H]] [[b]] [[none]] [[c]]"
	got := f.Linked(Doc{Language: "markdown", Text: text}, assist.Span{End: strings.Index(text, "[[c")}, 1000)
	if len(got) != 2 || got[1] != (Excerpt{"docs/a.md", "H", "## H\nshort"}) || len(got[0].Text) < 900 || len(got[0].Text)+len(got[1].Text) > 1000 {
		t.Errorf("got %q", got)
	}
}

func FuzzRequests(f *testing.F) {
	for _, text := range vault {
		f.Add(text+"[[intro#Install|x]] [a](log.md#x) [f][] <a id=x> {#y} `c` <b> %%d%% $e$\n\n[f]: <g>", uint(len(text)+9))
	}
	w := newFixture(f, vault)
	f.Fuzz(func(t *testing.T, text string, at uint) {
		text += "[[p]]"
		doc, offset := Doc{File: w.file("docs/p.md"), Text: text}, int(at%uint(len(text)+1))
		open := w.With(map[string]string{doc.File: text})
		open.Explain(doc, len(text))
		open.Links(doc)
		open.Check(Doc{File: w.file("docs/p.mdx"), Text: text})
		open.Check(Doc{File: w.file("p.go"), Text: text})
		if r, found := open.Retitling(doc, "# A\n", assist.Span{Start: offset, End: offset}); found {
			open.Retitle(t.Context(), doc, r, nil)
		}
		note, _ := open.Explain(doc, offset)
		spans := []assist.Span{note.Span}
		items, _ := open.Complete(doc, offset)
		for _, item := range items {
			spans = append(spans, item.Span)
		}
		for _, problem := range open.Check(doc) {
			spans = append(spans, problem.Span)
		}
		for _, span := range spans {
			if span.Start < 0 || span.Start > span.End || span.End > len(text) {
				t.Errorf("%v is not in the text", span)
			}
		}
	})
}

func TestNoFalseWarnings(t *testing.T) {
	f := newFixture(t, vault)
	text := "## Option<T>\n\n![[log]]^b5\n\n[[#Option<T>]] [[#^b5]] [[1, 2]] [[ -f x ]] [[{{date}}]] [[<% now %>]] [[_TOC_]]\n"
	if problems := f.Check(Doc{File: f.file("docs/p.md"), Text: text}); len(problems) > 0 {
		t.Errorf("got %+v", problems)
	}
}
