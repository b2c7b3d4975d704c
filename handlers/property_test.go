package handlers

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"pgregory.net/rapid"

	"squadls/internal/paths"
	"squadls/internal/testing/fakeeditor"
	"squadls/workspace"
)

type object = fakeeditor.Object

var texts = rapid.Custom(func(t *rapid.T) string {
	piece := rapid.SampledFrom([]string{"a", "b", " ", "é", "è", "語", "😀", "😁", "e\u0301", "\ufeff", "\n", "\n", "\r\n", "\r"})
	return strings.Join(rapid.SliceOfN(piece, 0, 40).Draw(t, "pieces"), "")
})

func TestServerTextEqualsClientText(t *testing.T) {
	root := paths.Real(t.TempDir())
	rapid.Check(t, func(t *rapid.T) {
		c := openBuffer(t, root)
		for range rapid.IntRange(1, 8).Draw(t, "notifications") {
			var changes []object
			for range rapid.IntRange(1, 3).Draw(t, "changes") {
				changes = append(changes, c.typeSomething())
			}
			c.report(changes)
			if got := (&editor{session: c.session}).Buffers()[c.path].Text; got != c.buffer.Text {
				t.Fatalf("the server has %q, the client %q", got, c.buffer.Text)
			}
		}
	})
}

func TestEditsTurnBufferIntoMergedText(t *testing.T) {
	root := paths.Real(t.TempDir())
	rapid.Check(t, func(t *rapid.T) {
		c := openBuffer(t, root)
		other := &bufferClient{t: t, buffer: c.buffer}
		for range rapid.IntRange(1, 5).Draw(t, "differences") {
			other.typeSomething()
		}
		merged := other.buffer.Text
		if err := (&editor{session: c.session}).Replace(context.Background(), c.path, c.buffer.Text, merged); err != nil {
			t.Fatal(err)
		}
		if c.buffer.Text != merged {
			t.Fatalf("the buffer holds %q, want %q", c.buffer.Text, merged)
		}
	})
}

// A bufferClient is an editor with one buffer, wired straight to a session.
type bufferClient struct {
	jsonrpc2.Conn
	t       *rapid.T
	session *Session
	path    string
	buffer  fakeeditor.Buffer
}

func openBuffer(t *rapid.T, root string) *bufferClient {
	encoding := rapid.SampledFrom([]string{"utf-8", "utf-16"}).Draw(t, "encoding")
	c := &bufferClient{t: t, path: filepath.Join(root, "a.txt")}
	c.buffer = fakeeditor.Buffer{Text: texts.Draw(t, "text"), UTF8: encoding == "utf-8"}
	c.session = NewSession(context.Background(), c, workspace.Options{Home: filepath.Join(root, "home")})
	_, err := c.session.Initialize(c.encode(object{"rootPath": root, "capabilities": object{"general": object{"positionEncodings": []string{encoding}}}}))
	c.must(err)
	c.must(c.session.Notify("textDocument/didOpen", c.encode(object{"textDocument": object{"uri": fakeeditor.URI(c.path), "text": c.buffer.Text}})))
	return c
}

func (c *bufferClient) typeSomething() object {
	text, stops := texts.Draw(c.t, "typed"), c.buffer.Stops()
	if rapid.IntRange(0, 9).Draw(c.t, "whole") == 9 {
		c.buffer.Text = text
		return object{"range": nil, "text": text}
	}
	start := rapid.IntRange(0, len(stops)-1).Draw(c.t, "start")
	end := rapid.IntRange(start, len(stops)-1).Draw(c.t, "end")
	at := fakeeditor.Range{Start: stops[start].Position, End: stops[end].Position}
	c.must(c.buffer.Apply([]fakeeditor.TextEdit{{Range: at, NewText: text}}))
	return object{"range": at, "text": text}
}

func (c *bufferClient) report(changes []object) {
	document := object{"uri": fakeeditor.URI(c.path), "version": c.buffer.Version}
	c.must(c.session.Notify("textDocument/didChange", c.encode(object{"textDocument": document, "contentChanges": changes})))
}

// Call answers workspace/applyEdit.
func (c *bufferClient) Call(_ context.Context, _ string, params, result any) (jsonrpc2.ID, error) {
	var request struct {
		Edit struct {
			DocumentChanges []struct{ Edits []fakeeditor.TextEdit }
		}
	}
	wire, err := protocol.Marshal(params)
	c.must(err)
	c.must(json.Unmarshal(wire, &request))
	edits := request.Edit.DocumentChanges[0].Edits
	c.must(c.buffer.Apply(edits))
	if slices.ContainsFunc(edits, func(e fakeeditor.TextEdit) bool { return e.Range.Start == e.Range.End && e.NewText == "" }) {
		c.t.Fatalf("an edit does nothing: %+v", edits)
	}
	c.report([]object{{"text": c.buffer.Text}})
	return jsonrpc2.ID{}, protocol.Unmarshal([]byte(`{"applied":true}`), result)
}

func (c *bufferClient) encode(value any) []byte {
	data, err := json.Marshal(value)
	c.must(err)
	return data
}

func (c *bufferClient) must(err error) {
	if err != nil {
		c.t.Fatal(err)
	}
}
