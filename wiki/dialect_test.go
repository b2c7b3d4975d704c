package wiki

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

// Each case is a project with no settings. A link in the page from leads to a file, or is dead, or gets no word.
func TestDialects(t *testing.T) {
	const dead, silent = "dead", ""
	const contributors = "<!-- ALL-CONTRIBUTORS-LIST:START -->\n\n"
	for _, test := range []struct {
		dialect *dialect
		content files
		from    string
		links   map[string]string
	}{
		{plain, files{
			"docs/b.md": "# B\n## Tom & Jerry\n## Same\n## Same\n<a name=\"old\"></a>\n## [1.0][v] `x`\n", "docs/a (1).md": "", "docs/i.png": "",
			"docs/t.md": "# Rolling back a release", "README.md": "## Install", "main.go": "a\nb\n", ".gitignore": "docs/built.md",
		}, "docs/p.md", map[string]string{
			"[x](b.md)": "docs/b.md", "[x](b.md#tom--jerry 'T')": "docs/b.md", "[x](b.md#Same-1)": "docs/b.md", "[x](b.md#10-x)": "docs/b.md",
			"[x](b.md#old)": "docs/b.md", "[[b#old]]": "docs/b.md", "[[rolling-back-a-release]]": "docs/t.md", "![x](i.png?raw=true)": "docs/i.png",
			"[x](<a (1).md>)": "docs/a (1).md", `[x](a%20\(1\).md)`: "docs/a (1).md", "[x][R]\n\n[r]:\n  /docs/b.md": "docs/b.md",
			"[x](../README.md#install)": "README.md", "[x](../main.go#L1-L2)": "main.go",
			"[x](nope.md)": dead, "[x](B.md)": dead, "[x](b.md#nope)": dead, "[x](b.md#same-2)": dead, "[x](#nope)": dead, "![x](j.png)": dead,
			"[x](../README.md#nope)": dead, "[x](../main.go#L3)": dead, "[r]\n\n[r]: nope.md": dead, "a[^1]\n\n[^1]: b\n\n    [x](nope.md)": dead,
			"[x](https://example.com/a.md)": silent, "[x](../../issues)": silent, "[x]({{ site }}/a.md)": silent, "[x](built.md)": silent,
			`<img alt="[" src="i.png">`: "docs/i.png", `<a title="[" href='b.md#old'>`: "docs/b.md", "<p>\n<IMG SRC=\"j.png\"></p>": dead, `<a href="b.md#nope">`: dead,
			"`<img src=\"j.png\">`": silent, `<!-- <img src="j.png"> -->`: silent, `<img data-src="j.png" :src="j">`: silent,
			`<a href="#nope">`: dead, contributors + `[x](#tool-ann) <!-- ALL-CONTRIBUTORS-LIST:END -->`: "docs/p.md",
			contributors + `<!-- ALL-CONTRIBUTORS-LIST:END --> <a href="#nope">`: dead,
			"[unused]: nope.md": silent, "`[x](nope.md)`": silent, "    [x](nope.md)": silent, "[x]()": silent, "[x](/pulls)": silent,
		}},
		{otherBuilder, files{"docs/_config.yml": "", "docs/b.md": ""}, "docs/p.md", map[string]string{
			"[x](/b/)": "docs/b.md", "[x](../guide/)": silent, "[x](nope.md)": dead,
		}},
		{obsidian, files{".obsidian/app.json": "", "notes/My note.md": "## What's new?"}, "daily/p.md", map[string]string{
			"[x](My%20note.md#What's%20new)": "notes/My note.md", "[[My note|x]]": "notes/My note.md", "[x](Your%20note.md)": dead,
		}},
		{foam, files{".vscode/settings.json": `{"foam.x": 1}`, "notes/b.md": "## A b"}, "p.md", map[string]string{
			"[x](b.md#a-b)": "notes/b.md", "[[c]]": dead,
		}},
		{githubWiki, files{"Home.md": "", "_Sidebar.md": "", "sub/Talk-to-us.md": "# Contact\n## By mail", ".NET.md": "", "Old.rst": "", "img/a.png": ""}, "p.md", map[string]string{
			"[[Talk to us]]": "sub/Talk-to-us.md", "[[Home|talk to us#by-mail]]": "sub/Talk-to-us.md", "[x](Talk-to-us#by-mail)": "sub/Talk-to-us.md",
			"[[.NET]]": ".NET.md", "[x](../wiki/Old)": "Old.rst", "[[/img/a.png|alt=A]]": "img/a.png",
			"[[Home|Gone]]": dead, "[[Contact]]": dead, "[x](Gone)": dead, "[[/img/b.png]]": dead,
			"[[https://example.com]]": silent, "[[x|https://example.com]]": silent, "[x](../issues/1)": silent, "[x](Home/_history)": silent,
		}},
		{gitlabWiki, files{"home.md": "", ".gitlab/redirects.yml": "was: home", "a/b-c.md": "## X - Y", "uploads/1/i.png": ""}, "a/p.md", map[string]string{
			"[x](home)": "home.md", "[x](./b-c#x-y)": "a/b-c.md", "[x](/a/b-c.md)": "a/b-c.md", "[[x|a/b c]]": "a/b-c.md", "![x](uploads/1/i.png)": "uploads/1/i.png",
			"[x](./home)": dead, "[x](was)": silent, "[[_TOC_]]": silent,
		}},
		{mkdocs, files{
			"mkdocs.yml": "docs_dir: manual\nx: !ENV X\nredirect_maps:\n  'was.md': b.md", "manual/d/c.md": "", ".gitignore": "made/",
			"deploy.sh": "cp -f lib/README.md manual/lib.md\ncp NEWS.md manual/ && cp manual/gone.md out", "README.md": "", "part.md": "## Shared", "manual/api.md": "::: pkg.Client",
			"manual/b.md": "## Crème & co\n## Same\n## Same\n## Own { #mine .x }\n--8<-- \"part.md\"",
		}, "manual/p.md", map[string]string{
			"[x](b.md#creme-co)": "manual/b.md", "[x](b.md#same_1)": "manual/b.md", "[x](b.md#mine)": "manual/b.md", "[x](../b/)": "manual/b.md",
			"[x](b.md#shared)": "manual/b.md", "[x](api.md#pkg.Client.get)": "manual/api.md",
			"[x](b.md#own)": dead, "[x](b.md#Same)": dead, "[x](api.md#nope)": dead, "[x](../README.md)": dead, "!!! note\n\n    [x](nope.md)": dead,
			"[x](../nope/)": dead, "[x](../d/nope#a)": dead, "[x](/d/nope/)": dead, "![x](/d/nope.png)": dead,
			"[x](lib.md)": silent, "[x](NEWS.md)": silent, "[x](gone.md)": dead,
			"[x](../was/)": silent, "[x](../made/)": silent, "[x](../d/)": silent, "[x](../kdoc/a.b/)": silent, "[x](../../v1/)": silent,
			"[r]\n\n[r]: nope.md\n[r]: b.md": "manual/b.md", "[x](/nope/)": silent, `<img src="../a.png">`: silent, "The table [[tool.index]]": silent,
		}},
		{docusaurus, files{
			"website/docusaurus.config.ts": "docs: { path: '../docs', routeBasePath: 'guide' }", "website/static/img/a.png": "", "docs/_part.mdx": "## Shared",
			"docs/01-start/02-b.mdx": "import P from '../_part.mdx'\n\n## Own {/* #mine */}\n<Tabs>\n    ## Inner\n</Tabs>", "docs/c.md": "---\nslug: /sea\n---\n",
		}, "docs/01-start/p.md", map[string]string{
			"[x](./02-b.mdx#mine)": "docs/01-start/02-b.mdx", "[x](b#inner)": "docs/01-start/02-b.mdx", "[x](/guide/start/b#shared)": "docs/01-start/02-b.mdx",
			"[x](c.md)": "docs/c.md", "[x](../sea)": "docs/c.md", "![x](/img/a.png)": "website/static/img/a.png",
			"[x](./c.md)": dead, "[x](/guide/c)": dead, "[x](b#own)": dead, "<Tabs>\r\n\r\n    [x](nope.md)\r\n</Tabs>": dead,
			"[x](/blog/post)": silent, "{/* [x](nope.md) */}": silent, "<Tabs>\n  ```\n  [x](nope.md)\n  ```\n</Tabs>": silent,
		}},
		{mdBook, files{
			"guide/book.toml": "[output.html.redirect]\n\"/was.html\" = \"b.html\"\n[output.linkcheck]\nexclude = ['(', 'book.pdf']", "guide/src/b.md": "## A_b: c", "guide/src/d/README.md": "", ".gitignore": "*.html",
		}, "guide/src/p.md", map[string]string{
			"[x](b.html#a_b-c)": "guide/src/b.md", "[x](d/index.html)": "guide/src/d/README.md",
			"[x](c.html)": dead, "[x](b.md#ab-c)": dead, "[x](c.pdf)": dead, "[x](./book.pdf)": silent, "[x](was.md)": silent, "[x](../std/index.html)": silent,
		}},
	} {
		t.Run(test.dialect.name, func(t *testing.T) {
			f := newFixture(t, test.content)
			if sites := f.Sites(); len(sites) != 1 || sites[0].Dialect != test.dialect.name || !f.Holds(f.file(test.from)) {
				t.Fatalf("found %v", sites)
			}
			for _, text := range slices.Sorted(maps.Keys(test.links)) {
				doc, got := Doc{File: f.file(test.from), Text: text}, silent
				if place, found := f.Definition(doc, strings.Index(text, "[")+1); found {
					got = relative(f.dir, place.File)
				}
				if f.Check(doc) != nil {
					got = dead
				}
				if got != test.links[text] {
					t.Errorf("%q: got %q, want %q", text, got, test.links[text])
				}
			}
		})
	}
}

