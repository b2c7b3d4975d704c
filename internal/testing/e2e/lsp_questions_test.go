package e2e

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"squadls/internal/testing/fakeeditor"
	"squadls/squads/tasks"
)

func TestQuestionsAreAnsweredByCodeActionsInAnyWindow(t *testing.T) {
	s := newScene(t, `ask_user {"question":"How many?","choices":["Five","Nine"]}
ask_user {"question":"Why?"}
`+raiseRetries, nil)
	first := s.editing()
	first.choose("retries = 3", "Delegate to squad: simplify")
	first.awaitMessage("has a question: How many?")
	id := first.awaitTask(tasks.Waiting).ID

	second := s.editing()
	second.awaitMarker("retries", "Face asks, in task "+id+": How many?")
	offered := second.wantActions(second.cursorAt("retries"), fakeeditor.ActionContext{}, "Answer task "+id+": Five", "Answer task "+id+": Nine", "Cancel task")
	second.must(second.editor.Execute(second.ctx, offered[0]))

	// A choice that comes late does not answer the next question.
	first.awaitMarker("retries", "Why?")
	second.must(second.editor.Execute(second.ctx, offered[1]))
	second.awaitMessage("has been answered, and it now asks: Why?")

	first.edit("function wait", "// squad: the network is flaky\nfunction wait")
	first.choose("squad: the network", "Answer task "+id+": the network is flaky")
	second.awaitTask(tasks.Ready)
	s.wantPrompt("The developer answered: Five")
	s.wantPrompt("The developer answered: the network is flaky")
}

func TestAQuestionWithNoLinesShowsAtTheTopOfAnyFile(t *testing.T) {
	w := newScene(t, `ask_user {"question":"Which file?","choices":["This"]}`, nil).editing()
	w.onTask("delegate", object{"instruction": "Tidy"})
	w.awaitMarker("// Limits", "Which file?")
	w.choose("Limits", "Answer task")
	w.awaitTask(tasks.Done)
}

func TestClientToolsRunInTheClientWhileItIsThere(t *testing.T) {
	s := newScene(t, `open_tabs {"limit":"many"}
open_tabs {"limit":2}
open_tabs {"limit":0}
!hold gone
open_tabs {"limit":1}`, nil)
	w := s.editing()
	w.editor.OnInvoke(func(name string, arguments json.RawMessage) (any, error) {
		if string(arguments) == `{"limit":0}` {
			return nil, errors.New("no tabs")
		}
		return object{"success": true, "text": name + " found a.js and b.js"}, nil
	})
	offer := func(name string, schema any) []object {
		return []object{{"name": name, "description": "Lists tabs.", "inputSchema": schema}}
	}
	schema := object{"type": "object", "properties": object{"limit": object{"type": "integer"}}}
	wantText(t, w.wantKind("squadls/tasks/delegate", object{"instruction": "Look", "tools": offer("shell", schema)}, "invalid"), `two tools are named "shell"`)
	wantText(t, w.wantKind("squadls/tasks/delegate", object{"instruction": "Look", "tools": offer("tabs", object{"type": 7})}, "invalid"), "schema")
	wantText(t, w.wantKind("squadls/tasks/delegate", object{"instruction": "Look", "toolNames": []string{"tabs"}}, "invalid"), `"tabs"`)

	task := w.onTask("delegate", object{"instruction": "Look", "toolNames": []string{"file_ops"}, "tools": offer("open_tabs", schema)})
	w.awaitHeld("gone")
	s.wantPrompt("open_tabs was not run: invalid arguments")
	s.wantPrompt("open_tabs found a.js and b.js")
	s.wantPrompt("no tabs")
	s.must(w.editor.Quit(w.ctx))
	s.model.Release("gone")
	s.must(s.Command(w.ctx, "task", "log", task.ID, "--follow").Run())
	s.wantPrompt("that client is gone")

	for _, request := range s.model.Requests() {
		if request.Script == "Face" && (strings.Contains(request.Body, `"name":"shell"`) || !strings.Contains(request.Body, `"name":"ask_user"`)) {
			t.Fatalf("toolNames should leave ask_user and drop shell:\n%s", request.Body)
		}
	}
}

func TestAskStreamsAndGoesOn(t *testing.T) {
	s := newScene(t, "", nil)
	s.model.Append("Orchestrator", "say It retries three times.\nsay Yes, three.")
	w := s.editing()
	var task tasks.Task
	w.call("squadls/ask", object{"prompt": "How often?"}, &task)
	if done := w.awaitTask(tasks.Done); done.Summary != "It retries three times." || len(done.Warnings) > 0 {
		t.Errorf("got %+v", done)
	}
	var log struct{ Events []tasks.Event }
	w.call("squadls/tasks/events", object{"id": task.ID}, &log)
	streamed := ""
	for _, event := range log.Events {
		if event.Kind == "delta" {
			streamed += event.Text
		}
	}
	if streamed != "It retries three times." {
		t.Errorf("the deltas add up to %q", streamed)
	}

	w.call("squadls/ask", object{"prompt": "Are you sure?", "id": task.ID}, &task)
	w.awaitMessage("has an answer: Yes, three.")
	requests := s.model.Requests()
	wantText(t, requests[len(requests)-1].Body, "How often?", "It retries three times.", "Are you sure?")

	delegated := w.onTask("delegate", object{"instruction": "Look"})
	wantText(t, w.wantKind("squadls/ask", object{"prompt": "And?", "id": delegated.ID}, "invalid"), "not a conversation")
}

func TestExplainShowsTheAnswer(t *testing.T) {
	s := newScene(t, "", nil)
	s.model.Append("Orchestrator", "say It bounds the [retries](https://example.com).")
	w := s.editing()
	w.choose("retries = 3", "Explain")
	page, err := os.ReadFile(w.await("the answer", func(s fakeeditor.Screen) bool { return len(s.Documents) > 0 }).Documents[0])
	s.must(err)
	wantText(t, string(page), "```text\nIt bounds the [retries](https://example.com).\n```")
	s.wantPrompt("const retries = 3")
}
