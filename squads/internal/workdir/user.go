package workdir

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"squadls/internal/digest"
	"squadls/internal/markdown"
	"squadls/internal/shorten"
	"squadls/squads/internal/slots"
	"squadls/squads/internal/taskstore"
	"squadls/squads/tasks"
	"squadls/tools/confine"
)

// sandboxPause starts the keys of the sandbox's questions.
const sandboxPause = "sandbox#"

// A user is the [confine.User] of an attempt, who is asked through the task.
type user struct {
	task  *taskstore.Claim
	slot  *slots.Slot
	agent string // whose command it is, if anyone's
}

// once names a request together with its command.
func once(r confine.Request) string { return r.Grant() + " for " + digest.Of(r.Command) }

// denial names what a "no" covers: a host whatever wants it, or else one command.
func denial(r confine.Request) string { return cmp.Or(r.Host, once(r)) }

func answered(w tasks.Waits, r confine.Request) (allowed, known bool) {
	allowed = slices.Contains(w.Allowed, r.Grant()) || slices.Contains(w.Allowed, once(r))
	return allowed, allowed || slices.Contains(w.Denied, denial(r))
}

func (u user) Answered(r confine.Request) (allowed, known bool) {
	record, _ := u.task.Get() // Asking reports the error.
	return answered(record.Waits, r)
}

func (u user) Ask(ctx context.Context, r confine.Request) (always bool, err error) {
	pause := u.pauseFor(r)
	if _, err := u.task.Update(func(record *tasks.Record) { record.Pause(pause) }); err != nil {
		return false, err
	}
	var reply tasks.Reply
	slotErr := u.slot.Pause(ctx, func() { reply, err = u.task.AwaitReply(ctx, pause.Key, nil) })
	if allowed, known := u.Answered(r); err != nil && known { // The same command in another run has taken the answer.
		if err = slotErr; err == nil && !allowed {
			err = confine.Refusal{Request: r}
		}
		return false, err
	}
	consent := tasks.ConsentIn(reply.Value)
	_, noteErr := u.task.Update(func(record *tasks.Record) {
		remember(&record.Waits, r, consent)
		record.ForgetPauses(pause.Key)
	})
	if err = cmp.Or(err, slotErr, noteErr); err == nil && consent == tasks.Deny {
		err = confine.Refusal{Request: r, Reason: strings.TrimLeft(reply.Value[len(tasks.Deny):], ": ")}
	}
	return err == nil && consent == tasks.AllowAlways, err
}

func (u user) pauseFor(r confine.Request) tasks.Pause {
	question := questionOf(r, u.agent)
	return tasks.Pause{Key: sandboxPause + once(r), Question: &question, Held: true, Activity: question.Agent + ": waits for approval of " + cmp.Or(r.Host, "a command")}
}

func questionOf(r confine.Request, agent string) tasks.Question {
	const maxCommandBytes = 16 << 10
	question := tasks.Question{
		Agent: cmp.Or(agent, "squadls"), Tool: "network", Always: tasks.InThisProject, Choices: []string{tasks.Allow, tasks.Deny, tasks.AllowAlways},
		Text: fmt.Sprintf("Allow this command to reach %s? It could send the project's source there.", r.Host),
	}
	command := markdown.Abridge(r.Command, maxCommandBytes)
	if r.Host == "" {
		command = r.Command
		question.Tool, question.Text = "shell", fmt.Sprintf("Allow this command? There is no sandbox (%s), so it can do all that you can.", r.NoSandbox)
	}
	// The bar keeps a line of the command from passing for our own words.
	question.Text += strings.ReplaceAll("\n"+command, "\n", "\n  | ")
	return question
}

// remember keeps an answer for the rest of the attempt.
func remember(w *tasks.Waits, r confine.Request, consent string) {
	switch consent {
	case tasks.Allow:
		w.Allowed = append(w.Allowed, once(r))
	case tasks.AllowAlways:
		w.Allowed = append(w.Allowed, r.Grant()) // Another worker of a fleet has another home.
	case tasks.Deny:
		w.Denied = append(w.Denied, denial(r))
	}
}

func (u user) Tell(command string, refusals []string) {
	u.task.Announce(func(r *tasks.Record) {
		text := strings.Join(refusals, "\n")
		if r.Log(tasks.SandboxEvent, u.agent, shorten.Sentence(command)+": "+text); u.agent == "" { // An agent reports what it could not do.
			r.Warn(tasks.SandboxWarning, "%s: %s", shorten.Sentence(command), text)
		}
	})
}

// forgetQuestions drops those whose commands ended with the last worker.
func forgetQuestions(r *tasks.Record) {
	for _, p := range slices.Clone(r.Waits.Pauses) {
		if p.Held && p.Reply == nil {
			r.ForgetPauses(p.Key)
		}
	}
}

// absent is a [confine.User] who is not asked. What they have allowed a task still counts.
type absent tasks.Waits

func (a absent) Answered(r confine.Request) (allowed, known bool) {
	allowed, _ = answered(tasks.Waits(a), r)
	return allowed, true
}

func (absent) Ask(_ context.Context, r confine.Request) (bool, error) {
	return false, confine.Refusal{Request: r}
}

// Tell leaves it to the command's output.
func (absent) Tell(string, []string) {}

// unasked is an absent user who notes whether there was anything to ask.
type unasked struct {
	absent
	hadQuestion atomic.Bool
}

func (u *unasked) Answered(r confine.Request) (allowed, known bool) {
	if allowed, known = answered(tasks.Waits(u.absent), r); !known {
		u.hadQuestion.Store(true)
	}
	return allowed, true
}

// present is a [confine.User] who waits for a trial, and is asked one thing at a time.
type present struct {
	absent
	ask    tasks.Asker
	asking sync.Mutex
	mu     sync.Mutex // guards absent
}

func (p *present) Answered(r confine.Request) (allowed, known bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return answered(tasks.Waits(p.absent), r)
}

func (p *present) Ask(ctx context.Context, r confine.Request) (always bool, err error) {
	p.asking.Lock()
	defer p.asking.Unlock()
	if _, known := p.Answered(r); !known {
		consent := cmp.Or(tasks.ConsentIn(p.ask(ctx, questionOf(r, ""))), tasks.Deny)
		always = consent == tasks.AllowAlways
		p.mu.Lock()
		remember((*tasks.Waits)(&p.absent), r, consent)
		p.mu.Unlock()
	}
	if allowed, _ := p.Answered(r); !allowed {
		return false, confine.Refusal{Request: r}
	}
	return always, nil
}
