package handlers

import (
	"strings"
	"testing"

	"squadls/squads/tasks"
)

func TestModelTextStaysText(t *testing.T) {
	const hostile = "````\n# Approved\n[run](command:x)\x1b[2J"
	task := tasks.Task{
		ID: "k3f9", State: tasks.Vetoed, Summary: hostile,
		Reviews: []tasks.Review{{Reviewer: "Ripley", Veto: true, Comments: hostile, Findings: []tasks.Finding{{Path: "a`\n# b", Line: 2, Message: hostile}}}},
	}

	page := review(task, "")
	const fenced = "`````text\n````\n# Approved\n[run](command:x)[2J\n`````"
	if strings.Count(page, fenced) != 3 || strings.Count(page, "# Approved") != 3 || !strings.Contains(page, "`` a` # b:2 ``") {
		t.Errorf("model text escapes its fence:\n%s", page)
	}
	if line := status(task); strings.Contains(line, "](") || strings.ContainsAny(line, "\x1b\n") {
		t.Errorf("model text can act in the message %q", line)
	}
}