func TestEachDocsPluginOfDocusaurusIsASite(t *testing.T) {
	content := files{
		"site/docusaurus.config.ts": `plugins: [['content-docs', { id: 'api', path: 'api', routeBasePath: 'docs/api', sidebarPath: require.resolve('./side') }]],
			presets: [['classic', { docs: { path: '../docs' } }]]`,
		"site/side.ts": "link: { slug: '/all' }", "site/api/index.md": "", "site/api/a.md": "## Here", "docs/b.md": "",
		"docs/p.md": "[x](/docs/api) [x](/docs/api/a#here) [x](/docs/api/all)",
	}
	f := newFixture(t, content)
	if problems := f.Check(Doc{File: f.file("docs/p.md"), Text: content["docs/p.md"]}); len(f.Sites()) != 2 || problems != nil {
		t.Errorf("found %v, with %v", f.Sites(), problems)
	}
	if problems := f.Check(Doc{File: f.file("site/api/a.md"), Text: "[x](/docs/b) [x](/docs/c) [x](nope)"}); len(problems) != 2 {
		t.Errorf("got %v, want the last two", problems)
	}
	equal(t, []string{f.rename(t, content, "site/api/a.md", "site/api/z.md")["docs/p.md"]}, "[x](/docs/api) [x](/docs/api/z#here) [x](/docs/api/all)")
}

