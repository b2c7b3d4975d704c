//go:build conformance

package wiki

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"squadls/internal/paths"
	"squadls/internal/watch"
)

func TestConformanceOfLinks(t *testing.T) {
	if os.Getenv("CORPUS") == "" {
		t.Fatal("set CORPUS to the folder that holds wiki/links.json")
	}
	corpus, err := filepath.Abs(filepath.Join(os.Getenv("CORPUS"), "wiki"))
	must(t, err)
	data, err := os.ReadFile(filepath.Join(corpus, "links.json"))
	must(t, err)
	var links []struct {
		File            string
		Line, Character int
		Targets         []string
	}
	must(t, json.Unmarshal(data, &links))
	want := map[string][]string{}
	for _, link := range links {
		want[fmt.Sprintf("%s:%d:%d", link.File, link.Line, link.Character)] = link.Targets
	}

	dir := paths.Real(filepath.Join(corpus, "pages"))
	w := watch.New(func(tree *watch.Tree, _ *Wiki) *Wiki { return Scan(tree, Places{Dirs: []string{dir}}, nil) }).Current()
	for _, page := range w.Pages() {
		text, err := page.Read()
		must(t, err)
		take := func(offset int) (place string, targets []string, listed bool) {
			lines := strings.Split(text[:offset], "\n")
			place = fmt.Sprintf("%s:%d:%d", relative(dir, page.File), len(lines)-1, len(utf16.Encode([]rune(lines[len(lines)-1]))))
			targets, listed = want[place]
			delete(want, place)
			return place, targets, listed
		}
		isWikiLink := func(offset int) bool { return strings.HasPrefix(text[offset:], "[[") } // The corpus lists no others.
		doc := Doc{File: page.File, Text: text}
		for _, problem := range w.Check(doc) {
			if !isWikiLink(problem.Span.Start) {
				continue
			}
			if place, targets, listed := take(problem.Span.Start); !listed || len(targets) > 0 {
				t.Errorf("%s: %s", place, problem.Message)
			}
		}
		for _, link := range w.Links(doc) {
			if !isWikiLink(link.Span.Start) {
				continue
			}
			if place, targets, _ := take(link.Span.Start); !slices.Contains(targets, relative(dir, link.Path)) {
				t.Errorf("%s leads to %s, want %q", place, link.Path, targets)
			}
		}
	}
	for place := range want {
		t.Errorf("%s: found no link", place)
	}
}
