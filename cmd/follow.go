package cmd

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"squadls/squads/tasks"
	"squadls/tools"
)

// see follows a task that has just been started to its end, and shows the result.
func (a *app) see(ctx context.Context, task tasks.Task, detach bool) (err error) {
	if detach && task.State.Active() {
		return a.print(task, func(p *printer) {
			p.line("%s", task.ID)
			fmt.Fprintf(os.Stderr, "Follow it with \"squadls task log %s --follow\".\n", task.ID)
		})
	}
	if task.Conversation {
		return a.hear(ctx, task)
	}
	if task, err = a.follow(ctx, task, &progress{out: newPrinter(os.Stderr), since: task.Started}); err != nil {
		return err
	}
	diff, err := a.workspace.Tasks().Diff(ctx, task.ID)
	if err != nil {
		return err
	}
	err = a.print(task, func(p *printer) {
		if p.line(""); task.OwnChanges {
			diff.Patch = "" // They know it.
		}
		p.task(task, diff.Patch)
	})
	if err == nil && task.State != tasks.Ready && task.State != tasks.Done {
		return exitStatus(statusFailure)
	}
	return err
}

// follow prints a task's events until it stops.
func (a *app) follow(ctx context.Context, task tasks.Task, live *progress) (tasks.Task, error) {
	if a.json {
		live.out = newPrinter(os.Stderr)
	}
	live.task, live.began = task, time.Now()
	live.out.line("%s", live.out.paint(faint, fmt.Sprintf("Task %s, with %s", task.ID, task.Team())))
	following, stop := context.WithCancel(ctx)
	var ticking sync.WaitGroup
	ticking.Go(func() { live.tick(following) })
	// Nothing is read until there is a question, so that what is typed ahead stays for the shell.
	if canAnswer(live.out) {
		live.listen = sync.OnceFunc(func() { go live.takeAnswers(following, a.workspace.Tasks()) })
	}
	last, err := a.workspace.Tasks().Follow(following, task.ID, live.update)
	stop()
	ticking.Wait()
	live.finish()
	if ctx.Err() != nil {
		fmt.Fprintf(os.Stderr, "\nTask %s goes on in the background.\n  follow it:  squadls task log %[1]s --follow\n  cancel it:  squadls task cancel %[1]s\n", task.ID)
		return task, exitStatus(statusInterrupted)
	}
	return last, err
}

// progress prints events as they come and, on a terminal, status lines below them.
type progress struct {
	out          *printer
	words        *printer // if not nil, a conversation's replies go here as they are written
	since, began time.Time
	listen       func() // if not nil, it has answers taken from the terminal

	mu       sync.Mutex
	task     tasks.Task
	asked    int // the last question shown
	askedAt  time.Time
	warned   bool // that no worker serves the task's queue
	drawn    int  // status lines, below the first
	speaking bool // a reply has begun on the present line
}

func (p *progress) update(update tasks.Update) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	p.task = update.Task
	for _, event := range update.Events {
		if !event.Time.Before(p.since) {
			p.show(event)
		}
	}
	// Other warnings can wait for the end, but without a worker there is none.
	for _, warning := range p.task.Warnings {
		if warning.Kind == tasks.QueueWarning && !p.warned {
			p.warned = true
			p.out.block("  ", yellow, "⚠️ "+warning.Message)
		}
	}
	if question := p.task.Question; question != nil && question.ID != p.asked {
		p.asked, p.askedAt = question.ID, time.Now()
		p.out.question(question)
		if p.listen == nil {
			p.out.line("\nAnswer with: squadls task answer %s TEXT", p.task.ID)
		} else {
			prompt := "Type your answer:"
			if numbered(question.Choices) {
				prompt = "Type your answer, or its number:"
			}
			p.out.line("\n%s", p.out.paint(bold, prompt))
			p.listen()
		}
	}
	p.draw()
}

func (p *progress) show(event tasks.Event) {
	if p.words != nil {
		_ = p.out.Flush()
		defer p.words.Flush()
		if event.Kind == tasks.DeltaEvent {
			fmt.Fprint(p.words, printable(event.Text))
		} else if p.speaking {
			p.words.line("")
		}
		if p.speaking = event.Kind == tasks.DeltaEvent; event.Kind == tasks.MessageEvent || event.Kind == tasks.StateEvent {
			return
		}
	}
	if event.Kind != tasks.DeltaEvent && event.Kind != tasks.QuestionEvent {
		if event.Text = firstLine(event.Text); event.Verdict == string(tools.Allowed) {
			event.Verdict = ""
		}
		p.out.line("%s", p.out.fit(p.out.event(event)))
	}
}

// hasStatus reports whether the cursor's line is the status line, and nobody's words.
func (p *progress) hasStatus() bool { return p.out.terminal && !p.speaking && p.task.Question == nil }

// tick keeps the clock running, so that a slow model does not look like a hang.
func (p *progress) tick(ctx context.Context) {
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	for p.out.terminal {
		select {
		case <-ticker.C:
			p.mu.Lock()
			p.erase()
			p.draw()
			p.mu.Unlock()
		case <-ctx.Done():
			return
		}
	}
}

func (p *progress) finish() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	_ = p.out.Flush() // Progress that cannot be shown is no failure of the task.
}

func (p *progress) erase() {
	if p.hasStatus() {
		fmt.Fprint(p.out, "\r\x1b[K"+strings.Repeat("\x1b[A\x1b[K", p.drawn))
		p.drawn = 0
	}
}

func (p *progress) draw() {
	if p.hasStatus() {
		spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
		frame := spinner[int(time.Since(p.began)/(100*time.Millisecond))%len(spinner)]
		tokens := humanize.Comma(int64(p.task.Usage.InputTokens + p.task.Usage.OutputTokens))
		status := fmt.Sprintf("%s · %s tokens · %s ", clock(time.Since(p.task.Started)), tokens, p.task.State)
		status, lines := p.out.paint(cyan, string(frame))+" "+p.out.paint(faint, status), p.task.Progress
		if len(lines) == 1 {
			status, lines = status+p.out.paint(plain, firstLine(lines[0])), nil
		}
		fmt.Fprint(p.out, p.out.fit(status))
		for _, line := range lines {
			fmt.Fprint(p.out, "\n"+p.out.fit("  "+p.out.paint(plain, firstLine(line))))
		}
		p.drawn = len(lines)
	}
	_ = p.out.Flush()
}

// clock writes a duration as m:ss.
func clock(d time.Duration) string {
	return fmt.Sprintf("%d:%02d", int(d.Minutes()), int(d.Seconds())%60)
}
