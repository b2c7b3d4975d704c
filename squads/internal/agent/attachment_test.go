package agent

import (
	"fmt"
	"strings"
	"testing"

	"squadls/internal/picture"
	"squadls/squads/internal/llm"
)

func TestOnlyTheLatestImagesAreSent(t *testing.T) {
	h := History{{Role: llm.System}, {Role: llm.User, Text: "Go.", Images: []picture.Image{{Name: "wish"}}}}
	for i := range maxToolImages + 1 {
		h = append(h, llm.Message{Role: llm.Assistant}, llm.Message{Role: llm.Tool, Images: []picture.Image{{Name: fmt.Sprint("seen", i)}}})
	}
	check := func(want string) {
		t.Helper()
		var got string
		for _, message := range h.Visible() {
			for _, image := range message.Images {
				got += image.Name + " "
			}
		}
		if got != want {
			t.Errorf("got the images %q, want %q", got, want)
		}
	}
	check("wish seen1 seen2 seen3 seen4 seen5 seen6 ")
	if note := h.Visible()[3].Text; !strings.Contains(note, "seen0 is not shown") || h[3].Images == nil {
		t.Errorf("got the note %q, and the stored message %v", note, h[3])
	}
	h = append(h, llm.Message{Role: llm.Summary, Text: "Notes.", Covers: len(h) - 2})
	check("wish seen6 ")
}

func TestAReviewerWithLittleRoomIsToldWhatWasAttached(t *testing.T) {
	log := strings.Repeat("a line of the log\n", 1000)
	s := Submission{Request: Request{Instruction: "Fix it", Attachments: Attachments{{ID: "k", Name: "app.log", Quoted: log, Size: len(log)}}}}
	if prompt := s.Prompt(4000, redact); len(prompt) > 4000 || !strings.Contains(prompt, "app.log") || !strings.Contains(prompt, `id "k" and offset 0`) {
		t.Errorf("got %s", prompt)
	}
}

func TestFindInText(t *testing.T) {
	const text = "ok\nError one\nok\nerror two\n"
	if got := FindInText(text, "ERROR", 0, 5); got != "offset 3: Error one\n[There are more from offset 16 on.]" {
		t.Errorf("got %q", got)
	}
	if got := FindInText(text, "ERROR", 16, 5); got != "offset 16: error two\n" {
		t.Errorf("got %q", got)
	}
}