func TestDocusaurusHasAPageOfTagsOnlyAtTheTopOfItsDocs(t *testing.T) {
	f := newFixture(t, files{"docusaurus.config.js": "", "docs/a.md": "", "docs/x/b.md": ""})
	for text, want := range map[string]int{"[x](/docs/tags)": 0, "[x](/docs/x/tags)": 1} {
		if problems := f.Check(Doc{File: f.file("docs/a.md"), Text: text}); len(problems) != want {
			t.Errorf("%s gave %v", text, problems)
		}
	}
}

func TestAConfigCannotLeadOutOfTheWorkspace(t *testing.T) {
	outside := newFixture(t, files{"private.md": "secret"})
	f := newFixture(t, files{"mkdocs.yml": "docs_dir: out", "out": "-> " + outside.dir, "leak.md": "-> " + outside.file("private.md")})
	equal(t, f.paths())
	if note, _ := f.Explain(f.cursor("README.md", "[x](‸leak.md#L1)")); strings.Contains(note.Markdown, "secret") {
		t.Errorf("showed %q", note.Markdown)
	}
}

func TestChosenFoldersAreTheOnlyOnes(t *testing.T) {
	equal(t, newFixture(t, files{"book.toml": "", "src/a.md": "", "notes/b.md": ""}, "notes").paths(), "notes/b.md")
}

func TestOtherFoldersOfDocsAreFound(t *testing.T) {
	f := newFixture(t, files{"doc/a.md": "", "packages/docs/b.md": "", "packages/core/c.md": "", "src/doc/built.md": "", ".gitignore": "/src/doc/"})
	equal(t, f.paths(), "doc/a.md", "packages/docs/b.md")
}

func TestRenameOfAWikiFolder(t *testing.T) {
	content := files{"README.md": "[x](docs/) [y](docs/a.md)", "docs/a.md": "[x](../README.md) [y](b.md)", "docs/b.md": ""}
	after := newFixture(t, content).rename(t, content, "docs", "web/manual")
	equal(t, []string{after["README.md"], after["web/manual/a.md"]}, "[x](web/manual/) [y](web/manual/a.md)", "[x](../../README.md) [y](b.md)")
}

