package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/renderer/html"

	"squadls/internal/testing/fakeeditor"
)

var markerSteps = map[string]func(m *marking, args []string) error{
	"open":     (*marking).openFile,
	"edit":     func(m *marking, args []string) error { return m.editor.Edit(m.file, args[0], args[1]) },
	"respell":  func(m *marking, args []string) error { m.respell = strings.NewReplacer(args...); return nil },
	"hover":    (*marking).checkHover,
	"inert":    (*marking).checkInert,
	"def":      (*marking).checkDefinition,
	"nolink":   (*marking).checkNoLink,
	"silent":   (*marking).checkSilent,
	"complete": (*marking).checkCompletion,
	"refs":     (*marking).checkReferences,
	"links":    (*marking).checkLinks,
	"symbols":  (*marking).checkSymbols,
	"warnings": (*marking).checkWarnings,
	"problem":  func(m *marking, args []string) error { m.awaitProblem(m.path(args[0]), args[1]); return nil },
	"fix":      (*marking).applyFix,
	"rename":   (*marking).checkRename,
	"text":     (*marking).checkText,
}

func (m *marking) openFile(args []string) error {
	m.file = m.path(args[0])
	if m.opened[m.file] {
		return nil
	}
	m.opened[m.file] = true
	return m.editor.Open(m.file)
}

// ask sends a request about a place in the file in front.
func (m *marking) ask(method string, at fakeeditor.Position, result any) {
	m.call("textDocument/"+method, object{
		"textDocument": object{"uri": m.respell.Replace(fakeeditor.URI(m.file))},
		"position":     at,
		"context":      object{"triggerKind": 1, "includeDeclaration": false},
	}, result)
}

// buffer returns a copy of a file as an editor would show it.
func (m *marking) buffer(path string) *fakeeditor.Buffer {
	if m.opened[path] {
		return &fakeeditor.Buffer{Text: m.editor.Text(path), UTF8: m.utf8}
	}
	text, err := os.ReadFile(path)
	m.must(err)
	return &fakeeditor.Buffer{Text: strings.TrimPrefix(string(text), "\ufeff"), UTF8: m.utf8}
}

func (m *marking) textAt(path string, at fakeeditor.Range) string {
	text, err := m.buffer(path).Slice(at)
	m.must(err)
	return text
}

func (m *marking) hoverAt(text string) (shown, over string) {
	var hover *struct {
		Contents struct{ Value string }
		Range    fakeeditor.Range
	}
	if m.ask("hover", m.find(text).Start, &hover); hover == nil {
		return "", ""
	}
	return hover.Contents.Value, m.textAt(m.file, hover.Range)
}

func (m *marking) checkHover(args []string) error {
	shown, over := m.hoverAt(args[0])
	if name, _, _ := strings.Cut(args[0], "]]"); !strings.Contains(over, strings.TrimLeft(name, "![")) {
		return fmt.Errorf("the hover covers %q", over)
	}
	for _, want := range args[1:] {
		if text, absent := strings.CutPrefix(want, "!"); strings.Contains(shown, text) == absent {
			return fmt.Errorf("want %q in the hover:\n%s", want, shown)
		}
	}
	return nil
}

var activeHTML = regexp.MustCompile(`(?i)<script|<img|<[^>]*href="(?:command|javascript):`)

func (m *marking) checkInert(args []string) error {
	shown, _ := m.hoverAt(args[0])
	var page strings.Builder
	m.must(goldmark.New(goldmark.WithRendererOptions(html.WithUnsafe())).Convert([]byte(shown), &page))
	if activeHTML.MatchString(page.String()) {
		return fmt.Errorf("the hover renders as:\n%s", &page)
	}
	return nil
}

func (m *marking) checkDefinition(args []string) error {
	var found *location
	if m.ask("definition", m.find(args[0]).Start, &found); found == nil {
		return errors.New("no definition")
	}
	lines := strings.Split(m.buffer(fakeeditor.PathOf(found.URI)).Text, "\n")
	got := []string{m.name(found.URI), strings.TrimSpace(lines[found.Range.Start.Line])}
	return same(got[:len(args)-1], args[1:])
}

func (m *marking) checkNoLink(args []string) error {
	for _, text := range args {
		var found *location
		m.ask("definition", m.find(text).Start, &found)
		if shown, _ := m.hoverAt(text); shown != "" || found != nil {
			return fmt.Errorf("%s has the definition %v and the hover %q", text, found, shown)
		}
	}
	return nil
}

func (m *marking) checkSilent(args []string) error {
	for _, text := range args {
		var list struct{ Items []completion }
		if m.ask("completion", m.find(text).Start, &list); len(list.Items) > 0 {
			return fmt.Errorf("%v is offered before %s", list.Items, text)
		}
	}
	return m.checkNoLink(args)
}

