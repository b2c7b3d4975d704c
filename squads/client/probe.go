package client

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"squadls/internal/fault"
	"squadls/internal/shorten"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/cleanup"
	"squadls/squads/internal/external"
	"squadls/squads/internal/llm"
	"squadls/squads/settings"
	"squadls/tools"
	"squadls/tools/confine"
	"squadls/tools/policy"
)

// probePatience lets a local server load its model.
const probePatience = 2 * time.Minute

// TryModel probes the model in force, and returns its name.
func (c *Client) TryModel(ctx context.Context) (ref string, err error) {
	now, err := c.source.Current(c.source.Workspace)
	if err != nil {
		return "", err
	}
	if ref = now.Models.Model; ref == "" {
		return "", fault.NoModel.Errorf("no model is set")
	}
	if err := Probe(ctx, now.Models, now.Policy, ref, settings.Env(ctx)); err != nil {
		return ref, fault.NoModel.Errorf("%w", err)
	}
	return ref, nil
}

// Probe asks the model ref for one tiny tool call, with its key from env. It does
// not retry: the first failure is the diagnosis.
func Probe(ctx context.Context, m settings.Models, rules policy.Policy, ref string, env []string) error {
	model, err := m.Resolve(ref)
	if err != nil {
		return err
	}
	key, err := model.Key(env)
	if err != nil {
		return err
	}
	ctx, stop := context.WithTimeoutCause(ctx, probePatience, fmt.Errorf("%s did not answer within %s", ref, probePatience))
	defer stop()
	if model.IsExternal() {
		return withSession(ctx, model, m, rules, env, (*external.Session).CheckLogin)
	}
	reply, err := askOnce(ctx, model, key, probeTool)
	switch {
	case err == nil && len(agent.History(nil).RecoverCalls(reply, []tools.Info{probeTool}).Calls) == 0:
		return fmt.Errorf("%s %w: asked for a call, it said %q", ref, ErrNoTools, shorten.Sentence(reply.Text))
	case err != nil && strings.Contains(strings.ToLower(err.Error()), "tool"):
		// Servers word this refusal in many ways. It is one if they answer without tools.
		if _, plainErr := askOnce(ctx, model, key); plainErr == nil {
			return fmt.Errorf("%s %w: %w", ref, ErrNoTools, err)
		}
	}
	return err
}

// ErrNoTools is in the error of a probe whose model answers, but calls no tool.
var ErrNoTools = errors.New("does not support tool calling")

var probeTool = tools.Info{
	Name: "report_status", Description: "Report a status.",
	InputSchema: []byte(`{"type":"object","properties":{"status":{"type":"string"}},"required":["status"]}`),
}

func askOnce(ctx context.Context, model llm.Model, key llm.Key, offered ...tools.Info) (llm.Message, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	reply, _, err := model.Complete(ctx, llm.Request{
		Key: key, Tools: offered,
		Messages: []llm.Message{
			{Role: llm.System, Text: "This is a test of the connection."},
			{Role: llm.User, Text: "Call the tool report_status with status ok."},
		},
		OnRetry: func(notice string) {
			reason, _, _ := strings.Cut(notice, "; retrying in ")
			fail(errors.New(reason))
		},
	})
	if err != nil && ctx.Err() != nil {
		return reply, context.Cause(ctx)
	}
	return reply, err
}

// withSession opens a session, which shows that the agent is installed and logged in, as a task would find it.
func withSession(ctx context.Context, model llm.Model, m settings.Models, rules policy.Policy, env []string, inspect func(*external.Session) error) error {
	key, err := model.Key(env)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "squadls-probe-")
	if err != nil {
		return err
	}
	defer cleanup.Remove(dir)
	box := confine.Box{Policy: rules, Env: rules.Withhold(m.WithoutKeys(env)), Dir: filepath.Join(dir, "work")}
	box.Scratch, box.Policy.Sandbox = box.Dir, box.Sandboxed() // With no prompt and no project, it needs no approval.
	if err := os.Mkdir(box.Dir, 0o700); err != nil {
		return err
	}
	session, err := external.Start(ctx, external.Config{Model: model, Key: key.Value, Box: box})
	if err != nil {
		return err
	}
	defer session.Close()
	return inspect(session)
}
