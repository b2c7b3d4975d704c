package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"squadls/internal/testing/fakeeditor"
	"squadls/squads/tasks"
)

type toolReply struct {
	Success bool
	Text    string
}

func (w *window) readByTool(name string, params object) (reply toolReply) {
	w.t.Helper()
	params["name"], params["arguments"] = "file_ops", object{"operation": "read", "path": name}
	w.call("squadls/tools/call", params, &reply)
	return reply
}

func (w *window) list(params object) []tasks.Task {
	w.t.Helper()
	var list struct{ Tasks []tasks.Task }
	if w.call("squadls/tasks/list", params, &list); list.Tasks == nil {
		w.t.Fatal("the list of tasks is null")
	}
	return list.Tasks
}

func TestLSPTools(t *testing.T) {
	w := newScene(t, "", nil).editing()
	var list struct{ Tools []object }
	w.call("squadls/tools/list", nil, &list)
	if !slices.ContainsFunc(list.Tools, func(tool object) bool { return tool["name"] == "shell" && tool["inputSchema"] != nil }) {
		t.Errorf("no shell in %v", list.Tools)
	}
	wantText(t, w.readByTool("limits.js", object{}).Text, "const retries = 3;")

	for _, name := range []string{"no_such_tool", "file_ops"} {
		var reply toolReply
		if w.call("squadls/tools/call", object{"name": name}, &reply); reply.Success || reply.Text == "" {
			t.Errorf("%s with no arguments: got %+v", name, reply)
		}
	}
}

func TestLSPTaskMethods(t *testing.T) {
	w := newScene(t, raiseRetries+"\n"+`file_ops {"operation":"write","path":"NOTES","content":"Five.\n"}`, nil).editing()
	w.edit("timeout = 10", "timeout = 77")
	typed := w.editor.Text(w.file)
	location := object{"uri": fakeeditor.URI(w.file), "range": w.find("const retries = 3;\n")}
	task := w.onTask("delegate", object{"instruction": "Raise it", "location": location, "agent": "Face"})
	if string(task.Workspace) != fakeeditor.URI(w.Project) || *task.Location != (tasks.Location{Path: "limits.js", Line: 2, EndLine: 2}) {
		t.Errorf("delegated %+v at %+v", task, task.Location)
	}
	id := object{"id": task.ID}
	w.awaitTask(tasks.Ready)

	var diff tasks.Diff
	if w.call("squadls/tasks/diff", id, &diff); len(diff.Files) != 1 || *diff.Files[0].Before != typed {
		t.Errorf("the diff does not start from the unsaved buffer: %s", diff.Patch)
	}
	var log struct{ Events []tasks.Event }
	w.call("squadls/tasks/events", object{"id": task.ID, "after": 1}, &log)
	if len(log.Events) == 0 || log.Events[0].Seq != 2 {
		t.Errorf("the events after 1 are %+v", log.Events)
	}
	w.await("a live event", func(s fakeeditor.Screen) bool {
		return slices.ContainsFunc(s.Events, func(e fakeeditor.Event) bool { return e.ID == task.ID && e.Event.Kind == "tool" })
	})

	w.onTask("revise", object{"id": task.ID, "text": "Leave a note"})
	w.awaitMessage("2 files")
	if got := w.onTask("accept", object{"id": task.ID, "paths": []string{"NOTES"}}); got.State != tasks.Ready {
		t.Errorf("a partly accepted task is %s", got.State)
	}
	w.wantDisk("NOTES", "Five.\n")
	w.wantBuffer(typed)
	w.onTask("accept", id)
	w.wantBuffer(strings.Replace(typed, "= 3", "= 5", 1))

	w.onTask("revert", id)
	w.wantBuffer(typed)
	if got := w.onTask("get", id); got.State != tasks.Ready {
		t.Errorf("a reverted task is %s", got.State)
	}
	w.onTask("discard", id)
	if list := w.list(nil); len(list) != 1 || list[0].State != tasks.Discarded {
		t.Errorf("the list is %+v", list)
	}
	w.wantKind("squadls/tasks/accept", id, "wrong_state")
	w.wantDisk("limits.js", limits)
}

func TestLSPRootOfOldClients(t *testing.T) {
	s := newScene(t, "", nil)
	other, err := s.AddProject(t.Context(), "my notes+é", map[string]string{"only": "found"})
	s.must(err)
	for _, params := range []object{{"rootUri": fakeeditor.URI(other)}, {"rootUri": nil, "rootPath": other}} {
		w := s.launch()
		w.call("initialize", params, nil)
		wantText(t, w.readByTool("only", object{}).Text, "found")
	}
}

func TestLSPSeveralFolders(t *testing.T) {
	s := newScene(t, raiseRetries, nil)
	other, err := s.AddProject(t.Context(), "other", map[string]string{"limits.js": limits, "only": "found"})
	s.must(err)
	inOther := func() object { return object{"workspace": fakeeditor.URI(other)} }
	w := s.window(s.Project, other)
	if w.readByTool("only", object{}).Success || !w.readByTool("only", inOther()).Success {
		t.Error("a tool ran in the wrong folder")
	}

	w.open(filepath.Join(other, "limits.js"))
	w.ready()
	if first, second := w.list(nil), w.list(inOther()); len(first) != 0 || len(second) != 1 {
		t.Errorf("the first folder has %d tasks and the second %d", len(first), len(second))
	}

	folder := []object{{"uri": fakeeditor.URI(other), "name": "other"}}
	w.must(w.editor.Notify("workspace/didChangeWorkspaceFolders", object{"event": object{"removed": folder}}))
	w.awaitNoMarker()
	w.await("word to forget the folder's tasks", func(s fakeeditor.Screen) bool {
		return len(s.Resets) == 1 && s.Resets[0].Workspace == fakeeditor.URI(other)
	})
	w.must(w.editor.Notify("workspace/didChangeWorkspaceFolders", object{"event": object{"added": folder}}))
	w.awaitMarker("retries = 3", "is ready")
	w.wantKind("squadls/tasks/list", object{"workspace": fakeeditor.URI(s.path("missing"))}, "not_found")
}

func TestLSPNoFolder(t *testing.T) {
	s := newScene(t, "", map[string]string{"src/limits.js": limits})
	w := s.window()
	w.wantKind("squadls/tasks/delegate", object{"instruction": "Do it"}, "invalid")
	w.open(s.path("src/limits.js"))
	w.choose("retries = 3", "Delegate to squad: document")
	if task := w.awaitTask(tasks.Done); task.Location.Path != "src/limits.js" {
		t.Errorf("the task is at %+v, not in the repository around the file", task.Location)
	}
	w.awaitMessage("no files changed")
}

func TestLSPProjectBehindSymlink(t *testing.T) {
	s := newScene(t, raiseRetries, nil)
	link := filepath.Join(s.Dir, "link")
	s.must(os.Symlink(s.Project, link))
	w := s.window(link)
	w.open(filepath.Join(link, "limits.js"))
	w.ready()
	w.choose("retries = 3", "Accept")
	w.awaitMessage("Not saved yet: limits.js")
	w.wantBuffer(strings.Replace(limits, "= 3", "= 5", 1))
	w.wantDisk("limits.js", limits)
}
