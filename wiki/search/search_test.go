package search

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"squadls/internal/paths"
	"squadls/internal/watch"
	"squadls/wiki"
)

type fixture struct {
	testing.TB
	docs, file string
	wiki       *watch.Value[wiki.Wiki]
	index      *Index
	buffers    map[string]string
}

func setUp(t testing.TB, pages map[string]string) *fixture {
	places := wiki.Places{Home: t.TempDir(), Workspace: t.TempDir()}
	f := &fixture{TB: t, docs: filepath.Join(places.Workspace, "docs"), file: filepath.Join(places.Home, "cache", "wiki.db")}
	places.Dirs = []string{f.docs}
	f.wiki = watch.New(func(tree *watch.Tree, previous *wiki.Wiki) *wiki.Wiki { return wiki.Scan(tree, places, previous) })
	f.must(os.Mkdir(f.docs, 0o700))
	for _, name := range slices.Sorted(maps.Keys(pages)) {
		f.write(name, pages[name])
	}
	f.index = f.open()
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) open() *Index {
	index := New(f.file)
	f.Cleanup(func() { f.must(index.Close()) })
	return index
}

func (f *fixture) write(name, text string) {
	f.must(os.WriteFile(filepath.Join(f.docs, name+".md"), []byte(text), 0o600))
}

func (f *fixture) search(query string) []Hit {
	f.Helper()
	hits, err := f.index.Search(f.Context(), f.wiki.Current(), f.buffers, query, 0)
	f.must(err)
	if hits == nil {
		f.Fatal("the hits are nil")
	}
	return hits
}

// check compares the names of the first hits; with no names, there must be none.
func (f *fixture) check(query string, want ...string) {
	f.Helper()
	var got []string
	for _, hit := range f.search(query) {
		got = append(got, strings.TrimSuffix(filepath.Base(hit.Path), ".md"))
	}
	if len(want) > 0 {
		got = got[:min(len(got), len(want))]
	}
	if !slices.Equal(got, want) {
		f.Errorf("%.60q finds %q, want %q", query, got, want)
	}
}

var pages = map[string]string{
	"retry":      "# Retry policy\n\nWait longer each time.",
	"mentions":   "# Notes\n\nThe retry policy, the retry policy and the retry policy.",
	"apart":      "# Apart\n\nA retry is one thing. A retry and a retry are more than a policy, a policy or a policy.",
	"some":       "# Policy\n\nNothing else.",
	"oncall-faq": "---\naliases: [pager duty]\n---\n# Help\n\nRunning the configuration on GitHub.",
	"rollback":   "# Releases\n\nRoll back a release by its tag.",
	"long":       "# Misc\n\nRoll back the carpet, then release the broken latch.",
	"chatter":    "# How do we do it?\n\nHow do we do a thing, and how do we do it?",
	"accents":    "# Un\n\nCrème brûlée in Łódź, Straße, œuvre. " + norm.NFD.String("Résumé"),
	"russian":    "# Два\n\nНастройка серверов, ёлка.",
	"greek":      "# Tria\n\nΗ οδός είναι κλειστή.",
	"chinese":    "# Si\n\n我们使用缓存来提高性能，猫也喜欢。",
	"japanese":   "# Five\n\nこのデータベースはRedisより速い。",
	"korean":     "# Six\n\n캐시를 사용합니다",
	"cpp":        "# Seven\n\nWritten in C++17, see main.go 🚀 and maxIdleConns.",
	"c":          "# Eight\n\nPlain C: it's the main way to go.",
}

func TestSearch(t *testing.T) {
	f := setUp(t, pages)
	for query, want := range map[string]string{
		"retry policy": "retry mentions apart some", "retryPolicy": "retry mentions", "retry_policy": "retry mentions",
		"RETRIES": "retry", "retry pol": "retry", "oncall": "oncall-faq", "pager": "oncall-faq",
		"runs": "oncall-faq", "runni": "oncall-faq", "configurat": "oncall-faq", "github": "oncall-faq",
		"How do we roll back a release?": "rollback", "how do we": "chatter",
		"how do we roll back a broken release": "rollback long", "broken release": "long rollback",
		"creme BRULEE": "accents", "lodz": "accents", "strasse": "accents", "OEUVRE": "accents", "résumé": "accents", norm.NFD.String("crème"): "accents",
		"СЕРВЕР": "russian", "настройки": "russian", "елка": "russian", "ΟΔΟΣ": "greek",
		"缓存": "chinese", "猫": "chinese", "提高性能": "chinese", "データベース": "japanese", "ﾃﾞｰﾀ": "japanese", "redis": "japanese",
		"캐시": "korean", norm.NFD.String("사용"): "korean",
		"c++": "cpp", "C": "c", "main.go": "cpp c", "it's": "c", "🚀": "cpp", "idle conns": "cpp", "max_idle_conns": "cpp",
		`"retry" AND (NEAR policy:*`: "retry", strings.Repeat("retry policy ", 80_000): "retry",
		"": "", `"*^-`: "", "🙈": "", "zebra": "", "\x00\xff": "", strings.Repeat("z", 1<<20): "",
	} {
		f.check(query, strings.Fields(want)...)
	}
}

