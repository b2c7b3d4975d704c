//go:build docsets

package wiki

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gtext "github.com/yuin/goldmark/text"

	"squadls/internal/assist"
	"squadls/internal/paths"
	"squadls/internal/walk"
	"squadls/internal/watch"
)

// TestDocSets measures the check on each project in CLONES, with no settings. An error is
// false unless a reader has found it true, and put its line into the file NAME.dead beside the project.
func TestDocSets(t *testing.T) {
	clones := paths.Real(os.Getenv("CLONES"))
	entries, err := os.ReadDir(clones)
	must(t, err)
	var total tally
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		t.Run(entry.Name(), func(t *testing.T) {
			dir := filepath.Join(clones, entry.Name())
			w := watch.New(func(tree *watch.Tree, _ *Wiki) *Wiki {
				return Scan(tree, Places{Workspace: dir, Dirs: []string{filepath.Join(dir, "docs"), filepath.Join(dir, "wiki")}}, nil)
			}).Current()
			if len(w.pages) == 0 {
				t.Fatal("no pages were found")
			}
			counts := measure(t, w, readSmall(dir+".dead"))
			main := slices.MaxFunc(w.Sites(), func(a, b Site) int { return a.Pages - b.Pages })
			t.Logf("%s, %d pages: %s", main.Dialect, len(w.pages), counts)
			if program := os.Getenv("MKDOCS"); program != "" && main.Dialect == mkdocs.name {
				compareWithMkDocs(t, w, w.siteOf(filepath.Join(main.Dir, "page")), program)
			}
			total.add(counts)
		})
	}
	t.Logf("all: %s", total)
	if total.links == 0 || total.falseErrors*1000 >= total.links || total.found*100 < total.broken*99 {
		t.Error("want under 1 false error in 1,000 links, and 99% of the broken ones found")
	}
}

type tally struct{ links, unjudged, errors, falseErrors, unreported, broken, found int }

func (t *tally) add(u tally) {
	*t = tally{t.links + u.links, t.unjudged + u.unjudged, t.errors + u.errors, t.falseErrors + u.falseErrors, t.unreported + u.unreported, t.broken + u.broken, t.found + u.found}
}

func (t tally) String() string {
	return fmt.Sprintf("%d links, %d not judged, %d dead but not reported, %d errors, %d false (%.2f in 1,000); found %d of %d broken (%.1f%%)",
		t.links, t.unjudged, t.unreported, t.errors, t.falseErrors, 1000*float64(t.falseErrors)/float64(max(1, t.links)), t.found, t.broken, 100*float64(t.found)/float64(max(1, t.broken)))
}

// measure counts the links that stay within a project. It breaks each that works, once by its path and once by its fragment.
func measure(t *testing.T, w *Wiki, trulyDead string) (counts tally) {
	for name, entry := range walk.Descendants(os.DirFS(w.workspace), ".") {
		file := filepath.Join(w.workspace, name)
		if !entry.Type().IsRegular() || filepath.Ext(name) == ".svg" {
			continue
		}
		doc := Doc{File: file, Text: readSmall(file)}
		var dead []assist.Span // To break the fragment of one of these would prove nothing.
		for _, problem := range w.Check(doc) {
			dead = append(dead, problem.Span)
			if counts.errors++; !strings.Contains(trulyDead, fmt.Sprintf("%s:%d:%d:", name, problem.Line, problem.Column)) {
				counts.falseErrors++
				t.Log("false, or not read yet:", problem.In(name))
			}
		}
		if !w.Holds(file) && (!IsMarkdown(name) || strings.Contains(name, "/")) {
			continue
		}
		s := w.parse(doc)
		for _, l := range s.links {
			if to := w.target(s, l); l.kind != definition && isPath(s.slice(l.target)) {
				if counts.links++; to.file == "" && !to.dead {
					counts.unjudged++
				} else if l.kind != reference && lacksAnchor(s, to) && !slices.Contains(dead, l.span) {
					counts.unreported++
					dead = append(dead, l.span)
					t.Logf("dead but not reported in %s: %s", name, s.slice(l.target))
				}
			}
		}
		for _, byFragment := range []bool{false, true} {
			working := slices.DeleteFunc(breakable(w, s, byFragment), func(at int) bool {
				return byFragment && slices.ContainsFunc(s.links, func(l link) bool { return l.target.Holds(at) && slices.Contains(dead, l.span) })
			})
			for places := range slices.Chunk(working, maxProblems/2) {
				broken, marks := breakAt(w, doc, places)
				found := marksIn(fmt.Sprint(w.Check(broken)))
				for _, mark := range marks {
					if counts.broken++; found[mark] {
						counts.found++
					} else {
						t.Logf("missed in %s: %s", name, regexp.MustCompile(`[^\s(\[]*`+mark+`[^\s)\]]*`).FindString(broken.Text))
					}
				}
			}
		}
	}
	return counts
}

// lacksAnchor reports whether a link names a place in its own page that is not there, and that no builder could add.
func lacksAnchor(s *source, to target) bool {
	if !to.isOwn() || s.site.generates != nil {
		return false
	}
	_, found := s.part(to)
	return !found
}

var (
	anyDestination = regexp.MustCompile(`\](?:\(|: +)([^\s()<>#?:]*)(#[^\s()]+)?[\s)]`)
	anyMark        = regexp.MustCompile(`zq\d+qz`)
)

