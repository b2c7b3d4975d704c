package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/atomicfile"
	"squadls/internal/testing/fakeeditor"
)

// save writes a file as careful editors do, making its folder if need be.
func (s *scene) save(path, text string) {
	s.t.Helper()
	s.must(os.MkdirAll(filepath.Dir(path), 0o700))
	s.must(atomicfile.Write(path, []byte(text), 0o600))
}

func (w *window) at(position fakeeditor.Position) object {
	return object{"textDocument": object{"uri": fakeeditor.URI(w.file)}, "position": position}
}

// hover returns what shows at the start of text, or "" for nothing.
func (w *window) hover(text string) string {
	w.t.Helper()
	var hover struct{ Contents struct{ Value string } }
	w.call("textDocument/hover", w.at(w.find(text).Start), &hover)
	return hover.Contents.Value
}

type completion struct {
	Label    string
	TextEdit fakeeditor.TextEdit
}

// completions returns what is offered right after text.
func (w *window) completions(text string) []completion {
	w.t.Helper()
	var list struct{ Items []completion }
	w.call("textDocument/completion", w.at(w.find(text).End), &list)
	return list.Items
}

func (w *window) complete(text, label string) {
	w.t.Helper()
	offered := w.completions(text)
	i := slices.IndexFunc(offered, func(c completion) bool { return c.Label == label })
	if i < 0 {
		w.t.Fatalf("no completion %q after %q, only %v", label, text, offered)
	}
	w.must(w.editor.Apply(w.file, offered[i].TextEdit))
}

func (w *window) symbols(query string) (names []string) {
	w.t.Helper()
	var symbols []struct{ Name string }
	w.call("workspace/symbol", object{"query": query}, &symbols)
	for _, symbol := range symbols {
		names = append(names, symbol.Name)
	}
	return names
}

func (w *window) awaitProblem(path, words string) (found fakeeditor.Diagnostic) {
	w.t.Helper()
	w.await("a problem that says "+words, func(s fakeeditor.Screen) bool {
		i := slices.IndexFunc(s.Diagnostics[path], func(d fakeeditor.Diagnostic) bool { return strings.Contains(d.Message, words) })
		if i >= 0 {
			found = s.Diagnostics[path][i]
		}
		return i >= 0
	})
	return found
}

func (w *window) awaitNoProblem(path string) {
	w.t.Helper()
	w.await("no problem", func(s fakeeditor.Screen) bool { return len(s.Diagnostics[path]) == 0 })
}

func reloads(s fakeeditor.Screen, kind string) (count int) {
	for _, reload := range s.Reloads {
		if slices.Contains(reload.Kinds, kind) {
			count++
		}
	}
	return count
}

// reloaded makes a change, and waits until the server has told of changes and settled holds.
func (w *window) reloaded(kind string, change func(), settled func() bool) {
	w.t.Helper()
	seen := reloads(w.await("the first load", func(s fakeeditor.Screen) bool { return reloads(s, kind) > 0 }), kind)
	change()
	for {
		seen = reloads(w.await("a reload of "+kind, func(s fakeeditor.Screen) bool { return reloads(s, kind) > seen }), kind)
		if settled() {
			return
		}
	}
}
