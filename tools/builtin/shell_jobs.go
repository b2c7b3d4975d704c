package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"squadls/internal/lazy"
	"squadls/internal/process"
	"squadls/tools"
)

// JobTool names the tool that follows a command in the background.
const JobTool = "shell_job"

const (
	maxJobs = 4 // that run at once
	// jobTailBytes is how much is shown of the output of a job that still runs.
	jobTailBytes = 2000
)

// Jobs are the commands that one agent runs in the background. They are kept only in memory,
// so none is started again after a crash. The zero value is ready, for one call at a time.
type Jobs struct{ byName map[string]*job }

type job struct {
	command process.Command
	began   time.Time
	output  *jobOutput
	stop    context.CancelFunc

	ended   chan struct{} // closed once outcome and err are set
	outcome process.Outcome
	err     error
}

// Start has run carry out a command, whose output goes to a file in scratch. It lasts until [Jobs.Stop] at most.
func (j *Jobs) Start(ctx context.Context, scratch string, command process.Command, run func(context.Context, process.Command) (process.Outcome, error)) (string, error) {
	if j.Running() == maxJobs {
		return "", fmt.Errorf("the command was not run: %d jobs are running; wait for one or stop it, with %s", maxJobs, JobTool)
	}
	file, err := newOutputFile(scratch)
	if err != nil {
		return "", fmt.Errorf("the command was not run: %w", err)
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	started := &job{command: command, began: time.Now(), output: &jobOutput{file: file}, stop: stop, ended: make(chan struct{})}
	command.Tee = started.output
	go func() {
		defer close(started.ended)
		defer stop()
		started.outcome, started.err = run(ctx, command)
		_ = file.Close() // Each write has been checked.
	}()
	if j.byName == nil {
		j.byName = map[string]*job{}
	}
	name := j.nameFor(command)
	j.byName[name] = started
	return fmt.Sprintf("Started the job %q, which ends when you report. Wait for it or stop it with %s. Its output goes to %s.", name, JobTool, file.Name()), nil
}

// nameFor goes by the program and not by a count, which a restart would set back.
func (j *Jobs) nameFor(command process.Command) string {
	program := cmp.Or(firstWord().FindString(command.Script), "job")
	name := program
	for n := 2; j.byName[name] != nil; n++ {
		name = fmt.Sprintf("%s-%d", program, n)
	}
	return name
}

var firstWord = lazy.Regexp(`[A-Za-z]\w{0,19}`)

// Running counts the jobs that have not ended.
func (j *Jobs) Running() (count int) {
	for _, job := range j.byName {
		if !job.hasEnded() {
			count++
		}
	}
	return count
}

// Stop ends every job, and returns when their processes are gone.
func (j *Jobs) Stop() {
	for _, job := range j.byName {
		job.stop()
		<-job.ended
	}
}

type jobArgs struct {
	Job      string `json:"job"`
	Stop     bool   `json:"stop,omitempty"`
	WaitSecs int    `json:"wait_secs,omitempty"`
}

// Tool returns the tool named [JobTool].
func (j *Jobs) Tool() tools.Tool {
	return tools.Define(tools.Spec{
		Name:        JobTool,
		Description: "Wait for a background command.",
		Effect:      tools.Read,
	}, func(ctx context.Context, args jobArgs) (tools.Result, error) {
		job := j.byName[args.Job]
		if job == nil {
			return tools.Result{}, fmt.Errorf("there is no job %.40q. If you started it, a restart or your last report has ended it, "+
				"and it may have been done in part or in full. Look at the state of things before you run it again", args.Job)
		}
		if args.Stop {
			job.stop()
			<-job.ended
		}
		select {
		case <-job.ended:
		case <-time.After(time.Duration(min(cmp.Or(args.WaitSecs, defaultTimeoutSecs), maxTimeoutSecs)) * time.Second):
		case <-ctx.Done():
			return tools.Result{}, ctx.Err()
		}
		return job.result()
	})
}

func (j *job) hasEnded() bool {
	select {
	case <-j.ended:
		return true
	default:
		return false
	}
}

func (j *job) result() (tools.Result, error) {
	if !j.hasEnded() {
		tail, whole := j.output.sofar()
		return textResult(fmt.Sprintf("%s[still running after %.0f s]\n%s", withoutBinary(tail), time.Since(j.began).Seconds(), whole), nil)
	}
	_, whole := j.output.sofar()
	if errors.Is(j.err, context.Canceled) {
		return textResult(strings.TrimSpace(withoutBinary(j.outcome.Output)+"\n[stopped]\n"+whole), nil)
	}
	text := withoutBinary(j.outcome.String()) + "\n" + whole + timeoutAdvice(j.command, j.outcome)
	return tools.Result{Success: j.outcome.OK(), Text: text}, j.err
}

// A jobOutput writes a job's output to its file as it comes, and remembers the end.
type jobOutput struct {
	mu   sync.Mutex
	file *os.File
	size int
	tail []byte
	err  error
}

func (o *jobOutput) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if room := maxKeptBytes - o.size; room > 0 && o.err == nil {
		_, o.err = o.file.Write(p[:min(len(p), room)])
	}
	o.size += len(p)
	o.tail = append(o.tail, p...)
	o.tail = append(o.tail[:0], o.tail[max(0, len(o.tail)-jobTailBytes):]...)
	return len(p), nil
}

// sofar returns the last whole lines, and words on where the rest is.
func (o *jobOutput) sofar() (tail, whole string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if tail = string(o.tail); o.size > len(tail) { // Redaction would not recognise half a key.
		_, tail, _ = strings.Cut(tail, "\n")
	}
	return strings.ToValidUTF8(tail, "\ufffd"), whereKept(o.file, o.size > maxKeptBytes, o.err)
}
