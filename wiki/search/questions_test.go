//go:build questions

package search

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"squadls/internal/watch"
	"squadls/wiki"
)

var (
	clones = flag.String("clones", "", "the folder with the clones that testdata/questions.tsv names")
	part   = flag.String("part", "tune", "which questions to ask: tune or aside")
)

// TestQuestions counts how often the right page comes first, and lists the misses.
func TestQuestions(t *testing.T) {
	data, err := os.ReadFile("testdata/questions.tsv")
	if err != nil {
		t.Fatal(err)
	}
	sets := map[string]*fixture{}
	var asked, first, inThree int
	for line := range strings.Lines(string(data)) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		if strings.HasPrefix(line, "#") || fields[1] != *part {
			continue
		}
		question, right := fields[2], strings.Fields(fields[3])
		clone, docs, _ := strings.Cut(fields[0], "/")
		if sets[clone] == nil {
			sets[clone] = openClone(t, filepath.Join(*clones, clone), docs)
		}
		hits := sets[clone].search(question)
		at := slices.IndexFunc(hits, func(hit Hit) bool { return slices.Contains(right, strings.TrimPrefix(hit.Path, docs+"/")) })
		if asked++; at == 0 {
			first++
		} else if len(hits) > 0 {
			t.Logf("%s: %q finds %s; %s is number %d (0 if not in the first ten)", clone, question, hits[0].Path, right[0], at+1)
		}
		if at >= 0 && at < 3 {
			inThree++
		}
	}
	t.Logf("of %d questions, the right page is first for %d, and in the first three for %d", asked, first, inThree)
	if first*100 < asked*85 || asked == 0 {
		t.Error("the target is first for 85%")
	}
}

func openClone(t *testing.T, dir, docs string) *fixture {
	places := wiki.Places{Home: t.TempDir(), Workspace: dir, Dirs: []string{filepath.Join(dir, docs)}}
	f := &fixture{TB: t, file: filepath.Join(places.Home, "wiki.db")}
	f.wiki = watch.New(func(tree *watch.Tree, previous *wiki.Wiki) *wiki.Wiki { return wiki.Scan(tree, places, previous) })
	if f.index = f.open(); len(f.wiki.Current().Pages()) == 0 {
		t.Fatalf("%s has no pages; clone it as testdata/questions.tsv says", places.Dirs[0])
	}
	return f
}
