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

// A task's progress token is this prefix, its id, a slash, and a word that sets each run apart.
const tokenPrefix = "squadls/task/"

// progressBars shows a bar for each active task of a project, and one more for each further agent at work on it.
type progressBars struct {
	session *Session
	tokens  map[string][]protocol.String // by task; a token is empty if the client refused the bar
}

func (p progressBars) show(task tasks.Task) {
	if !p.session.showsProgress {
		return
	}
	tokens, lines := p.tokens[task.ID], progressOf(task)
	for i, line := range lines {
		if i < len(tokens) {
			p.session.sendProgress(tokens[i], &protocol.WorkDoneProgressReport{Kind: "report", Cancellable: new(true), Message: &line})
			continue
		}
		tokens = append(tokens, p.session.createProgress(tokenPrefix+task.ID+"/"))
		p.session.sendProgress(tokens[i], &protocol.WorkDoneProgressBegin{
			Kind: "begin", Title: "Squad: " + titleOf(task), Cancellable: new(true), Message: &line,
		})
	}
	for _, token := range tokens[len(lines):] {
		p.session.sendProgress(token, &protocol.WorkDoneProgressEnd{Kind: "end", Message: new(string(task.State))})
	}
	if p.tokens[task.ID] = tokens[:len(lines)]; len(lines) == 0 {
		delete(p.tokens, task.ID)
	}
}

func (p progressBars) endAll() {
	for _, tokens := range p.tokens {
		for _, token := range tokens {
			p.session.sendProgress(token, &protocol.WorkDoneProgressEnd{Kind: "end"})
		}
	}
}

// beginProgress shows a bar for work that cancel stops. The token is the client's own, or else empty.
func (s *Session) beginProgress(token protocol.String, title, message string, cancel context.CancelFunc) (report func(message string), end func()) {
	if token == "" && s.showsProgress {
		token = s.createProgress("squadls/")
	}
	if token == "" {
		return func(string) {}, func() {}
	}
	s.mu.Lock()
	s.cancels[token] = cancel
	s.mu.Unlock()
	s.sendProgress(token, &protocol.WorkDoneProgressBegin{Kind: "begin", Title: title, Cancellable: new(true), Message: &message})

	report = func(message string) {
		s.sendProgress(token, &protocol.WorkDoneProgressReport{Kind: "report", Cancellable: new(true), Message: &message})
	}
	return report, func() {
		s.mu.Lock()
		delete(s.cancels, token)
		s.mu.Unlock()
		s.sendProgress(token, &protocol.WorkDoneProgressEnd{Kind: "end"})
	}
}

// createProgress returns the token of a new bar, which is empty if the client refuses it.
func (s *Session) createProgress(prefix string) protocol.String {
	token := protocol.String(prefix + rand.Text())
	if s.call(protocol.MethodWindowWorkDoneProgressCreate, &protocol.WorkDoneProgressCreateParams{Token: token}, nil) != nil {
		return ""
	}
	return token
}

func (s *Session) sendProgress(token protocol.String, step any) {
	if token == "" {
		return
	}
	value, err := protocol.Marshal(step)
	if err != nil {
		log.Printf("cannot report progress: %v", err)
		return
	}
	s.notify(protocol.MethodProgress, &protocol.ProgressParams{Token: token, Value: value})
}

// progressOf returns the message of each of a task's bars. The first has the cost of all.
func progressOf(task tasks.Task) (lines []string) {
	if !task.State.Active() {
		return nil
	}
	for _, line := range task.Progress {
		lines = append(lines, oneLine(line, 80))
	}
	if len(lines) == 0 {
		lines = []string{string(task.State)}
	}
	if tokens := task.Usage.InputTokens + task.Usage.OutputTokens; tokens > 0 {
		lines[0] += fmt.Sprintf(" (%d tokens, %s)", tokens, task.Usage.CostText)
	}
	return lines
}

func (s *Session) cancelProgress(params protocol.WorkDoneProgressCancelParams) error {
	token, _ := params.Token.(protocol.String)
	if cancel, ok := s.cancels[token]; ok {
		cancel()
		return nil
	}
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
