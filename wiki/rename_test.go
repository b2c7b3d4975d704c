package wiki

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// rename returns the files as they are after a move and its edits.
func (f *fixture) rename(t *testing.T, content files, from, to string) files {
	var code []Doc
	for name, text := range content {
		code = append(code, Doc{File: f.file(name), Text: text})
	}
	edited := maps.Clone(content)
	for _, edit := range slices.Backward(f.Rename(t.Context(), []Move{{f.file(from), f.file(to)}}, slices.Values(code))) {
		name := relative(f.dir, edit.File)
		edited[name] = edited[name][:edit.Span.Start] + edit.Text + edited[name][edit.Span.End:]
	}
	after := files{}
	for name, text := range edited {
		after[movedName(name, from, to)] = text
	}
	return after
}

func movedName(name, from, to string) string {
	if name == from || strings.HasPrefix(name, from+"/") {
		return to + name[len(from):]
	}
	return name
}

func TestRename(t *testing.T) {
	content := files{
		"docs/old.md": "# Old\n[x](sub/new%20one.md#h) [[#Old]] [w](https://example.com)", "docs/sub/new one.md": "", "docs/z/new one.md": "# Z",
		"docs/a.md": "[[old#Old|x]] ![[old.md]] [[./old]] [l](./old.md#old) `[[old]]` [[z]] [[new one]]\n\n[old#Old|x]: old 'Old'",
		"m.go":      "// [[old]]\nx := `[[old]]`",
	}
	after := newFixture(t, content).rename(t, content, "docs/old.md", "docs/b/new one.md")
	equal(t, []string{after["docs/a.md"], after["docs/b/new one.md"], after["m.go"]},
		"[[new one#Old|x]] ![[new one.md]] [[./b/new one]] [l](./b/new%20one.md#old) `[[old]]` [[z]] [[sub/new one]]\n\n[new one#Old|x]: b/new%20one 'Old'",
		"# Old\n[x](../sub/new%20one.md#h) [[#Old]] [w](https://example.com)",
		"// [[new one]]\nx := `[[old]]`")
}

func TestRenameOtherForms(t *testing.T) {
	const page = "---\nup: \"[[old]]\"\n---\n[a](/docs/old.md) [b](old.md)"
	content := files{"docs/old.md": "", "docs/sub/a.md": page, "docs/.obsidian/app.json": ""}
	f := newFixture(t, content)
	equal(t, []string{f.rename(t, content, "docs/old.md", "docs/a new.md")["docs/sub/a.md"]},
		"---\nup: \"[[a new]]\"\n---\n[a](/docs/a%20new.md) [b](a%20new.md)")
	if got := f.rename(t, content, "docs/old.md", "docs/a|b.md")["docs/sub/a.md"]; !strings.Contains(got, "[[old]]") {
		t.Errorf("a name that no link can spell gave %q", got)
	}
}

func TestRenameKeepsEveryLink(t *testing.T) {
	f := newFixture(t, nil)
	empty := f.Wiki
	empty.sites = []*site{{top: f.file("docs")}}
	load := func(content files) {
		buffers := map[string]string{}
		for name, text := range content {
			buffers[f.file(name)] = text
		}
		f.Wiki = empty.With(buffers)
	}
	name := rapid.StringMatching(`([xy]/){0,2}[abA]`)
	link := rapid.StringMatching(`\[\[(\./|\.\./|/|docs/)?([xy]/){0,2}[abcA](\.md)?(#h)?(\|l)?\]\] |\[l\]\((\./|\.\./|/|/docs/)?([xy]/){0,2}[abA](\.md|\.html)?(#h)?\) `)
	rapid.Check(t, func(r *rapid.T) {
		content := files{}
		dialects := []*dialect{plain, obsidian, mkdocs, mdBook, githubWiki, gitlabWiki, otherBuilder}
		empty.sites[0].dialect = dialects[rapid.IntRange(0, len(dialects)-1).Draw(r, "dialect")]
		for _, page := range rapid.SliceOfN(name, 1, 8).Draw(r, "pages") {
			content["docs/"+page+".md"] = rapid.StringMatching(`(# [ac]\n)?`).Draw(r, "title") + strings.Join(rapid.SliceOfN(link, 0, 6).Draw(r, "links"), "")
		}
		from, to := rapid.SampledFrom(slices.Sorted(maps.Keys(content))).Draw(r, "from"), "docs/"+name.Draw(r, "to")+".md"
		if _, taken := content[to]; taken {
			from, to = "docs/x", "docs/y/z"
		}
		targets := func(name, text string) (all []string) {
			s := f.parse(Doc{File: f.file(name), Text: text})
			for _, link := range s.links {
				all = append(all, f.target(s, link).file)
			}
			return all
		}
		load(content)
		before := map[string][]string{}
		for name, text := range content {
			before[movedName(name, from, to)] = targets(name, text)
		}
		after := f.rename(t, content, from, to)
		load(after)
		for name, text := range after {
			for i, got := range targets(name, text) {
				if was := before[name][i]; was != "" && got != f.file(movedName(relative(f.dir, was), from, to)) {
					r.Fatalf("link %d of %s (%q) led to %s and now leads to %q", i, name, text, was, got)
				}
			}
		}
	})
}

func TestRenameKeepsLinksToWhatIsNotOnDisk(t *testing.T) {
	const rest = " [e](/pulls) [f](https://example.com) [g]({{x}}/y) [h](nope.md)"
	content := files{".gitignore": "built.md", "docs/a.md": "[b](built.md#x) [c](../../../issues/) [d](api/index.html)" + rest}
	f := newFixture(t, content)
	equal(t, []string{f.rename(t, content, "docs/a.md", "docs/x/a.md")["docs/x/a.md"], f.rename(t, content, "docs/a.md", "docs/b.md")["docs/b.md"]},
		"[b](../built.md#x) [c](../../../../issues/) [d](../api/index.html)"+rest, content["docs/a.md"])
}
