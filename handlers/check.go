package handlers

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"squadls/internal/fault"
	"squadls/squads/tasks"
)

type checkParams struct {
	scope
	// WorkDoneToken names a progress bar that the client shows itself.
	WorkDoneToken string `json:"workDoneToken,omitzero"`
}

func (checkParams) impliedRoot(st state) (string, error) {
	if st.isEmpty() {
		return "", fault.Invalid.Errorf("no project is open, so nothing was checked; open a folder, or give a workspace")
	}
	return st.defaultRoot()
}

func check(ctx context.Context, c call, params checkParams) (tasks.Trial, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	report, end := c.session.beginProgress(protocol.String(params.WorkDoneToken), "Squad check", "copying the project", cancel)
	defer end()
	trial, err := c.workspace.Tasks().Check(ctx, c.editor(), func(kind tasks.EventKind, command string) {
		report(string(kind) + ": " + oneLine(command, 80))
	}, c.session.askNow)
	if ctx.Err() != nil {
		return tasks.Trial{}, protocol.ErrRequestCancelled
	}
	return trial, err
}

// askNow shows a question with a button for each choice. A client that cannot do so gives no answer.
func (s *Session) askNow(ctx context.Context, question tasks.Question) string {
	params := protocol.ShowMessageRequestParams{Type: protocol.MessageTypeWarning, Message: inert(question.Text)}
	titles := map[string]string{"Allow once": tasks.Allow, "Always allow " + question.Always: tasks.AllowAlways, "Deny": tasks.Deny}
	for _, title := range slices.Sorted(maps.Keys(titles)) {
		params.Actions = append(params.Actions, protocol.MessageActionItem{Title: title})
	}
	var chosen protocol.MessageActionItem
	if err := protocol.Call(ctx, s.client, protocol.MethodWindowShowMessageRequest, &params, &chosen); err != nil {
		return ""
	}
	return titles[chosen.Title]
}

// checkAndShow is check for an editor with no plugin.
func (v view) checkAndShow(ctx context.Context, where scope) error {
	params := checkParams{scope: where}
	root, err := rootFor(v.state, params)
	if err != nil {
		return err
	}
	trial, err := check(ctx, call{v, v.session.open(root)}, params)
	switch {
	case errors.Is(err, protocol.ErrRequestCancelled):
		return nil
	case err != nil:
		return err
	case trial.Passed() && trial.SetupFailure == "":
		v.session.interrupt(protocol.MessageTypeInfo, trial.Verdict)
		return nil
	}
	err = v.session.showTrial(trial)
	v.session.interrupt(protocol.MessageTypeWarning, trial.Verdict)
	return err
}

// showTrial opens a file that lasts as long as the session. Each trial has its own, since an editor may not reload one.
func (s *Session) showTrial(trial tasks.Trial) error {
	f, err := os.CreateTemp("", "squadls-check-*.txt")
	if err != nil {
		return err
	}
	s.work.Go(func() {
		<-s.ctx.Done()
		_ = os.Remove(f.Name()) // The system clears what is left.
	})
	_, err = f.WriteString(trialText(trial))
	if err = errors.Join(err, f.Close()); err == nil {
		s.showFile(f.Name(), "The check's output", false)
	}
	return err
}

func trialText(trial tasks.Trial) string {
	lines := []string{trial.Verdict}
	for _, reason := range trial.Detected {
		lines = append(lines, "Detected "+reason)
	}
	if trial.SetupFailure != "" {
		lines = append(lines, "", "$ "+trial.Setup, trial.SetupFailure)
	}
	if trial.Check != nil {
		lines = append(lines, "", "$ "+trial.Check.Command, trial.Check.Output)
	}
	return printable(strings.Join(lines, "\n")) + "\n"
}
