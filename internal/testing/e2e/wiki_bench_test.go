package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"squadls/internal/testing/fakeeditor"
	"squadls/internal/testing/testbed"
)

// BenchmarkWiki drives squadls and marksman with one client, on the same pages.
// Each result is a line of its own: ours, the other figure, and their ratio.
func BenchmarkWiki(b *testing.B) {
	marksman, err := exec.LookPath("marksman")
	if err != nil {
		b.Fatalf("%v; install it, for example from conda-forge", err)
	}
	small, large := newVault(b, 1000), newVault(b, 10_000)
	few := small.measure(small.Command(b.Context(), "serve"), true)
	ours := large.measure(large.Command(b.Context(), "serve"), true)
	theirs := large.measure(large.marksman(marksman), false)

	for _, figure := range []string{"first-hover-ms", "completion-ms", "path-completion-ms", "keystroke-hover-ms", "rss-MB", "private-MB", "indexed-ms", "search-ms"} {
		b.Run(figure, func(b *testing.B) {
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ours[figure], "squadls")
			b.ReportMetric(ours[figure]/few[figure], "growth-from-1000")
			if peer, ok := theirs[figure]; ok {
				b.ReportMetric(peer, "marksman")
				b.ReportMetric(ours[figure]/peer, "squadls/marksman")
			}
		})
	}
}

// A vault is a project with generated pages of 2 KB. Half their links are wikilinks, and half are in Markdown form.
type vault struct {
	*testbed.Bed
	b     *testing.B
	pages int
	prose func(words int) string
}

func pageName(i int) string { return fmt.Sprintf("note-%05d", i) }

func pagePath(i int) string { return fmt.Sprintf("area-%d/%s.md", i/100, pageName(i)) }

// opening is the text that only a correct hover of page i shows.
func opening(i int) string { return fmt.Sprintf("Opening of number %d.", i) }

func newVault(b *testing.B, pages int) *vault {
	random := rand.New(rand.NewPCG(1, 1))
	v := &vault{b: b, pages: pages, prose: proseFrom(random)}
	files := map[string]string{"docs/index.md": ""}
	for i := range pages {
		text := fmt.Sprintf("# %s\n\n%s\n", pageName(i), opening(i))
		for section := range 4 {
			to := random.IntN(pages)
			link := "[[" + pageName(to) + "]]"
			if section%2 == 1 {
				link = "[more](../" + pagePath(to) + ")"
			}
			text += fmt.Sprintf("\n## Part %d\n\n%s %s.\n", section, v.prose(67), link)
		}
		files["docs/"+pagePath(i)] = text
	}
	var err error
	v.Bed, err = testbed.New(b.Context(), binary, files)
	must(b, err)
	b.Cleanup(func() { must(b, v.Close()) })
	return v
}

// proseFrom draws on 20,000 made-up words, a few of them very common, as in a real language.
func proseFrom(random *rand.Rand) func(words int) string {
	vocabulary := make([]string, 20_000)
	for i := range vocabulary {
		for range 2 + random.IntN(3) {
			vocabulary[i] += string("bdfgklmnprstvz"[random.IntN(14)]) + string("aeiou"[random.IntN(5)])
		}
	}
	rank := rand.NewZipf(random, 1.01, 2.7, uint64(len(vocabulary)-1))
	return func(count int) string {
		words := make([]string, count)
		for i := range words {
			words[i] = vocabulary[rank.Uint64()]
		}
		return strings.Join(words, " ")
	}
}

// marksman prepares the peer. Conda's launcher finds its runtime through two variables.
func (v *vault) marksman(path string) *exec.Cmd {
	resolved, err := filepath.EvalSymlinks(path)
	must(v.b, err)
	prefix := filepath.Dir(filepath.Dir(resolved))
	server := exec.CommandContext(v.b.Context(), path, "server")
	server.Dir = v.Project
	server.Env = slices.Concat(v.Env, []string{"CONDA_PREFIX=" + prefix, "DOTNET_ROOT=" + filepath.Join(prefix, "lib", "dotnet")})
	return server
}

