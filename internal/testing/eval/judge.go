package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"squadls/internal/process"
	"squadls/internal/sandbox"
	"squadls/internal/testing/testbed"
)

const judgePatience = 2 * time.Minute

// judge runs the hidden tests on a fresh copy of the project, with a patch applied.
// That runs a model's code, so it gets no keys, and a sandbox where there is one.
func (e evaluation) judge(ctx context.Context, p problem, patch string) (passed bool, output string, err error) {
	bed, err := testbed.New(ctx, e.binary, p.project)
	if err != nil {
		return false, "", err
	}
	defer func() { err = errors.Join(err, bed.Close()) }()
	command := process.Command{Dir: bed.Project, Env: bed.Env, Timeout: judgePatience}
	if sandbox.Holds() == nil {
		command.Sandbox = &sandbox.Policy{Read: []string{"/"}, Write: []string{bed.Dir}}
		for _, entry := range bed.Env {
			if cache, ok := strings.CutPrefix(entry, "GOCACHE="); ok {
				command.Sandbox.Write = append(command.Sandbox.Write, cache)
			}
		}
	}
	if patch = binaryFile.ReplaceAllString(patch, ""); patch != "" {
		command.Script, command.Stdin = "git apply", patch
		if outcome, err := process.Run(ctx, command); err != nil || !outcome.OK() {
			return false, "", errors.Join(err, fmt.Errorf("the change cannot be judged, as it does not apply: %s", outcome))
		}
	}
	project, err := os.OpenRoot(bed.Project) // The patch may have added symlinks.
	if err != nil {
		return false, "", err
	}
	defer project.Close()
	for name, text := range p.hidden {
		if err := errors.Join(project.RemoveAll(filepath.FromSlash(name)), project.WriteFile(filepath.FromSlash(name), []byte(text), 0o600)); err != nil {
			return false, "", err
		}
	}
	command.Script, command.Stdin = p.test.command, ""
	outcome, err := process.Run(ctx, command)
	return err == nil && outcome.OK() && strings.Contains(outcome.Output, p.test.success), outcome.String(), err
}

// binaryFile is a patch's part for one. It holds no content, so git would refuse the whole patch.
var binaryFile = regexp.MustCompile(`(?m)^diff --git .*\n(.* mode \d+\n)*Binary files .* differ\n`)
