package workdir

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"squadls/internal/atomicfile"
	"squadls/internal/digest"
	"squadls/internal/paths"
	"squadls/internal/process"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/proof"
	"squadls/squads/internal/testreport"
	"squadls/tools/confine"
)

// runTests runs a check, and reads the result of each test.
func runTests(ctx context.Context, box confine.Box, script string, v proof.Version) (r proof.Run, err error) {
	dir := filepath.Join(box.Scratch, "squadls-tests") // It is on PATH, and builds remember that.
	if err := errors.Join(paths.RemoveAll(dir), os.MkdirAll(dir, 0o700)); err != nil {
		return r, err
	}
	recorder, err := testreport.NewRecorder(dir, box.Dir)
	if err == nil && v.GoesOn {
		err = recorder.GoOn()
	}
	if err != nil {
		return r, err
	}
	adapt, start := box.Adapt, time.Now()
	box.Adapt = func(env []string) []string { return recorder.Env(adapt(env)) }
	ctx, cancel := v.Bound(ctx)
	defer cancel()
	if r.Outcome, err = runCommand(ctx, box, process.Command{Script: script, Tee: recorder.Output()}); err != nil && errors.Is(context.Cause(ctx), proof.ErrOverdue) {
		r.Outcome.TimedOut, err = true, nil
	}
	r.Report, r.Took = recorder.Report(), time.Since(start)
	// This folder may be a fork, so its path would lead whoever reads the output astray.
	relative := strings.NewReplacer(box.Dir+string(filepath.Separator), "").Replace
	r.Outcome.Output = relative(r.Outcome.Output)
	for i := range r.Report.Tests {
		t := &r.Report.Tests[i]
		t.Suite, t.Name, t.Output = box.Policy.Redact(t.Suite), box.Policy.Redact(t.Name), box.Policy.Redact(relative(t.Output))
	}
	for i := range r.Report.Unbuilt {
		u := &r.Report.Unbuilt[i]
		u.Suite, u.Output = box.Policy.Redact(u.Suite), box.Policy.Redact(relative(u.Output))
	}
	return r, err
}

// runAside runs a check in a fork, on a version of a checkout.
func (o Origin) runAside(ctx context.Context, of checkout.Checkout, script string, v proof.Version) (proof.Run, error) {
	tree, err := of.BaseWith(ctx, v.Files)
	if err != nil {
		return proof.Run{}, err
	}
	k, err := o.fork(ctx, of, tree)
	if err != nil {
		return proof.Run{}, err
	}
	defer k.release(ctx)
	return k.runTests(ctx, o, script, v)
}

func (k *fork) runTests(ctx context.Context, o Origin, script string, v proof.Version) (proof.Run, error) {
	box, user := k.box, &unasked{absent: absent(o.Waits)}
	box.User = user
	r, err := runTests(ctx, box, script, v)
	r.Doubtful = user.hadQuestion.Load() || k.lacksDependencies || k.tooling.SetupFailure != ""
	return r, err
}

// A memory holds the last run of a project's base, for as long as that and its check stay the same.
type memory struct{ file, key string }

func (o Origin) memory(base checkout.Tree, script string) memory {
	return memory{filepath.Join(poolOf(o.Home, o.Workspace).dir, "base-run.json"), digest.Of([]any{base, script})}
}

type remembered struct {
	Key string    `json:"key"`
	Run proof.Run `json:"run"`
}

// memoryLife is short, since dependencies and tools change without the tree.
const memoryLife = 24 * time.Hour

func (m memory) Recall() (proof.Run, bool) {
	var last remembered
	if info, err := os.Stat(m.file); err != nil || time.Since(info.ModTime()) > memoryLife {
		return last.Run, false
	}
	data, _ := os.ReadFile(m.file) // Then it is not JSON.
	known := json.Unmarshal(data, &last) == nil && last.Key == m.key
	return last.Run, known
}

func (m memory) Remember(base proof.Run) {
	data, err := json.Marshal(remembered{m.key, base})
	if err == nil {
		err = atomicfile.Write(m.file, data, 0o600)
	}
	if err != nil {
		slog.Warn("cannot remember a run of the check", "error", err)
	}
}