func TestASymlinkedPageIsLinkedWhereItIsListed(t *testing.T) {
	content := files{"mkdocs.yml": "", "CHANGES.md": "[x](a.md)", "docs/changes.md": "-> ../CHANGES.md", "docs/a.md": "[x](changes.md)"}
	f := newFixture(t, content)
	if problems := f.Check(Doc{File: f.file("CHANGES.md"), Text: content["CHANGES.md"]}); problems != nil {
		t.Errorf("got %+v", problems)
	}
	after := f.rename(t, content, "docs/a.md", "docs/x/b.md")
	equal(t, []string{after["docs/x/b.md"], after["CHANGES.md"]}, "[x](../changes.md)", "[x](x/b.md)")
}

func TestRenameOfASymlink(t *testing.T) {
	const page = "[[changes]] [[./changes]] [a](changes.md#h) [b](../CHANGES.md) [c](alias.md) [d](b.md) [e](shared/c.md) ![[logo.png]] ![f](logo.png) [g](sub/own.md)"
	content := files{
		"docs/a.md": page, "CHANGES.md": "[x](a.md) [y](LICENSE)", "docs/b.md": "", "common/c.md": "", "art/logo.png": "", "LICENSE": "", "docs/sub/real.md": "",
		"docs/changes.md": "-> ../CHANGES.md", "docs/alias.md": "-> b.md", "docs/shared": "-> ../common", "docs/logo.png": "-> ../art/logo.png", "docs/sub/own.md": "-> real.md",
	}
	f := newFixture(t, content)
	for _, test := range [][4]string{
		{"docs/changes.md", "docs/history.md", "changes", "history"},
		{"docs/alias.md", "docs/other.md", "alias", "other"},
		{"docs/shared", "docs/ours", "shared", "ours"},
		{"docs/logo.png", "docs/mark.png", "logo", "mark"},
		{"docs/sub", "docs/part", "sub", "part"},
	} {
		after := f.rename(t, content, test[0], test[1])
		equal(t, []string{after["docs/a.md"], after["CHANGES.md"]}, strings.ReplaceAll(page, test[2], test[3]), content["CHANGES.md"])
	}
	equal(t, []string{f.rename(t, content, "docs/changes.md", "docs/sub/changes.md")["CHANGES.md"]}, "[x](../a.md) [y](LICENSE)")
}

func TestRenameKeepsEachDialectsForm(t *testing.T) {
	for _, test := range []struct {
		content                     files
		from, to, page, text, after string
	}{
		{files{"Home.md": "", "_Footer.md": ""}, "Talk-to-us.md", "sub/Write-to-us.md", "p.md",
			"[[Talk to us]] [[Home|Talk-to-us#a]] [x](Talk-to-us)", "[[Write to us]] [[Home|Write-to-us#a]] [x](Write-to-us)"},
		{files{"mkdocs.yml": ""}, "docs/a.md", "docs/x/b.md", "docs/p.md", "[x](a.md#h) [y](../a/) [z]\n\n[z]: ./a.md", "[x](x/b.md#h) [y](../x/b/) [z]\n\n[z]: ./x/b.md"},
		{files{"docusaurus.config.js": ""}, "docs/01-a.mdx", "docs/x/02-b.mdx", "docs/p.md", "[x](/docs/a) [y](a#h) [z](/01-a.mdx)", "[x](/docs/x/b) [y](x/b#h) [z](/x/02-b.mdx)"},
		{files{"book.toml": ""}, "src/a.md", "src/x/b.md", "src/p.md", "[x](a.html#h)", "[x](x/b.html#h)"},
		{files{}, "docs/a.png", "docs/it's b.png", "README.md", `<img src='docs/a.png'> <a href="./docs/a.png">`, `<img src='docs/it%27s%20b.png'> <a href="./docs/it%27s%20b.png">`},
		{files{}, "src/a.go", "lib/b c.go", "README.md", "[x](src/a.go#L1) [y](/src/a.go)", "[x](lib/b%20c.go#L1) [y](/lib/b%20c.go)"},
		{files{}, "docs/a.md", "docs/b.md", "src/m.go", "// [x](../docs/a.md) [y](docs/a.md#h)\ns := `[x](docs/a.md)`", "// [x](../docs/b.md) [y](docs/b.md#h)\ns := `[x](docs/a.md)`"},
	} {
		test.content[test.from], test.content[test.page] = "", test.text
		equal(t, []string{newFixture(t, test.content).rename(t, test.content, test.from, test.to)[test.page]}, test.after)
	}
}