func TestSnippets(t *testing.T) {
	filler := strings.Repeat("Other words here. ", 30)
	f := setUp(t, map[string]string{
		"a": "\ufeff---\r\ntags: x\r\n---\r\n# Dessert\r\n\r\n<a id=\"top\"></a>\r\n- **Crème** [brûlée](https://example.com) and `snake_case`\r\n",
		"b": "# Long\n\nA lone kiwi. " + filler + "The kiwi harvest is in May. " + filler,
	})
	for _, query := range []string{"creme", "dessert"} {
		if got, want := f.search(query)[0].Snippet, "Crème brûlée and snake_case"; got != want {
			t.Errorf("%q: got %q, want %q", query, got, want)
		}
	}
	if got := f.search("kiwi harvests")[0].Snippet; !strings.Contains(got, "kiwi harvest is") || len(got) > 300 {
		t.Errorf("got %q", got)
	}
}

func TestASnippetHoldsAKeyWholeOrNotAtAll(t *testing.T) {
	key := "sk-" + strings.Repeat("Q7", 60)
	for _, filler := range []string{"a ", "\t", "語"} {
		for n := range 200 {
			gap := strings.Repeat(filler, n)
			for _, text := range []string{"kiwi " + gap + key + " end", "See " + key + gap + " kiwi", gap + key + "/kiwi/" + key} {
				got := snippet(text, strings.Index(text, "kiwi"))
				if !strings.Contains(got, "kiwi") || strings.ContainsAny(strings.ReplaceAll(got, key, ""), "Q7") {
					t.Fatalf("%q gives %q", text, got)
				}
			}
		}
	}
}

func TestAnyTextIsAQueryThatFindsItself(t *testing.T) {
	f := setUp(t, nil)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text")
		f.write("page", "Intro.\n"+text)
		hits := f.search(text)
		if len(hits) == 0 && f.index.terms.parse(text).wanted() > 0 || len(hits) > 0 && !utf8.ValidString(hits[0].Snippet) {
			t.Fatalf("got %+v", hits)
		}
	})
	if f.index.file == "" {
		t.Error("a query broke the index on disk")
	}
}

func TestChangesShowAtOnce(t *testing.T) {
	f := setUp(t, map[string]string{"a": "apple", "b": "banana"})
	f.check("apple", "a")
	f.write("a", "cherry")
	f.must(os.Remove(filepath.Join(f.docs, "b.md")))
	f.write("c", "date")
	f.check("apple")
	f.check("banana")
	f.check("cherry", "a")
	f.check("date", "c")
}

func TestDamagedIndexIsRebuilt(t *testing.T) {
	overwrite := func(offset int, with string) func(string) error {
		return func(file string) error {
			data, err := os.ReadFile(file)
			copy(data[offset:], with)
			return errors.Join(err, os.WriteFile(file, data, 0o600))
		}
	}
	for name, damage := range map[string]func(file string) error{
		"deleted":        os.Remove,
		"folder deleted": func(file string) error { return os.RemoveAll(filepath.Dir(file)) },
		"emptied":        func(file string) error { return os.Truncate(file, 0) },
		"truncated":      func(file string) error { return os.Truncate(file, 5000) },
		"bad header":     overwrite(0, "not a database"),
		"bad pages":      overwrite(4096, strings.Repeat("x", 20_000)),
		"other format":   overwrite(60, "\x00\x00\x00\x63"),
	} {
		for _, open := range []bool{true, false} {
			t.Run(fmt.Sprint(name, " open=", open), func(t *testing.T) {
				f := setUp(t, pages)
				f.check("retry", "retry")
				if !open {
					f.must(f.index.Close())
					f.index = f.open()
				}
				if err := damage(f.file); err != nil {
					t.Skip("this system protects open files:", err)
				}
				f.check("retry", "retry")
				if _, err := os.Stat(f.file); err != nil || f.index.file == "" {
					t.Error("the index is not back on disk:", err)
				}
			})
		}
	}
}