// measure starts a server that has never seen the vault, and returns its figures.
func (v *vault) measure(server *exec.Cmd, searches bool) map[string]float64 {
	figures := map[string]float64{}
	start := time.Now()
	editor, err := fakeeditor.Launch(server)
	must(v.b, err)
	defer editor.Close()
	defer func() { _ = server.Process.Kill() }() // marksman outlives the end of its input.
	must(v.b, editor.Initialize(v.b.Context(), "utf-16", v.Project))
	page := &typist{b: v.b, editor: editor, uri: fakeeditor.URI(filepath.Join(v.Project, "docs", "index.md"))}
	last := v.pages - 1
	first := "[[" + pageName(last) + "]] [more](" + pagePath(last-1) + ")"
	page.open(first)
	for !strings.Contains(page.ask("hover", 4), opening(last)) || !strings.Contains(page.ask("hover", len(first)-4), opening(last-1)) {
		if time.Since(start) > 5*time.Minute {
			v.b.Fatalf("%s gave no correct hover", server)
		}
	}
	figures["first-hover-ms"] = milliseconds(time.Since(start))

	if searches {
		search := func(query string) string { return page.call("squadls/wiki/search", object{"query": query}) }
		page.want(search(opening(last)), pageName(last))
		figures["indexed-ms"] = milliseconds(time.Since(start))
		figures["search-ms"] = median(101, func(i int) { page.want(search(v.prose(1+i%3)), "pages") })
	}
	figures["rss-MB"] = residentMB(v.b, server.Process.Pid)
	figures["private-MB"] = figures["rss-MB"] - statmMB(v.b, server.Process.Pid, 2) // without the pages of its executable and libraries

	// Each link lacks its last digit, so ten pages fit it. They are typed
	// beforehand, which keeps the cost of an edit out of this figure.
	var begun []string
	for i := range 20 {
		name := pageName(i * v.pages / 20)
		begun = append(begun, name[:len(name)-1])
	}
	page.retype("[[" + strings.Join(begun, "]] [[") + "]]")
	page.ask("hover", 0)
	figures["completion-ms"] = median(101, func(i int) {
		i %= len(begun)
		page.want(page.ask("completion", (i+1)*len("[["+begun[i]+"]] ")-len("]] ")), begun[i])
	})

	figures["keystroke-hover-ms"] = median(101, func(i int) {
		page.retype("[[" + pageName(last) + "]] " + strings.Repeat("x", i+1))
		page.want(page.ask("hover", 4), opening(last))
	})
	if !searches { // The peer gives up on a slow edit, so it gets as few as will do.
		return figures
	}
	page.retype("[a](" + strings.Join(begun, ") [a](") + ")")
	page.ask("hover", 0)
	figures["path-completion-ms"] = median(101, func(i int) {
		i %= len(begun)
		page.want(page.ask("completion", (i+1)*len("[a]("+begun[i]+") ")-len(") ")), begun[i])
	})
	return figures
}

func median(rounds int, round func(i int)) float64 {
	var samples []time.Duration
	for i := range rounds {
		start := time.Now()
		round(i)
		samples = append(samples, time.Since(start))
	}
	return milliseconds(percentile(samples, 50))
}

// A typist works on the first line of a page of 2 KB. It sends the whole text
// with each change, which is all that marksman takes by default.
type typist struct {
	b       *testing.B
	editor  *fakeeditor.Editor
	uri     string
	version int
}

var restOfPage = "\n\n# Index\n" + strings.Repeat("\nA paragraph that makes this page as long as the rest.\n", 36)

func (t *typist) open(line string) {
	document := object{"uri": t.uri, "languageId": "markdown", "version": 0, "text": line + restOfPage}
	must(t.b, t.editor.Notify("textDocument/didOpen", object{"textDocument": document}))
}

func (t *typist) retype(line string) {
	t.version++
	must(t.b, t.editor.Notify("textDocument/didChange", object{
		"textDocument":   object{"uri": t.uri, "version": t.version},
		"contentChanges": []object{{"text": line + restOfPage}},
	}))
}

func (t *typist) ask(method string, column int) string {
	return t.call("textDocument/"+method, object{"textDocument": object{"uri": t.uri}, "position": fakeeditor.Position{Character: column}})
}

func (t *typist) call(method string, params object) string {
	ctx, cancel := context.WithTimeout(t.b.Context(), 2*time.Minute) // A peer can stop answering.
	defer cancel()
	var answer json.RawMessage
	must(t.b, t.editor.Call(ctx, method, params, &answer))
	return string(answer)
}

func (t *typist) want(answer, text string) {
	t.b.Helper()
	if !strings.Contains(answer, text) {
		t.b.Fatalf("no %q in %.500s", text, answer)
	}
}

// residentMB returns a process's resident memory. It needs Linux.
func residentMB(b *testing.B, pid int) float64 { return statmMB(b, pid, 1) }

func statmMB(b *testing.B, pid, field int) float64 {
	statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	must(b, err)
	pages, err := strconv.Atoi(strings.Fields(string(statm))[field])
	must(b, err)
	return float64(pages*os.Getpagesize()) / 1e6
}
