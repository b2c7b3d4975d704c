package fakeeditor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// encodingOf goes by a byte order mark, and falls back on Latin-1, as Neovim does.
func encodingOf(content string) encoding.Encoding {
	switch {
	case strings.HasPrefix(content, "\ufeff"):
		return unicode.UTF8BOM
	case strings.HasPrefix(content, "\xff\xfe"):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case !utf8.ValidString(content):
		return charmap.ISO8859_1
	}
	return encoding.Nop
}

// Open reads a file into a buffer.
func (e *Editor) Open(path string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	e.editing.Lock()
	defer e.editing.Unlock()
	saved := encodingOf(string(content))
	text, err := saved.NewDecoder().String(string(content))
	if err != nil {
		return err
	}
	e.buffers[path] = &Buffer{Text: text, Version: 1, UTF8: e.utf8, saved: saved}
	return e.Notify("textDocument/didOpen", Object{"textDocument": Object{"uri": URI(path), "languageId": "", "version": 1, "text": text}})
}

// Text returns what an open file's buffer holds.
func (e *Editor) Text(path string) string {
	e.editing.Lock()
	defer e.editing.Unlock()
	return e.buffers[path].Text
}

// Save writes an open file's buffer to disk.
func (e *Editor) Save(path string) error {
	e.editing.Lock()
	defer e.editing.Unlock()
	content, err := e.buffers[path].saved.NewEncoder().String(e.buffers[path].Text)
	if err == nil {
		err = os.WriteFile(path, []byte(content), 0o600)
	}
	return errors.Join(err, e.Notify("textDocument/didSave", Object{"textDocument": Object{"uri": URI(path)}}))
}

// Drop closes a buffer without saving it.
func (e *Editor) Drop(path string) error {
	e.editing.Lock()
	defer e.editing.Unlock()
	delete(e.buffers, path)
	return e.Notify("textDocument/didClose", Object{"textDocument": Object{"uri": URI(path)}})
}

// Find returns the range of the first occurrence of text in an open file.
func (e *Editor) Find(path, text string) (Range, error) {
	e.editing.Lock()
	defer e.editing.Unlock()
	return e.buffers[path].find(text)
}

func (b *Buffer) find(text string) (Range, error) {
	start, stops := strings.Index(b.Text, text), b.Stops()
	first := slices.IndexFunc(stops, func(s Stop) bool { return s.Offset == start })
	last := slices.IndexFunc(stops, func(s Stop) bool { return s.Offset == start+len(text) })
	if first < 0 || last < 0 {
		return Range{}, fmt.Errorf("no %q in the buffer:\n%s", text, b.Text)
	}
	return Range{stops[first].Position, stops[last].Position}, nil
}

// Edit types replacement over the first occurrence of old in an open file.
func (e *Editor) Edit(path, old, replacement string) error {
	e.editing.Lock()
	defer e.editing.Unlock()
	at, err := e.buffers[path].find(old)
	if err != nil {
		return err
	}
	return e.change(path, []TextEdit{{at, replacement}})
}

// change applies edits that are in order, and reports them last first, so that each range is still right.
func (e *Editor) change(path string, edits []TextEdit) error {
	buffer := e.buffers[path]
	if err := buffer.Apply(edits); err != nil {
		return err
	}
	var changes []Object
	for _, edit := range slices.Backward(edits) {
		changes = append(changes, Object{"range": edit.Range, "text": edit.NewText})
	}
	return e.Notify("textDocument/didChange", Object{
		"textDocument":   Object{"uri": URI(path), "version": buffer.Version},
		"contentChanges": changes,
	})
}

// A Reaction is what the editor does with an edit from the server.
type Reaction int

// The reactions. An edit to an old version of a buffer is always skipped, as in Neovim.
const (
	Apply  Reaction = iota
	Refuse          // and answer false
	Skip            // and answer true
)

// OnEdit has react decide on each edit from the server. It may call [Editor.Edit] to type at that very moment.
func (e *Editor) OnEdit(react func() Reaction) {
	e.editing.Lock()
	defer e.editing.Unlock()
	e.onEdit = react
}

func (e *Editor) applyEdit(request message) error {
	var params struct {
		Edit struct {
			DocumentChanges []struct {
				TextDocument struct {
					URI     string
					Version int
				}
				Edits []TextEdit
			}
		}
	}
	if err := json.Unmarshal(request.Params, &params); err != nil {
		return err
	}
	e.editing.Lock()
	react, reaction := e.onEdit, Apply
	e.editing.Unlock()
	if react != nil {
		reaction = react()
	}

	e.editing.Lock()
	defer e.editing.Unlock()
	// The answer goes before the didChange, which is the harder order for a server.
	errs := []error{e.send(Object{"id": request.ID, "result": Object{"applied": reaction != Refuse}})}
	for _, change := range params.Edit.DocumentChanges {
		path := PathOf(change.TextDocument.URI)
		if buffer, open := e.buffers[path]; !open {
			errs = append(errs, fmt.Errorf("%s is not open", path))
		} else if reaction == Apply && change.TextDocument.Version == buffer.Version {
			errs = append(errs, e.change(path, change.Edits))
		}
	}
	return errors.Join(errs...)
}

// An Action is a code action.
type Action struct {
	Title, Kind string
	Edit        struct{ Changes map[string][]TextEdit }
	Command     struct {
		Command   string            `json:"command"`
		Arguments []json.RawMessage `json:"arguments"`
	}
}

// An ActionContext narrows and informs a request for code actions.
type ActionContext struct {
	Diagnostics []Diagnostic `json:"diagnostics"`
	Only        []string     `json:"only,omitzero"`
}

// Actions lists the code actions for a range of an open file.
func (e *Editor) Actions(ctx context.Context, path string, at Range, known ActionContext) ([]Action, error) {
	var actions []Action
	known.Diagnostics = append([]Diagnostic{}, known.Diagnostics...)
	err := e.Call(ctx, "textDocument/codeAction", Object{"textDocument": Object{"uri": URI(path)}, "range": at, "context": known}, &actions)
	return actions, err
}

// Action selects text in an open file, and returns the code action whose title starts with title.
func (e *Editor) Action(ctx context.Context, path, text, title string) (Action, error) {
	at, err := e.Find(path, text)
	if err != nil {
		return Action{}, err
	}
	actions, err := e.Actions(ctx, path, at, ActionContext{})
	if err != nil {
		return Action{}, err
	}
	var titles []string
	for _, action := range actions {
		if strings.HasPrefix(action.Title, title) {
			return action, nil
		}
		titles = append(titles, action.Title)
	}
	return Action{}, fmt.Errorf("no code action %q on %q, only %q", title, text, titles)
}

// Apply makes edits in an open file.
func (e *Editor) Apply(path string, edits ...TextEdit) error {
	e.editing.Lock()
	defer e.editing.Unlock()
	return e.change(path, edits)
}

// Execute makes an action's edit, or else runs its command.
func (e *Editor) Execute(ctx context.Context, action Action) error {
	for name, edits := range action.Edit.Changes {
		return e.Apply(PathOf(name), edits...)
	}
	return e.Call(ctx, "workspace/executeCommand", action.Command, nil)
}
