package cmd

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"squadls/squads/tasks"
)

// see follows a task that has just been started to its end, and shows the result.
func (a *app) see(ctx context.Context, task tasks.Task, detach bool) (err error) {
	if detach && task.State.Active() {
		return a.print(task, func(p *printer) {
			p.line("%s", task.ID)
			fmt.Fprintf(os.Stderr, "Follow it with \"squadls task log %s --follow\".\n", task.ID)
		})
	}
	if task, err = a.follow(ctx, task, newPrinter(os.Stderr), task.Started); err != nil {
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

// follow prints a task's events from a time on, until it stops.
func (a *app) follow(ctx context.Context, task tasks.Task, out *printer, since time.Time) (tasks.Task, error) {
	if a.json {
		out = newPrinter(os.Stderr)
	}
	live := &progress{out: out, task: task, since: since, began: time.Now()}
	out.line("%s", out.paint(faint, fmt.Sprintf("Task %s, with squad %s", task.ID, task.Squad)))
	following, stop := context.WithCancel(ctx)
	var ticking sync.WaitGroup
	ticking.Go(func() { live.tick(following) })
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

// progress prints events as they come and, on a terminal, a status line below them.
type progress struct {
	out          *printer
	since, began time.Time

	mu   sync.Mutex
	task tasks.Task
}

func (p *progress) update(update tasks.Update) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.task = update.Task
	p.erase()
	for _, event := range update.Events {
		if !event.Time.Before(p.since) {
			event.Text = firstLine(event.Text)
			p.out.line("%s", p.out.fit(p.out.event(event)))
		}
	}
	p.draw()
}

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
	p.erase()
	_ = p.out.Flush() // Progress that cannot be shown is no failure of the task.
}

func (p *progress) erase() {
	if p.out.terminal {
		fmt.Fprint(p.out, "\r\x1b[K")
	}
}

func (p *progress) draw() {
	if p.out.terminal {
		spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
		frame := spinner[int(time.Since(p.began)/(100*time.Millisecond))%len(spinner)]
		tokens := humanize.Comma(int64(p.task.Usage.InputTokens + p.task.Usage.OutputTokens))
		status := fmt.Sprintf("%s · %s tokens · %s ", clock(time.Since(p.task.Started)), tokens, p.task.State)
		fmt.Fprint(p.out, p.out.fit(p.out.paint(cyan, string(frame))+" "+p.out.paint(faint, status)+p.out.paint(plain, firstLine(p.task.Activity))))
	}
	_ = p.out.Flush()
}

// clock writes a duration as m:ss.
func clock(d time.Duration) string {
	return fmt.Sprintf("%d:%02d", int(d.Minutes()), int(d.Seconds())%60)
}
