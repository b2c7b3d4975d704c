package builtin

import (
	"cmp"
	"context"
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
}

func shell(ctx context.Context, args shellArgs) (tools.Result, error) {
	seconds := cmp.Or(args.TimeoutSecs, defaultTimeoutSecs)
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
	caller := dir.caller
	whole := transcript{dir: caller.Scratch}
	outcome, err := caller.Command(ctx, process.Command{
		Script:    args.Command,
		Dir:       dir.path(),
		Tee:       &whole,
		Timeout:   time.Duration(seconds) * time.Second,
		MaxOutput: maxShellOutput,
	})
	text := withoutBinary(outcome.String())
	if outcome.Cut {
		text += "\n" + whole.keep()
	}
	if err != nil {
		return tools.Result{}, err
	}
	if outcome.TimedOut {
		text += fmt.Sprintf("\nThe timeout was %d s. If the command needs longer, raise timeout_secs.", seconds)
	}
	return tools.Result{Success: outcome.OK(), Text: text}, nil
}
