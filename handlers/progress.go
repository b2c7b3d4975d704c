package handlers

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"strings"

	"go.lsp.dev/protocol"

	"squadls/squads/tasks"
)

// A progress token is this prefix, a task's id, a slash, and a word that sets each run apart.
const tokenPrefix = "squadls/task/"

// progressBars shows one bar for each active task of a project.
type progressBars struct {
	session *Session
	tokens  map[string]protocol.String // by task; empty if the client refused the bar
}

func (p progressBars) show(task tasks.Task) {
	token, begun := p.tokens[task.ID]
	switch {
	case !p.session.showsProgress:
	case !task.State.Active():
		p.send(token, &protocol.WorkDoneProgressEnd{Kind: "end", Message: new(string(task.State))})
		delete(p.tokens, task.ID)
	case begun:
		p.send(token, &protocol.WorkDoneProgressReport{Kind: "report", Cancellable: new(true), Message: new(progressOf(task))})
	default:
		token = protocol.String(tokenPrefix + task.ID + "/" + rand.Text())
		if p.session.call(protocol.MethodWindowWorkDoneProgressCreate, &protocol.WorkDoneProgressCreateParams{Token: token}, nil) != nil {
			token = ""
		}
		p.tokens[task.ID] = token
		p.send(token, &protocol.WorkDoneProgressBegin{
			Kind: "begin", Title: "Squad: " + brief(task.Instruction), Cancellable: new(true), Message: new(progressOf(task)),
		})
	}
}

func (p progressBars) endAll() {
	for _, token := range p.tokens {
		p.send(token, &protocol.WorkDoneProgressEnd{Kind: "end"})
	}
}

func (p progressBars) send(token protocol.String, step any) {
	if token == "" {
		return
	}
	value, err := protocol.Marshal(step)
	if err != nil {
		log.Printf("cannot report progress: %v", err)
		return
	}
	p.session.notify(protocol.MethodProgress, &protocol.ProgressParams{Token: token, Value: value})
}

func progressOf(task tasks.Task) string {
	doing := string(task.State)
	if task.Activity != "" {
		doing = oneLine(task.Activity, 80)
	}
	if tokens := task.Usage.InputTokens + task.Usage.OutputTokens; tokens > 0 {
		return fmt.Sprintf("%s (%d tokens)", doing, tokens)
	}
	return doing
}

func (s *Session) cancelProgress(params protocol.WorkDoneProgressCancelParams) error {
	token, _ := params.Token.(protocol.String)
	id, _, _ := strings.Cut(strings.TrimPrefix(string(token), tokenPrefix), "/")
	if task, ok := s.tasks[id]; ok && task.State.Active() {
		client := s.openLocked(string(task.Workspace)).Tasks()
		s.inBackground(func(ctx context.Context) error {
			_, err := client.Cancel(ctx, id)
			return err
		})
	}
	return nil
}
