package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"squadls/internal/process"
	"squadls/tools"
)

const (
	defaultTimeoutSecs = 60
	maxTimeoutSecs     = 3600
	maxShellOutput     = 8000 // characters
)

type shellArgs struct {
	Command     string `json:"command"`
	TimeoutSecs int    `json:"timeout_secs,omitempty" jsonschema:"Default 60."`
	WorkingDir  string `json:"working_dir,omitempty" jsonschema:"A subfolder to run in."`
	Background  bool   `json:"background,omitempty" jsonschema:"Return at once."`
}

func shell(ctx context.Context, args shellArgs) (tools.Result, error) {
	seconds := cmp.Or(args.TimeoutSecs, defaultTimeoutSecs)
	if args.Background {
		seconds = cmp.Or(args.TimeoutSecs, maxTimeoutSecs)
	}
	if seconds < 0 || seconds > maxTimeoutSecs {
		return tools.Result{}, fmt.Errorf("the command was not run: timeout_secs is in seconds, from 1 to %d", maxTimeoutSecs)
	}
	dir, err := locate(ctx, args.WorkingDir)
	if err != nil {
		return tools.Result{}, err
	}
	defer dir.close()
	if info, err := dir.stat(); err != nil || !info.IsDir() {
		return tools.Result{}, fmt.Errorf("the command was not run: working_dir %s is not a folder", dir)
	}
	command := process.Command{Script: args.Command, Dir: dir.path(), Timeout: time.Duration(seconds) * time.Second, MaxOutput: maxShellOutput}
	switch {
	case !args.Background:
		return runToEnd(ctx, dir.caller, command)
	case dir.caller.Background == nil:
		return tools.Result{}, errors.New("the command was not run: only an agent of a task can run one in the background")
	}
	return textResult(dir.caller.Background(ctx, command))
}

func runToEnd(ctx context.Context, caller tools.Caller, command process.Command) (tools.Result, error) {
	whole := transcript{dir: caller.Scratch}
	command.Tee = &whole
	outcome, err := caller.Command(ctx, command)
	text := withoutBinary(outcome.String())
	if outcome.Cut {
		text += "\n" + whole.keep()
	}
	if err != nil {
		return tools.Result{}, err
	}
	return tools.Result{Success: outcome.OK(), Text: text + timeoutAdvice(command, outcome)}, nil
}

func timeoutAdvice(command process.Command, outcome process.Outcome) string {
	if !outcome.TimedOut {
		return ""
	}
	return fmt.Sprintf("\nThe timeout was %.0f s. If the command needs longer, raise timeout_secs.", command.Timeout.Seconds())
}