func TestUnwritableHomeSearchesInMemory(t *testing.T) {
	f := setUp(t, pages)
	f.must(os.WriteFile(filepath.Dir(f.file), nil, 0o600))
	f.check("retry", "retry")
	f.write("new", "zebra")
	f.check("zebra", "new")
}

func TestIndexesShareAFile(t *testing.T) {
	f := setUp(t, pages)
	before := f.wiki.Current()
	f.write("new", "zebra")
	var wg sync.WaitGroup
	for want, w := range []*wiki.Wiki{before, f.wiki.Current()} {
		for _, index := range []*Index{f.index, f.open()} {
			wg.Go(func() {
				for range 10 {
					if hits, err := index.Search(t.Context(), w, nil, "zebra", 0); err != nil || len(hits) != want {
						t.Errorf("got %v, %v; want %d hits", hits, err, want)
					}
				}
			})
		}
	}
	wg.Wait()
}

// fuse is a context that ends once it has been asked so many times.
type fuse struct {
	context.Context
	left int
}

func (f *fuse) Err() error {
	if f.left--; f.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancelKeepsProgress(t *testing.T) {
	f := setUp(t, pages)
	if err := f.index.Update(&fuse{t.Context(), 5}, f.wiki.Current()); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	if rows, err := f.index.store.rows(); err != nil || len(rows) == 0 || len(rows) == len(pages) {
		t.Errorf("%d of %d pages are indexed: %v", len(rows), len(pages), err)
	}
	f.check("сервер", "russian")
}

func TestAHitIsTheBestSection(t *testing.T) {
	f := setUp(t, map[string]string{
		"guide": "---\ntags: x\n---\n# Guide\n\nWelcome.\n\n## Paging\n\nSet maxIdleConns first.\n\n### Usage\n\nScroll.\n\n" +
			"## maxIdleConns\n\nA limit.\n\n```sh\n# Usage\n```\n\n### Usage\n\nPool sockets.\n",
		"twice": "# Twice\n\n## Outer\n\n### Inner\n\nKiwis.\n\n## Twice\n\nPlums.\n",
		"other": "# Other\n\nSee maxIdleConns, maxIdleConns and maxIdleConns.",
	})
	for query, want := range map[string]string{
		"guide": ":1 Welcome.", "paging usage": "Usage:12 Scroll.", "sockets": "Usage-1:24 Pool sockets.", "max_idle_conns": "maxIdleConns:16 A limit. Usage",
		"outer": "Outer:3 Kiwis.", "plums": "Twice-1:9 Plums.",
	} {
		hit := f.search(query)[0]
		if got := fmt.Sprintf("%s:%d %s", hit.Anchor, hit.Line, hit.Snippet); got != want {
			t.Errorf("%q: got %q, want %q", query, got, want)
		}
	}
}

func TestAHeadingThatIsTheQueryComesFirst(t *testing.T) {
	f := setUp(t, map[string]string{
		"options":  "# Options\n\n## keyboardMap\n\nThe layout.",
		"keyboard": "# Keyboard\n\n" + strings.Repeat("Each key is in the keyboardMap. ", 4),
	})
	f.check("keyboardMap", "options", "keyboard")
	f.check("keyboard_map", "options", "keyboard")
}

func TestATypoIsForgiven(t *testing.T) {
	f := setUp(t, pages)
	for _, typo := range []string{"confguration", "configruation", "configurration", "cinfiguration", "ocnfiguration"} {
		f.check(typo, "oncall-faq")
	}
	f.check("сревер", "russian")
	f.check("cnfgrtion")
}

func TestAChangelogComesLast(t *testing.T) {
	releases := strings.Repeat("## 1.2.3\n\nFixed dark mode. Added dark mode.\n\n", 8)
	f := setUp(t, map[string]string{"CHANGELOG": "Dark mode, dark mode, dark mode.", "versions": releases, "colors": "# Colors\n\nSlate is the dark mode."})
	f.check("dark mode", "colors")
	f.check("changelog dark mode", "CHANGELOG")
}

func TestBuffersCountAndStayOutOfTheIndex(t *testing.T) {
	f := setUp(t, map[string]string{"a": "apple", "b": "banana"})
	docs := paths.Real(f.docs)
	f.buffers = map[string]string{filepath.Join(docs, "a.md"): "cherry", filepath.Join(docs, "new.md"): "damson"}
	f.check("apple")
	f.check("cherry", "a")
	f.check("dams", "new")
	f.check("damsno", "new")
	f.check("banana", "b")
	if data, err := os.ReadFile(f.file); err != nil || strings.Contains(string(data), "damson") {
		t.Error("the index holds unsaved text:", err)
	}
	f.buffers = nil
	f.check("cherry")
	f.check("apple", "a")
}
