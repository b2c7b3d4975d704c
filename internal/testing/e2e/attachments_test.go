package e2e

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"go.lsp.dev/uri"

	"squadls/squads/tasks"
)

func blankPNG(width, height int) []byte {
	var file bytes.Buffer
	_ = png.Encode(&file, image.NewGray(image.Rect(0, 0, width, height)))
	return file.Bytes()
}

func (s *scenario) image(ts *testscript.TestScript, _ bool, args []string) {
	width, _ := strconv.Atoi(args[1])
	height, _ := strconv.Atoi(args[2])
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), blankPNG(width, height), 0o600))
}

// outside makes a file beside the project.
func (s *scene) outside(name string, content []byte) string {
	path := filepath.Join(s.Dir, name)
	s.must(os.WriteFile(path, content, 0o600))
	return path
}

// sentToFace returns the latest request of that agent.
func (s *scene) sentToFace() (body string) {
	for _, request := range s.model.Requests() {
		if request.Script == "Face" {
			body = request.Body
		}
	}
	return body
}

func TestAttachmentsFromAnEditor(t *testing.T) {
	w := newScene(t, "!repeat say Looked.", nil).editing()
	w.edit("Limits", "Unsaved")
	shot := object{"uri": uri.File(w.outside("a shot.png", blankPNG(4, 3)))}
	firstLine := object{"uri": uri.File(w.path("limits.js")), "range": object{"start": object{"line": 0, "character": 2}, "end": object{"line": 1, "character": 0}}}
	task := w.onTask("delegate", object{"instruction": "Look", "agent": "Face", "attachments": []object{firstLine, shot}})
	if want := []string{"limits.js:1", "a shot.png"}; !slices.Equal(task.Attachments, want) {
		t.Errorf("got the attachments %q, want %q", task.Attachments, want)
	}
	w.reaches(task.ID, tasks.Done)
	wantText(t, w.sentToFace(), "data:image/png;base64,")
	wantText(t, w.sentToFace(), "They attached limits.js:1:\\n\\n```\\n// Unsaved — for the 😀 API.\\n```")

	w.onTask("revise", object{"id": task.ID, "text": "Again", "attachments": []object{{"uri": uri.File(w.outside("notes", []byte("second thoughts")))}}})
	w.reaches(task.ID, tasks.Done)
	wantText(t, w.sentToFace(), "second thoughts")

	const delegate = "squadls/tasks/delegate"
	wantText(t, w.wantKind(delegate, object{"instruction": "Look", "attachments": []object{{"uri": "untitled:1"}}}, "invalid"), "is not a file")
	wantText(t, w.wantKind(delegate, object{"instruction": "Look", "attachments": slices.Repeat([]object{shot}, 21)}, "too_large"), "the limit is 20")
	w.must(os.WriteFile(w.path("logo.png"), blankPNG(4, 3), 0o600))
	whole := object{"uri": uri.File(w.path("logo.png")), "range": object{"start": object{"line": 0, "character": 0}, "end": object{"line": 9, "character": 0}}}
	wantText(t, w.wantKind(delegate, object{"instruction": "Look", "location": whole}, "invalid"), "is a binary file")
}