func (m *marking) checkCompletion(args []string) error {
	var list struct{ Items []completion }
	typed := m.find(args[0])
	m.ask("completion", typed.End, &list)
	var lines []string
	for _, item := range list.Items {
		if before := m.textAt(m.file, fakeeditor.Range{End: item.TextEdit.Range.Start}); !strings.HasSuffix(before, "[[") && !strings.HasSuffix(before, "#") && !strings.HasSuffix(before, "^") {
			return fmt.Errorf("the edit of %s starts after %q", item.Label, before)
		}
		buffer := m.buffer(m.file)
		m.must(buffer.Apply([]fakeeditor.TextEdit{item.TextEdit}))
		lines = append(lines, strings.TrimSpace(strings.Split(buffer.Text, "\n")[typed.End.Line]))
	}
	if !slices.Contains(lines, args[1]) {
		return fmt.Errorf("the offers give %q", lines)
	}
	return nil
}

func (m *marking) checkReferences(args []string) error {
	var found []location
	m.ask("references", m.find(args[0]).Start, &found)
	var got []string
	for _, at := range found {
		got = append(got, m.name(at.URI)+":"+bare(m.textAt(fakeeditor.PathOf(at.URI), at.Range)))
	}
	return sameSet(got, args[1:])
}

// bare returns the name of the page in a link, or in as much of one as a range covers.
func bare(link string) string {
	link = strings.Trim(link, "![]")
	if end := strings.IndexAny(link, `#|\`); end > 0 {
		return link[:end]
	}
	return link
}

func (m *marking) checkLinks(args []string) error {
	var links []struct {
		Range  fakeeditor.Range
		Target string
	}
	m.call("textDocument/documentLink", object{"textDocument": object{"uri": fakeeditor.URI(m.file)}}, &links)
	var got []string
	for _, link := range links {
		got = append(got, bare(m.textAt(m.file, link.Range))+"="+m.name(link.Target))
	}
	return sameSet(got, args)
}

func (m *marking) checkSymbols(args []string) error {
	var symbols []struct{ Location location }
	m.call("workspace/symbol", object{"query": args[0]}, &symbols)
	var got []string
	for _, symbol := range symbols {
		got = append(got, m.name(symbol.Location.URI))
	}
	slices.Sort(got)
	return sameSet(slices.Compact(got), args[1:])
}

// checkWarnings waits for one warning inside each of the given texts, and no other.
func (m *marking) checkWarnings(args []string) error {
	const warning = 2
	m.call("workspace/symbol", object{"query": ""}, nil) // By the answer, the pages are read.
	ctx, cancel := context.WithTimeout(m.ctx, 15*time.Second)
	defer cancel()
	buffer := m.buffer(m.file)
	_, err := m.editor.Await(ctx, "the warnings", func(s fakeeditor.Screen) bool {
		return slices.EqualFunc(s.Diagnostics[m.file], args, func(d fakeeditor.Diagnostic, want string) bool {
			text, err := buffer.Slice(d.Range)
			return err == nil && text != "" && strings.Contains(want, text) && d.Severity == warning
		})
	})
	return err
}

func (m *marking) applyFix(args []string) error {
	known := fakeeditor.ActionContext{Diagnostics: m.await("the screen", func(fakeeditor.Screen) bool { return true }).Diagnostics[m.file]}
	actions, err := m.editor.Actions(m.ctx, m.file, m.cursorAt(args[0]), known)
	m.must(err)
	i := slices.IndexFunc(actions, func(a fakeeditor.Action) bool { return a.Kind == "quickfix" && strings.Contains(a.Title, args[1]) })
	if i < 0 {
		return fmt.Errorf("the actions are %+v", actions)
	}
	return m.editor.Execute(m.ctx, actions[i])
}

func (m *marking) checkText(args []string) error {
	if text := m.editor.Text(m.file); !strings.Contains(text, args[0]) {
		return fmt.Errorf("the buffer holds:\n%s", text)
	}
	return nil
}

// checkRename asks what a move would change, and changes nothing.
func (m *marking) checkRename(args []string) error {
	var edit struct {
		DocumentChanges []struct {
			TextDocument struct{ URI string }
			Edits        []fakeeditor.TextEdit
		}
	}
	move := object{"oldUri": fakeeditor.URI(m.path(args[0])), "newUri": fakeeditor.URI(m.path(args[1]))}
	m.call("workspace/willRenameFiles", object{"files": []object{move}}, &edit)
	var got, want []string
	for _, change := range edit.DocumentChanges {
		buffer := m.buffer(fakeeditor.PathOf(change.TextDocument.URI))
		m.must(buffer.Apply(change.Edits))
		got = append(got, m.name(change.TextDocument.URI)+"\n"+buffer.Text)
	}
	for name, text := range m.wanted {
		if name, ok := strings.CutPrefix(name, args[2]+"/"); ok {
			want = append(want, name+"\n"+text)
		}
	}
	return sameSet(got, want)
}

func sameSet(got, want []string) error {
	return same(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
}

func same(got, want []string) error {
	if !slices.Equal(got, want) {
		return fmt.Errorf(" got %q\nwant %q", got, want)
	}
	return nil
}
