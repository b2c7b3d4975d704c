package wiki

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"squadls/internal/assist"
)

var project = files{
	"docs/net/retry-policy.md": "# Retry\n\n## Backoff\n\nDouble it.\n\n## What's new?\n", "docs/my notes.md": "", "docs/net/flow.png": "",
	"main.go": "package main\n\nfunc main() {}\n",
}

func TestExplainMarkdownLinks(t *testing.T) {
	f := newFixture(t, project)
	for text, want := range map[string]string{
		"[x‸][r]\n\n[r]: net/retry-policy.md#backoff": "**Retry › Backoff** · `docs/net/retry-policy.md`\n\nDouble it.",
		"[x](‸../main.go#L3)":                         "**main.go** · `main.go`\n\n```go\nfunc main() {}\n```",
	} {
		note, _ := f.Explain(f.cursor("docs/p.md", text))
		equal(t, []string{note.Markdown}, want)
	}
}

func TestCompleteMarkdownLinks(t *testing.T) {
	f := newFixture(t, project)
	for text, want := range map[string][]string{
		"[x](retry‸)":                   {"[x](net/retry-policy.md)"},
		"![x](net/‸":                    {"![x](net/flow.png", "![x](net/retry-policy.md"},
		"[x](my‸xx#h) y":                {"[x](my%20notes.md#h) y"},
		"[r]: ../ma‸":                   {"[r]: ../main.go"},
		"[x](net/retry-policy.md#wh‸)":  {"[x](net/retry-policy.md#whats-new)"},
		"## A b\n[x](#‸)":               {"## A b\n[x](#a-b)"},
		"`[x](retry‸)`":                 nil,
		"[x](https://example.com/ret‸)": nil,
	} {
		doc, offset := f.cursor("docs/p.md", text)
		items, _ := f.Complete(doc, offset)
		var got []string
		for _, item := range items {
			got = append(got, doc.Text[:item.Span.Start]+item.Text+doc.Text[item.Span.End:])
		}
		equal(t, got, want...)
	}
}

func TestFixesOfMarkdownLinks(t *testing.T) {
	f := newFixture(t, project)
	for text, want := range map[string]string{
		"[x](retry-policy.md#backoff)":          "[x](net/retry-policy.md#backoff)",
		"[x](net/retry-polcy.md)":               "[x](net/retry-policy.md)",
		"[x](net/retry-policy.md#what's%20new)": "[x](net/retry-policy.md#whats-new)",
	} {
		fix := f.Check(Doc{File: f.file("docs/p.md"), Text: text})[0].Fixes[0]
		equal(t, []string{text[:fix.Span.Start] + fix.Text + text[fix.Span.End:]}, want)
	}
}

func TestCheckOutsideTheWiki(t *testing.T) {
	f := newFixture(t, project)
	for _, test := range []struct {
		file, text string
		problems   int
	}{
		{"a.go", "// [[retry-policy#Jitter]], [[rate-limits]], see [[pager]], [x](docs/gone.md), [y](docs/net/retry-policy.md#no)", 5},
		{"README.md", "[[retry-policy#Jitter]] [x](gone.go) [[bin]]", 2},
		{"testdata/README.md", "[x](gone.md) [y](../docs/gone.md)", 1},
		{"a.go", "s := \"[[rate-limits]] [x](docs/gone.md)\" // as in `[[retry-policy#Any]]` or [x](a.md)", 0},
		{"a.cpp", "// [[nodiscard]] and [[gnu::cold]], see [[maybe_unused]], see [[nodiscard]]\n[[nodiscard]] int f();", 0},
		{"a.sh", "# if [[ -f x ]] or [[:alpha:]]\n[[ -f x ]]", 0},
		{"a.js", "// see [[Prototype]], a[[i-j]] or [[1, 2]]", 0},
		{"a.rs", "/// [[test-case]]\n/// a [[bin]] table; see [[bin]] in Cargo.toml", 0},
		{"a.scala", "/** See [[map]] and [[scala.Option#get]]. */", 0},
	} {
		if got := f.Check(Doc{File: f.file(test.file), Text: test.text}); len(got) != test.problems {
			t.Errorf("%s, %q: got %+v", test.file, test.text, got)
		}
	}
}

