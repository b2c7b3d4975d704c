package handlers

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"go.lsp.dev/uri"

	"squadls/internal/fault"
	"squadls/internal/lazy"
	"squadls/squads/client"
	"squadls/squads/tasks"
)

const (
	planAdvice = "Edit the plan if you like, and approve it with a code action anywhere in this document.\n" +
		"For another plan, write under the last heading, and send it back with a code action."
	wishesHeading = "## What to change"
)

// planParts matches only if nothing was typed outside the two parts, where it would be overlooked.
var planParts = lazy.Regexp(`(?s)^[^\n]*\s+` + regexp.QuoteMeta(planAdvice) + "\\s+```+text\n(.*)\n```+\\s+" + wishesHeading + `(.*)`)

func awaitsPlanApproval(task tasks.Task) bool { return task.Question != nil && task.Question.Plan }

// planPath differs for each plan of a task, so that a new one overwrites no edits.
func planPath(client *client.Client, id string, question int) string {
	return filepath.Join(client.Folder(id), fmt.Sprintf("plan-%d.md", question))
}

func (v view) openPlan(client *client.Client, task tasks.Task) error {
	path := planPath(client, task.ID, task.Question.ID)
	if _, err := os.Stat(path); err != nil {
		if err := writeDocument(path, planDocument(task)); err != nil {
			return err
		}
	}
	v.session.showFile(path, "The plan of task "+task.ID, true)
	return nil
}

func planDocument(task tasks.Task) string {
	page := paragraphs{"# Plan" + ofTask + task.ID, planAdvice}
	page.block("text", task.Plan)
	page.add(wishesHeading + "\n")
	return page.String()
}

// readPlan returns the plan in a document, and what the user wants changed. The plan is empty if it cannot be found.
func readPlan(document string) (plan, wishes string) {
	parts := planParts().FindStringSubmatch(strings.ReplaceAll(document, "\r\n", "\n"))
	if parts == nil {
		return "", ""
	}
	return strings.TrimSpace(parts[1]), strings.TrimSpace(parts[2])
}

// planActions does not offer to approve a plan in which the user has asked for changes.
func planActions(task tasks.Task, question int, document string) []action {
	switch {
	case !awaitsPlanApproval(task):
		return []action{taskAction("Review", task, reviewCommand)}
	case task.Question.ID != question:
		return []action{taskAction("Read the new plan of", task, reviewCommand)}
	}
	_, wishes := readPlan(document)
	return []action{answerAction(task, cmp.Or(wishes, tasks.Approve), nil), taskAction("Cancel", task, cancelCommand)}
}

// editedPlan returns a question's plan as it stands in its buffer or its file. It is empty if there is neither.
func (v view) editedPlan(client *client.Client, id string, question int) (string, error) {
	path := planPath(client, id, question)
	f, err := v.read(uri.File(path))
	if err != nil {
		if fault.KindOf(err) == fault.NotFound {
			err = nil
		}
		return "", err
	}
	plan, _ := readPlan(f.text.String())
	if plan == "" {
		return "", fault.Invalid.Errorf("cannot find the plan in %s, so nothing was sent; write only inside its code block and under %q", filepath.Base(path), wishesHeading)
	}
	return plan, nil
}