// breakable returns where a few more letters would break a link that works. Beside those that
// the wiki sees, it takes all that look like one, so that a link that the wiki overlooks is missed.
func breakable(w *Wiki, s *source, byFragment bool) (places []int) {
	add := func(name string, nameEnd int, fragment string, end int, file string) {
		stem := strings.TrimRight(name, "/.")
		switch {
		case byFragment && fragment != "" && IsMarkdown(file):
			places = append(places, end)
		case !byFragment && stem != "" && IsMarkdown(file) && !IsMarkdown(stem):
			places = append(places, nameEnd-len(name)+len(strings.TrimSuffix(stem, ".html")))
		case !byFragment && stem != "":
			places = append(places, nameEnd-len(name)+len(strings.TrimSuffix(stem, filepath.Ext(stem))))
		}
	}
	for _, l := range s.links {
		if to := w.target(s, l); to.file != "" && l.kind != reference {
			add(s.slice(to.name), to.name.End, to.fragment, l.target.End, to.file)
		}
	}
	for _, at := range anyDestination.FindAllStringSubmatchIndex(s.Text, -1) {
		name, file := s.Text[at[2]:at[3]], s.File
		if name != "" {
			file = filepath.Join(filepath.Dir(s.File), name)
		}
		if w.at(file) != nil {
			add(name, at[3], s.Text[at[3]:max(at[3], at[5])], at[5], file)
		}
	}
	slices.Sort(places)
	return slices.Compact(places)
}

// breakAt puts a mark at each place, and returns those that are in a link, to goldmark or to the wiki.
func breakAt(w *Wiki, doc Doc, places []int) (broken Doc, marks []string) {
	for _, at := range slices.Backward(places) {
		doc.Text = fmt.Sprintf("%szq%dqz%s", doc.Text[:at], at, doc.Text[at:])
	}
	var destinations []string
	s := w.parse(doc)
	for _, l := range s.links {
		if l.kind != definition {
			destinations = append(destinations, s.slice(l.target))
		}
	}
	parser := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser()
	_ = ast.Walk(parser.Parse(gtext.NewReader([]byte(doc.Text[s.Body:]))), func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		switch node := node.(type) {
		case *ast.Link:
			destinations = append(destinations, string(node.Destination))
		case *ast.Image:
			destinations = append(destinations, string(node.Destination))
		}
		return ast.WalkContinue, nil
	})
	inLinks := marksIn(strings.Join(destinations, " "))
	for _, l := range s.Links { // goldmark takes the first of two definitions, in any dialect.
		if l.IsDefinition && s.definitions[labelKey(s.slice(l.Label))] != l {
			delete(inLinks, anyMark.FindString(s.slice(l.Destination)))
		}
	}
	return doc, slices.Sorted(maps.Keys(inLinks))
}

func marksIn(text string) map[string]bool {
	marks := map[string]bool{}
	for _, mark := range anyMark.FindAllString(text, -1) {
		marks[mark] = true
	}
	return marks
}

var mkdocsWarning = regexp.MustCompile(`WARNING +- +Doc file '([^']+)' contains an? (?:\w+ )*link '([^']+)'`)

// compareWithMkDocs builds a site with anchors checked too: as it is, and with every fifth link broken.
func compareWithMkDocs(t *testing.T, w *Wiki, of *site, program string) {
	for _, breaks := range []bool{false, true} {
		copied, err := os.MkdirTemp(of.home, ".docs") // Plugins look for the repository, and for hidden files.
		must(t, err)
		t.Cleanup(func() { must(t, os.RemoveAll(copied)) })
		must(t, os.CopyFS(copied, os.DirFS(of.top)))
		ours := map[string]bool{}
		for _, p := range w.pages {
			name, inside := paths.Within(of.top, p.listedAt())
			if !inside {
				continue
			}
			doc := Doc{File: p.File, Text: readSmall(p.File)}
			var places []int
			for i, at := range slices.Sorted(slices.Values(slices.Concat(breakable(w, w.parse(doc), false), breakable(w, w.parse(doc), true)))) {
				if breaks && i%5 == 0 {
					places = append(places, at)
				}
			}
			doc, _ = breakAt(w, doc, places)
			s := w.parse(doc)
			for _, problem := range w.With(map[string]string{doc.File: doc.Text}).Check(doc) {
				l := s.links[slices.IndexFunc(s.links, func(l link) bool { return l.span == problem.Span })]
				ours[name+": "+s.slice(l.target)] = true
			}
			must(t, os.Remove(filepath.Join(copied, name))) // It may be a symlink.
			must(t, os.WriteFile(filepath.Join(copied, name), []byte(doc.Text), 0o644))
		}
		build := exec.CommandContext(t.Context(), program, "build", "--strict", "--config-file", "-", "--site-dir", t.TempDir())
		build.Dir, build.Env = of.home, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}
		build.Stdin = strings.NewReader(fmt.Sprintf("INHERIT: mkdocs.yml\ndocs_dir: %q\nvalidation: {anchors: warn}\n", copied))
		output, err := build.CombinedOutput()
		if err != nil && !strings.Contains(string(output), "in strict mode") {
			t.Logf("MkDocs cannot build it: %s", output[max(0, len(output)-300):])
			return
		}
		theirs, both := map[string]bool{}, 0
		for _, match := range mkdocsWarning.FindAllStringSubmatch(string(output), -1) {
			theirs[match[1]+": "+match[2]] = true
		}
		for dead := range ours {
			if theirs[dead] {
				both++
			} else {
				t.Log("only squadls:", dead)
			}
		}
		for dead := range theirs {
			if !ours[dead] {
				t.Log("only MkDocs:", dead)
			}
		}
		t.Logf("beside MkDocs, with links broken %t: both report %d, only squadls %d, only MkDocs %d", breaks, both, len(ours)-both, len(theirs)-both)
	}
}
