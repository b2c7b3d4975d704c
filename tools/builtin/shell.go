package builtin

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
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
	outcome, err := process.Run(ctx, process.Command{
		Script:    args.Command,
		Dir:       filepath.Join(dir.root.Name(), dir.name),
		Env:       tools.CallerFrom(ctx).Env,
		Timeout:   time.Duration(seconds) * time.Second,
		MaxOutput: maxShellOutput,
	})
	if err != nil {
		return tools.Result{}, err
	}
	text := outcome.String()
	if outcome.TimedOut {
		text += fmt.Sprintf("\nThe timeout was %d s. If the command needs longer, raise timeout_secs.", seconds)
	}
	return tools.Result{Success: outcome.OK(), Text: text}, nil
}