func TestReferencesOfMarkdownLinks(t *testing.T) {
	content := files{"docs/a.md": "# T\n## H i\n", "docs/b.md": "[x](a.md) [y][r] [[a#H i]]\n\n[r]: a.md#h-i"}
	f := newFixture(t, content)
	for text, want := range map[string][]string{"# ‸T\n## H i\n": {"[x](a.md)", "[y][r]", "[[a#H i]]"}, "# T\n## ‸H i\n": {"[y][r]", "[[a#H i]]"}} {
		var found []string
		doc, offset := f.cursor("docs/a.md", text)
		for _, place := range f.References(t.Context(), doc, offset, nil) {
			found = append(found, content["docs/b.md"][place.Span.Start:place.Span.End])
		}
		equal(t, found, want...)
	}
}

func TestRetitle(t *testing.T) {
	const earlier = "# T\n## Set up\n[x](#set-up)\n## Set up\n## Own {#id}\n"
	const links = "[[a#Set up|x]] [[a#T#Set up]] [[a#set-up]] [x](a.md#set-up-1) [y][r] [z](a.md#id)\n\n[r]: a.md#set-up"
	content := files{"docs/a.md": strings.Replace(earlier, "Set up", "Install it", 1), "docs/b.md": links, "m.go": "// [[a#Set up]]"}
	f := newFixture(t, content)
	doc := Doc{File: f.file("docs/a.md"), Text: content["docs/a.md"]}
	at := strings.Index(doc.Text, "Install")
	if _, found := f.Retitling(doc, doc.Text, assist.Span{Start: at, End: at}); found {
		t.Error("offered to rename a heading that is as it was")
	}
	r, _ := f.Retitling(doc, earlier, assist.Span{Start: at, End: at + len("Install")})
	edits := f.Retitle(t.Context(), doc, r, slices.Values([]Doc{{File: f.file("m.go"), Text: content["m.go"]}}))
	slices.SortFunc(edits, func(a, b Edit) int { return b.Span.Start - a.Span.Start })
	for _, e := range edits {
		name := relative(f.dir, e.File)
		content[name] = content[name][:e.Span.Start] + e.Text + content[name][e.Span.End:]
	}
	want := files{
		"docs/a.md": "# T\n## Install\n[x](#install)\n## Set up\n## Own {#id}\n", "m.go": "// [[a#Install]]",
		"docs/b.md": "[[a#Install|x]] [[a#Install]] [[a#install]] [x](a.md#set-up) [y][r] [z](a.md#id)\n\n[r]: a.md#install",
	}
	if !maps.Equal(content, want) {
		t.Errorf("got %q", content)
	}
}

// retitle returns the text of docs/b.md once the first heading of docs/a.md, which has been edited, is renamed.
func retitle(t *testing.T, content files, earlier string) string {
	t.Helper()
	f := newFixture(t, content)
	doc, text := Doc{File: f.file("docs/a.md"), Text: content["docs/a.md"]}, content["docs/b.md"]
	r, _ := f.Retitling(doc, earlier, assist.Span{})
	for _, e := range slices.Backward(f.Retitle(t.Context(), doc, r, nil)) {
		text = text[:e.Span.Start] + e.Text + text[e.Span.End:]
	}
	return text
}

func TestRetitleMendsLinksByTitle(t *testing.T) {
	const links = "[[Rolling back|x]] [[rolling-back#Why]] [[Rolling back#Rolling back]] [[a]]"
	for title, want := range map[string]string{
		"Undoing": "[[Undoing|x]] [[Undoing#Why]] [[Undoing#Undoing]] [[a]]",
		"b":       "[[a|x]] [[a#Why]] [[a#b]] [[a]]", // Another page has that name.
	} {
		equal(t, []string{retitle(t, files{"docs/a.md": "# " + title + "\n## Why\n", "docs/b.md": links}, "# Rolling back\n## Why\n")}, want)
	}
}

func TestRetitleInMkDocsWithOtherScripts(t *testing.T) {
	for config, want := range map[string]string{
		"": "[x](a.md#_1)",
		"markdown_extensions:\n  - toc:\n      slugify: !!python/name:markdown.extensions.toc.slugify_unicode\n": "[x](a.md#установка)",
	} {
		content := files{"mkdocs.yml": config, "docs/a.md": "## Установка\n", "docs/b.md": "[x](a.md#setup)"}
		equal(t, []string{retitle(t, content, "## Setup\n")}, want)
	}
}
