package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"squadls/internal/testing/fakeeditor"
	"squadls/internal/testing/testbed"
	"squadls/squads/tasks"
)

// planted holds a secret for each way that text has to a model. They are joined
// here so that scanners find none in this file.
var planted = map[string]string{
	"instruction": "ada.lovelace@" + "engines.dev",
	"selection":   "ghp_" + "R8mK2vQ9xL4nB7cT1yH6wJ3pZ5sD0fG8aE2u",
	"conventions": "AKIA" + "Q7RT4WXN2KLM9PZB",
	"file":        "4539 1488 " + "0343 6467",
	"command":     "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj",
	"check":       "xoxb-" + "2918374650-1827364509182-Kq8ZrT3mVb7NcX2wLp9HdF4s",
	"answer":      "grace.hopper@" + "compilers.dev",
	"provider":    "plain-words-" + "that-are-a-key",
}

func TestNoPlantedSecretReachesAModelOrTheLog(t *testing.T) {
	settings := fmt.Sprintf("const token = %q;\nconst retries = 3;\nconst card = %q;\n", planted["selection"], planted["file"])
	s := newScene(t, `file_ops {"operation":"read","path":"settings.js"}
shell {"command":"cat server.txt rc"}
ask_user {"question":"Who else?"}
!hold seen`, map[string]string{
		"settings.js": settings,
		"AGENTS.md":   "Deploy with " + planted["conventions"] + ".\n",
		"server.txt":  "-----BEGIN PRIVATE" + " KEY-----\n" + planted["command"] + "\n-----END PRIVATE" + " KEY-----\n",
		"rc":          "use " + planted["provider"] + "\n",
		"hook":        planted["check"] + "\n",
	})
	s.Env = append(s.Env, "KEY="+planted["provider"])
	s.must(s.Configure(testbed.ScriptedConfig(s.model.URL()) + "api_key_env = \"KEY\"\n[tasks]\ncheck = \"cat hook\"\n"))
	w := s.window(s.Project)
	w.open(s.path("settings.js"))
	task := w.onTask("delegate", object{
		"instruction": "Add the owner " + planted["instruction"],
		"location":    object{"uri": fakeeditor.URI(w.file), "range": w.find("const token = \"" + planted["selection"])},
	})
	w.awaitTask(tasks.Waiting)
	w.onTask("answer", object{"id": task.ID, "text": planted["answer"]})
	w.awaitHeld("seen")

	// The agent writes with the placeholders that it was shown, after a restart.
	requests := s.model.Requests()
	shown := func(before string) string {
		return regexp.MustCompile(before + `(\[REDACTED[^\]]+\])`).FindStringSubmatch(requests[len(requests)-1].Body)[1]
	}
	token, card, owner, other := shown(`token = \\"`), shown(`card = \\"`), shown("the owner "), shown("answered: ")
	s.model.Append("Face", fmt.Sprintf(`file_edit {"path":"settings.js","old":"%[1]s\";\nconst retries = 3","new":"%[1]s\";\nconst retries = 4"}
file_ops {"operation":"write","path":"settings.js","content":"const card = \"%[2]s\";\nconst token = \"%[1]s\";\nconst owners = [\"%[3]s\", \"%[4]s\"];\n"}
shell {"command":"echo '%[1]s' > leaked"}`, token, card, owner, other))
	s.must(s.Command(w.ctx, "worker", "--stop").Run())
	w.awaitTask(tasks.Ready)

	if accepted := w.onTask("accept", object{"id": task.ID}); len(accepted.Files) != 1 {
		t.Errorf("the change has %v, want settings.js alone", accepted.Files)
	}
	w.wantBuffer(fmt.Sprintf("const card = %q;\nconst token = %q;\nconst owners = [%q, %q];\n", planted["file"], planted["selection"], planted["instruction"], planted["answer"]))

	log, err := s.Command(w.ctx, "task", "log", task.ID).Output()
	s.must(err)
	wantText(t, string(log), "[allowed] Face: file_edit", "[blocked] Face: shell echo")
	if strings.Contains(string(log), "file_edit: ") {
		t.Errorf("the edit failed:\n%s", log)
	}
	for way, secret := range planted {
		for _, request := range s.model.Requests() {
			if strings.Contains(request.Body, secret) {
				t.Errorf("the secret in the %s reached %s", way, request.Script)
			}
		}
		if strings.Contains(string(log), secret) {
			t.Errorf("the secret in the %s is in the log", way)
		}
	}
}
