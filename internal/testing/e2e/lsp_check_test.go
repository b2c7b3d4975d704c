package e2e

import (
	"context"
	"errors"
	"os"
	"slices"
	"testing"

	"squadls/internal/testing/fakeeditor"
	"squadls/squads/tasks"
)

// newCheckScene has no model. What limits.js says can make its check fail, or never end.
func newCheckScene(t *testing.T) *scene {
	t.Helper()
	s := newScene(t, "", map[string]string{"limits.js": limits, "check.sh": `
grep -q 'wait forever' limits.js && exec tail -f limits.js
grep -q 300 limits.js || exit 0
echo 'too many: [see](command:x)'
exit 1
`})
	s.must(s.Configure("[tasks]\ncheck = \"sh check.sh\"\n"))
	return s
}

// awaitProgress returns the token of the first bar that has a step of a kind, with a message.
func (w *window) awaitProgress(kind, message string) string {
	w.t.Helper()
	matches := func(p fakeeditor.Progress) bool { return p.Value.Kind == kind && p.Value.Message == message }
	steps := w.await("the progress "+kind+" "+message, func(s fakeeditor.Screen) bool { return slices.ContainsFunc(s.Progress, matches) }).Progress
	return steps[slices.IndexFunc(steps, matches)].Token
}

func TestCheckUsesUnsavedBuffers(t *testing.T) {
	w := newCheckScene(t).editing()
	var trial tasks.Trial
	if w.call("squadls/check", object{"workDoneToken": "mine"}, &trial); !trial.Passed() {
		t.Fatalf("got %+v", trial)
	}
	if w.awaitProgress("report", "check: sh check.sh") != "mine" || w.awaitProgress("end", "") != "mine" {
		t.Errorf("the progress is %+v", w.screen().Progress)
	}
	w.edit("= 3", "= 300")
	w.call("squadls/check", nil, &trial)
	wantText(t, trial.Verdict, "fails in a private copy")
	wantText(t, trial.Check.Output, "too many")
	w.wantDisk("limits.js", limits)
}

func TestCheckCanBeCancelled(t *testing.T) {
	const requestCancelled = -32800
	for _, what := range []string{"request", "progress"} {
		t.Run(what, func(t *testing.T) {
			w := newCheckScene(t).editing()
			w.edit("Limits", "wait forever")
			ctx, cancel := context.WithCancel(w.ctx)
			defer cancel()
			ended := make(chan error, 1)
			go func() { ended <- w.editor.Call(ctx, "squadls/check", nil, nil) }()
			if token := w.awaitProgress("report", "check: sh check.sh"); what == "progress" {
				w.must(w.editor.Notify("window/workDoneProgress/cancel", object{"token": token}))
			} else {
				cancel()
			}
			err := <-ended
			if reply, ok := errors.AsType[*fakeeditor.Error](err); !ok || reply.Code != requestCancelled {
				t.Fatalf("got %#v", err)
			}
			w.awaitProgress("end", "")
		})
	}
}

func TestCheckAsACommand(t *testing.T) {
	w := newCheckScene(t).editing()
	command := object{"command": "squadls.check"}
	w.call("workspace/executeCommand", command, nil)
	w.awaitMessage("passes in a private copy")

	w.edit("= 3", "= 300")
	w.call("workspace/executeCommand", command, nil)
	w.awaitMessage("fails in a private copy")
	shown := w.screen().Documents
	if len(shown) != 1 {
		t.Fatalf("it showed %q", shown)
	}
	text, err := os.ReadFile(shown[0])
	w.must(err)
	wantText(t, string(text), "fails in a private copy", "$ sh check.sh", "too many: [see](command:x)")
	w.must(w.editor.Quit(w.ctx))
	if _, err := os.Stat(shown[0]); err == nil {
		t.Error("the output outlives the session")
	}
}

func TestCheckNeedsATrustedProject(t *testing.T) {
	s := newCheckScene(t)
	s.plugin(object{"restricted": true}).wantKind("squadls/check", nil, "restricted")
	wantText(t, s.window().failure("squadls/check", nil).Message, "no project is open")
}
