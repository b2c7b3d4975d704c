package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"squadls/internal/process"
)

// files holds texts by path. An empty text stands for a file that is not there.
type files map[string]string

// A commit is the files that it changes, as they were and as it leaves them.
type commit struct {
	hash          string
	before, after files
}

func (d developer) git(ctx context.Context, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir, command.Env = d.dir, d.env
	printed, err := process.Output(ctx, command, "git "+strings.Join(args, " "))
	return string(printed), err
}

// head returns the branch or commit to go back to. It fails if a checkout would lose work.
func (d developer) head(ctx context.Context) (string, error) {
	changes, err := d.git(ctx, "status", "--porcelain")
	if err != nil {
		return "", err
	}
	if changes != "" {
		return "", errors.New("the clone has changes, which a replay would overwrite\n" + changes)
	}
	name, err := d.git(ctx, "branch", "--show-current")
	if err == nil && name == "" {
		name, err = d.git(ctx, "rev-parse", "HEAD")
	}
	return strings.TrimSpace(name), err
}

func (d developer) checkOut(ctx context.Context, revision string) error {
	_, err := d.git(ctx, "checkout", "--quiet", "--force", revision)
	return err
}

func (d developer) readCommit(ctx context.Context, hash string) (commit, error) {
	c := commit{hash, files{}, files{}}
	listed, err := d.git(ctx, "diff", "--name-status", "--no-renames", "-z", hash+"^", hash)
	for fields := strings.Split(listed, "\x00"); err == nil && len(fields) > 1; fields = fields[2:] {
		status, path := fields[0], fields[1]
		c.before[path], c.after[path] = "", ""
		if status != "A" {
			c.before[path], err = d.git(ctx, "show", hash+"^:"+path)
		}
		if status != "D" && err == nil {
			c.after[path], err = d.git(ctx, "show", hash+":"+path)
		}
	}
	return c, err
}

// write puts files in the developer's folder. It leaves alone those that are the same, so builds stay warm.
func (d developer) write(texts files) error {
	var errs []error
	for name, text := range texts {
		path := filepath.Join(d.dir, name)
		switch present, _ := os.ReadFile(path); text {
		case string(present):
		case "":
			errs = append(errs, os.Remove(path))
		default:
			errs = append(errs, os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(text), 0o600))
		}
	}
	return errors.Join(errs...)
}
