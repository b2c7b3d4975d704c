package custom

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"squadls/internal/process"
	"squadls/tools"
)

const (
	maxOutput = 16 << 20 // bytes; a hook may hand back a whole file that is being written
	maxQuote  = 4000     // characters of a failed command's output that an error repeats
)

// run gives a command one line of JSON, and returns its standard output.
func run(ctx context.Context, command []string, where tools.Caller, input any, timeoutSecs int) (string, error) {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false) // A hook that looks for "&&" must find it.
	if err := encoder.Encode(input); err != nil {
		return "", err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stdout := boundedOutput{overflow: stop}
	outcome, err := where.Command(ctx, process.Command{
		Args: command, Dir: where.Dir,
		Stdin: line.String(), Stdout: &stdout, MaxOutput: maxQuote, Timeout: time.Duration(timeoutSecs) * time.Second,
	})
	output := strings.ToValidUTF8(strings.TrimPrefix(stdout.text.String(), "\ufeff"), "\ufffd")
	if !json.Valid([]byte(output)) {
		output = string(process.Plain([]byte(output)))
	}
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case err != nil:
		return "", cmp.Or(process.Diagnose(command[0]), err)
	case outcome.TimedOut:
		return "", fmt.Errorf("it timed out after %d s and was stopped (timeout_secs sets the limit)", timeoutSecs)
	case !outcome.OK():
		said := strings.TrimSpace(fmt.Sprintf("%.*s\n%s", maxQuote, strings.TrimSpace(output), outcome.Output))
		return "", errors.New(strings.TrimSpace(fmt.Sprintf("exit status %d\n%s", outcome.ExitCode, said)))
	}
	return output, nil
}

// A boundedOutput stops the command that writes too much to it.
type boundedOutput struct {
	text     strings.Builder
	overflow context.CancelCauseFunc
}

func (b *boundedOutput) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > maxOutput {
		b.overflow(fmt.Errorf("it printed over %d MiB and was stopped", maxOutput>>20))
		return len(p), nil
	}
	return b.text.Write(p)
}
