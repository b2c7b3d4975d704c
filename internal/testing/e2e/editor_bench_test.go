package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"squadls/internal/testing/fakeeditor"
)

// compare prints one line: our figure, a peer's, and their ratio.
func compare(b *testing.B, figure string, ours float64, peer string, theirs float64) {
	b.Run(figure, func(b *testing.B) {
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(ours, "squadls")
		b.ReportMetric(theirs, peer)
		b.ReportMetric(ours/theirs, "squadls/"+peer)
	})
}

// inTurn takes the median of each measure, alternating so that both meet the same load.
func inTurn(rounds int, ours, theirs func() time.Duration) (a, b float64) {
	var first, second []time.Duration
	for range rounds {
		first, second = append(first, ours()), append(second, theirs())
	}
	return milliseconds(percentile(first, 50)), milliseconds(percentile(second, 50))
}

// BenchmarkEditor stands squadls, with 1,000 skills and 10,000 pages, beside a minimal server.
func BenchmarkEditor(b *testing.B) {
	minimal := filepath.Join(b.TempDir(), "minimal")
	if output, err := exec.Command("go", "build", "-o", minimal, "../../../testdata/minimal-server").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	v := newVault(b, 10_000)
	for i := range 1000 {
		name := fmt.Sprint("skill-", i)
		folder := filepath.Join(v.Project, ".agents", "skills", name)
		must(b, os.MkdirAll(folder, 0o750))
		must(b, os.WriteFile(filepath.Join(folder, "SKILL.md"), []byte(skillText(name, "One of many")), 0o600))
	}
	launch := func(server *exec.Cmd) *fakeeditor.Editor {
		editor, err := fakeeditor.Launch(server)
		must(b, err)
		must(b, editor.Initialize(b.Context(), "utf-16", v.Project))
		return editor
	}
	startUp := func(server func() *exec.Cmd) func() time.Duration {
		return func() time.Duration {
			start := time.Now()
			editor := launch(server())
			defer editor.Close()
			return time.Since(start)
		}
	}
	squadls, peer := func() *exec.Cmd { return v.Command(b.Context(), "serve") }, func() *exec.Cmd { return exec.Command(minimal) }
	ours, theirs := inTurn(31, startUp(squadls), startUp(peer))
	compare(b, "initialize-ms", ours, "minimal", theirs)

	// The link is in a comment in the middle of the file, and the typing is beside it.
	half := strings.Repeat("func add(a, b int) int { return a + b } // Adds.\n", 5000)
	source := half + "// See [[" + pageName(7) + "]]. \nvar total = 0\n" + half
	editors := []*fakeeditor.Editor{launch(squadls()), launch(peer())}
	typing := func(editor *fakeeditor.Editor, at fakeeditor.Position, want string) func() time.Duration {
		t := &typist{b: b, editor: editor, uri: fakeeditor.URI(filepath.Join(v.Project, fmt.Sprintf("sum%d.go", at.Line)))}
		must(b, editor.Notify("textDocument/didOpen", object{"textDocument": object{"uri": t.uri, "languageId": "go", "version": 0, "text": source}}))
		end := fakeeditor.Position{Line: 5001, Character: 13}
		return func() time.Duration {
			t.version++
			start := time.Now()
			must(b, editor.Notify("textDocument/didChange", object{
				"textDocument":   object{"uri": t.uri, "version": t.version},
				"contentChanges": []object{{"range": fakeeditor.Range{Start: end, End: end}, "text": "0"}},
			}))
			t.want(t.call("textDocument/hover", object{"textDocument": object{"uri": t.uri}, "position": at}), want)
			return time.Since(start)
		}
	}
	index := &typist{b: b, editor: editors[0]}
	index.call("squadls/wiki/search", object{"query": "number"}) // That waits for the work of starting up.
	onCode, onLink := fakeeditor.Position{Line: 5001, Character: 5}, fakeeditor.Position{Line: 5000, Character: 12}
	ours, theirs = inTurn(301, typing(editors[0], onCode, ""), typing(editors[1], onCode, "total"))
	compare(b, "keystroke-hover-code-ms", ours, "minimal", theirs)
	ours, theirs = inTurn(301, typing(editors[0], onLink, opening(7)), typing(editors[1], onLink, "See"))
	compare(b, "keystroke-hover-link-ms", ours, "minimal", theirs)
	for _, editor := range editors {
		_ = editor.Close()
	}
}
