package checkout

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/git"
)

// claims are the lists that travel with a checkpoint.
var claims = []list{adopted, found, edited}

// ErrBundleTooLarge is the error of a bundle that is over its limit.
var ErrBundleTooLarge = fmt.Errorf("a bundle is over %d MiB", MaxBundleBytes>>20)

// A Checkpoint lets another machine, which has the bundle and the checkpoints
// before this one, bring its checkout to the same state.
type Checkpoint struct {
	Commit string            `json:"commit"`
	Tree   Tree              `json:"tree"`
	Bundle []byte            `json:"bundle"`
	Claims map[list][]string `json:"claims,omitzero"`
}

// Checkpoint records a tree. The parent is the commit of the last checkpoint, or of the bundle.
func (c Checkout) Checkpoint(ctx context.Context, tree Tree, parent string) (point Checkpoint, err error) {
	const ref = "refs/checkpoint"
	point = Checkpoint{Tree: tree, Claims: map[list][]string{}}
	if point.Commit, err = c.commit(ctx, ref, tree, parent, "A step of the task"); err != nil {
		return point, err
	}
	for _, l := range claims {
		names, err := c.listed(l)
		if err != nil {
			return point, err
		}
		point.Claims[l] = slices.Sorted(maps.Keys(names))
	}
	point.Bundle, err = c.bundle(ctx, ref, []string{parent}, MaxBundleBytes)
	return point, err
}

// Advance takes in the next checkpoint. [Checkout.Restore] then reaches its tree.
func (c Checkout) Advance(ctx context.Context, point Checkpoint) error {
	err := unbundle(ctx, c.reader(c.baseIndex()), c.GitDir(), point.Bundle)
	for _, l := range claims {
		err = errors.Join(err, os.WriteFile(c.beside(string(l)), []byte(git.JoinRecords(point.Claims[l])), 0o600))
	}
	return err
}

// bundle packs what a ref has beyond some commits.
func (c Checkout) bundle(ctx context.Context, ref string, known []string, limit int64) ([]byte, error) {
	file := c.beside("outgoing.bundle")
	defer os.Remove(file)
	var excluded strings.Builder
	for _, commit := range known {
		excluded.WriteString("^" + commit + "\n")
	}
	if _, err := c.reader(c.baseIndex()).Run(ctx, excluded.String(), "bundle", "create", "--quiet", file, ref, "--stdin"); err != nil {
		return nil, err
	}
	if info, err := os.Stat(file); err == nil && info.Size() > limit {
		return nil, ErrBundleTooLarge
	}
	return os.ReadFile(file)
}

func unbundle(ctx context.Context, g git.Runner, gitDir string, bundle []byte) error {
	file := filepath.Join(gitDir, "incoming.bundle")
	defer os.Remove(file)
	if err := os.WriteFile(file, bundle, 0o600); err != nil {
		return err
	}
	_, err := g.Run(ctx, "", "bundle", "unbundle", file)
	return err
}
