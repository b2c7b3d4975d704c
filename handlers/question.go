package handlers

import (
	"context"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"

	"squadls/squads/tasks"
)

type answerParams struct {
	taskParams
	Text string `json:"text"`
	// Question is the id of the question that the user saw, so that a late answer cannot meet the next.
	Question int `json:"question,omitzero"`
	// Plan is the task's plan as the user has edited it.
	Plan        string       `json:"plan,omitzero"`
	Attachments []attachment `json:"attachments,omitzero"`
}

func answerTask(ctx context.Context, c call, params answerParams) (tasks.Task, error) {
	attached, err := attachmentsOf(params.Attachments)
	if err != nil {
		return tasks.Task{}, err
	}
	answer := tasks.Answer{Text: params.Text, Question: params.Question, Plan: params.Plan, Attachments: attached, Editor: c.editor()}
	return c.workspace.Tasks().Answer(ctx, params.ID, answer)
}

type answerArgument struct {
	ID       string  `json:"id"`
	Question int     `json:"question"`
	Text     string  `json:"text"`
	Comment  *target `json:"comment,omitzero"` // where the text was written, if in a comment
}

func (v view) answer(ctx context.Context, argument answerArgument) error {
	client, err := v.clientFor(argument.ID)
	if err != nil {
		return err
	}
	plan, err := v.editedPlan(client, argument.ID, argument.Question)
	if err != nil {
		return err
	}
	send := func(text string, _ *tasks.Selection) error {
		_, err := client.Answer(ctx, argument.ID, tasks.Answer{Text: text, Question: argument.Question, Plan: plan})
		return err
	}
	if argument.Comment == nil {
		return send(argument.Text, nil)
	}
	return v.sendComment(ctx, argument.ID, *argument.Comment, send)
}

// choices offers the answers that a task's question lists.
func choices(task tasks.Task) []action {
	if task.Question == nil {
		return nil
	}
	var actions []action
	for _, choice := range task.Question.Choices {
		actions = append(actions, answerAction(task, choice, nil))
	}
	return actions
}

func answerAction(task tasks.Task, text string, comment *target) action {
	title := fmt.Sprintf("Answer task %s: %s", task.ID, oneLine(text, 100))
	switch question := task.Question; {
	case question.Tool != "":
		title += " (" + sentence(question.Tool) + ")"
	case question.Plan && tasks.Approves(text):
		title = fmt.Sprintf("Approve the plan of task %s: %s", task.ID, titleOf(task))
	case question.Plan:
		title = fmt.Sprintf("Send back the plan of task %s: %s", task.ID, brief(text))
	}
	return action{title, answerCommand, answerArgument{task.ID, task.Question.ID, text, comment}}
}

// posed returns a question whole, since an approval must show exactly what will run.
func posed(question *tasks.Question) string {
	how := "Answer with a code action on these lines"
	switch {
	case question.Plan:
		how = "Read, edit or approve it with a code action on these lines"
	case len(question.Choices) == 0:
		how = "Answer with a `squad: …` comment, and its code action"
	}
	text := strings.TrimSpace(question.Text)
	if question.Tool != "" {
		text = escapeHidden(text)
	}
	return inert(text) + "\n" + how + "."
}

// escapeHidden writes as JSON escapes what an editor would not show, or [inert] would alter.
func escapeHidden(arguments string) string {
	var shown strings.Builder
	for _, r := range arguments {
		if r == '\n' || unicode.IsPrint(r) {
			shown.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&shown, `\u%04x`, unit)
		}
	}
	return strings.ReplaceAll(shown.String(), "](", `]\u0028`)
}
