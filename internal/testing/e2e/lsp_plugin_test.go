package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"squadls/internal/testing/fakeeditor"
	"squadls/internal/testing/testbed"
	"squadls/squads/tasks"
)

const twoHunks = `file_edit {"path":"limits.js","old":"retries = 3","new":"retries = 5"}
file_edit {"path":"limits.js","old":"return timeout","new":"return 2 * timeout"}`

func TestAcceptByHunk(t *testing.T) {
	w := newScene(t, twoHunks, nil).editing()
	id := w.ready().ID
	var diff tasks.Diff
	w.call("squadls/tasks/diff", object{"id": id}, &diff)
	want := []tasks.Hunk{{BeforeLine: 2, BeforeCount: 1, AfterLine: 2, AfterCount: 1}, {BeforeLine: 6, BeforeCount: 1, AfterLine: 6, AfterCount: 1}}
	if !slices.Equal(diff.Files[0].Hunks, want) {
		t.Fatalf("the hunks are %+v, want %+v", diff.Files[0].Hunks, want)
	}
	hunk := func(index int, version string) object {
		return object{"id": id, "version": version, "hunks": []object{{"path": "limits.js", "index": index}}}
	}
	w.wantKind("squadls/tasks/accept", hunk(1, "older"), "conflict")
	w.wantKind("squadls/tasks/accept", hunk(2, diff.Version), "not_found")

	if task := w.onTask("accept", hunk(1, diff.Version)); task.State != tasks.Ready || !task.Files[0].PartlyAccepted {
		t.Fatalf("after one hunk the task is %+v", task)
	}
	w.wantBuffer(strings.Replace(limits, "return timeout", "return 2 * timeout", 1))
	w.wantKind("squadls/tasks/accept", hunk(1, diff.Version), "not_found")

	// What is typed between two accepts survives the revert of both.
	w.edit("timeout = 10", "timeout = 11")
	if task := w.onTask("accept", hunk(0, diff.Version)); task.State != tasks.Accepted {
		t.Fatalf("after both hunks the task is %s", task.State)
	}
	w.wantBuffer(strings.NewReplacer("= 3", "= 5", "= 10", "= 11", "return timeout", "return 2 * timeout").Replace(limits))
	w.onTask("revert", object{"id": id})
	w.wantBuffer(strings.Replace(limits, "= 10", "= 11", 1))
}

func TestAnEditorIsToldTheNextStepInWords(t *testing.T) {
	w := newScene(t, raiseRetries, nil).editing()
	id := w.ready().ID
	w.edit("retries = 3", "retries = 4")
	err := w.editor.Call(w.ctx, "squadls/tasks/accept", object{"id": id}, nil)
	if err == nil || !strings.Contains(err.Error(), "or ask for a revision") || strings.Contains(err.Error(), "squadls task") {
		t.Errorf("a conflict gave %v", err)
	}
}

func TestAnApprovalShowsAScriptLineByLine(t *testing.T) {
	s := newScene(t, `shell {"command":"cd src\nprintf 'a\\n'"}`, nil)
	s.must(s.Configure(testbed.ScriptedConfig(s.model.URL()) + "[policy]\nask = [\"shell\"]\n"))
	w := s.editing()
	w.call("squadls/tasks/delegate", object{"instruction": "Print it"}, nil)
	if text := w.awaitTask(tasks.Waiting).Question.Text; !strings.Contains(text, `"cd src`+"\n           | "+`printf 'a\\n'"`) {
		t.Errorf("the question is %s", text)
	}
}

func TestAnotherDatabaseResetsTheTasks(t *testing.T) {
	s := newScene(t, raiseRetries, nil)
	w := s.editing()
	w.ready()
	// The tasks go whether or not the next database answers, so any server stands in for it.
	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	s.must(s.Configure(fmt.Sprintf("[database]\nurl = \"postgres://test@%s/test\"\n", other.Listener.Addr())))
	w.await("word to forget the tasks", func(s fakeeditor.Screen) bool { return len(s.Resets) > 0 })
}

func TestCommentsGoBackAsOneRevision(t *testing.T) {
	s := newScene(t, twoHunks, nil)
	w := s.editing()
	id := w.ready().ID
	s.model.Append("Hannibal", "!hold told")
	w.onTask("revise", object{"id": id, "text": "", "comments": []object{
		{"path": "limits.js", "line": 2, "message": "too many"}, {"path": "limits.js", "line": 99, "message": "add a test"},
	}})
	w.awaitHeld("told")
	s.wantPrompt("- limits.js:2 `const retries = 5;`: too many")
	s.wantPrompt("- limits.js:99: add a test")
}

func (s *scene) plugin(options object) *window {
	s.t.Helper()
	w := s.launch()
	w.editor.Options = options
	s.must(w.editor.Initialize(w.ctx, "utf-16", s.Project))
	w.open(s.path("limits.js"))
	return w
}

func TestAClientThatPresentsTasksGetsLensesAndNoMessages(t *testing.T) {
	w := newScene(t, raiseRetries, nil).plugin(object{"presentsTasks": true})
	id := w.ready().ID
	w.edit("// Limits", "\n// Limits")
	var lenses []struct {
		Range   fakeeditor.Range
		Command struct{ Title string }
	}
	w.call("textDocument/codeLens", object{"textDocument": object{"uri": fakeeditor.URI(w.file)}}, &lenses)
	if len(lenses) != 1 || lenses[0].Range.Start.Line != 2 || !strings.HasPrefix(lenses[0].Command.Title, "Task "+id+" is ready") {
		t.Errorf("the lenses are %+v", lenses)
	}
	if screen := w.await("anything", func(fakeeditor.Screen) bool { return true }); len(screen.Messages)+len(screen.Diagnostics[w.file]) > 0 {
		t.Errorf("the client was shown %v and %v", screen.Messages, screen.Diagnostics)
	}
}

func TestARestrictedClientHasWikiAndSkillsAlone(t *testing.T) {
	s := newScene(t, "", map[string]string{"limits.js": limits, "docs/retries.md": "# Retries\n"})
	s.must(s.Configure("[[hooks]]\nwhen = \"pre\"\ncommand = [\"false\"]\n"))
	w := s.plugin(object{"restricted": true})
	w.wantKind("squadls/tasks/delegate", object{"instruction": "Tidy"}, "restricted")
	w.wantKind("squadls/ask", object{"prompt": "Why?"}, "restricted")
	for tool, works := range map[string]bool{"wiki_list": true, "skill_list": true, "shell": false, "squad_status": false} {
		var result struct {
			Success bool
			Text    string
		}
		w.call("squadls/tools/call", object{"name": tool}, &result)
		if result.Success != works || !works && !strings.Contains(result.Text, "does not trust") {
			t.Errorf("%s gave %+v", tool, result)
		}
	}
}
