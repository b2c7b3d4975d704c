package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"strings"

	"squadls/internal/markdown"
	"squadls/internal/process"
	"squadls/internal/shorten"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/llm"
	"squadls/squads/internal/taskstore"
	"squadls/squads/internal/workdir"
	"squadls/squads/settings"
	"squadls/squads/tasks"
	"squadls/tools"
	"squadls/tools/builtin"
	"squadls/tools/policy"
)

// A caller runs an agent's tool calls.
type caller struct {
	conversation *conversation
	role         *Role
	folder       *workdir.Folder
	tools        *toolbox
	pauses       *pauser
	sight        *sight
	// unlogged is the log's entry for the present call, if that is stored with its result.
	unlogged []taskstore.Edit
}

// A callResult is yet to be stored, with its edits.
type callResult struct {
	message llm.Message
	edits   []taskstore.Edit
	// ends is a failure that ends the run, once that is done.
	ends error
}

func (c *caller) call(ctx context.Context, now settings.Snapshot, call llm.ToolCall) (llm.Message, error) {
	result, err := c.try(ctx, now, call)
	if err == nil {
		_, err = c.conversation.add(result.message, append(result.edits, c.conversation.failWith(result.ends))...)
	}
	return result.message, cmp.Or(result.ends, err)
}

func (c *caller) try(ctx context.Context, now settings.Snapshot, call llm.ToolCall) (callResult, error) {
	c.unlogged = nil
	result, hadEffect, err := c.run(ctx, now, call)
	if err != nil {
		return callResult{}, err
	}
	result, images := c.sight.admit(ctx, now, result)
	text := result.Text
	if result.Success || hadEffect {
		text += c.conventions(now, call)
	}
	edits := append([]taskstore.Edit{putImages(images)}, c.unlogged...)
	if hadEffect || call.Name == builtin.JobTool {
		checkpoint, err := c.checkpoint()
		if err != nil {
			return callResult{}, err
		}
		edits = append(edits, checkpoint)
	}
	routed, pauses := c.tools.own.routeFailure, c.conversation.pauseKey()
	edits = append(edits, taskstore.Set(func(r *tasks.Record) {
		r.ForgetPauses(pauses)
		if !result.Success && routed == nil && ctx.Err() == nil && call.Name != planTool {
			r.Log(tasks.ToolErrorEvent, c.conversation.agent, call.Name+": "+shorten.Sentence(result.Text))
		}
	}))
	return callResult{llm.Message{Role: llm.Tool, CallID: call.ID, Failed: !result.Success, Text: text, Images: images}, edits, routed}, nil
}

func (c *caller) run(ctx context.Context, now settings.Snapshot, call llm.ToolCall) (result tools.Result, hadEffect bool, err error) {
	registry, err := c.tools.registry(ctx, now)
	if err == nil && call.Permit {
		registry, err = permitting(registry, call, c.role, c.tools.brief.ToolNames != nil)
	}
	if err != nil {
		return result, false, err
	}
	if _, has := registry.Lookup(call.Name); has && call.Name == tools.Shell {
		if err := c.folder.Separate(ctx); err != nil {
			return tools.Result{Text: "The command was not run, since your copy could not be made: " + err.Error()}, false, ctx.Err()
		}
	}
	bounds, err := c.folder.Caller(now)
	if err != nil {
		return result, false, err
	}
	box := c.folder.Box(now, c.conversation.agent)
	box.Mentioned = c.tools.brief.usersWords()
	bounds.Reach, bounds.Background = box.Reach, c.background(box, bounds.Scratch)
	bounds.Run = func(ctx context.Context, command process.Command) (process.Outcome, error) {
		if err := c.folder.AwaitBuild(ctx); err != nil { // A tool that says it only reads can still be a command.
			return process.Outcome{}, err
		}
		return box.Run(ctx, command)
	}
	var outdated bool // The policy changed while the call waited for approval.
	bounds.Agent, bounds.Reviewing = c.conversation.agent, c.role.access == forks
	bounds.Restore = c.restoring(now.Policy, bounds.Restore)
	bounds.Approve = func(ctx context.Context, call tools.Call, reason string) error {
		err := c.pauses.approve(ctx, call, reason)
		if later, _ := c.folder.Settings(); err == nil && !reflect.DeepEqual(later.Policy.Settings, now.Policy.Settings) {
			now, outdated = later, true
			return errors.New("the policy has changed, so the call is judged again")
		}
		return err
	}
	bounds.Audit = func(judged tools.Call, ruling tools.Ruling) error {
		if err := ctx.Err(); err != nil || outdated {
			return err // An approval that was cut short is no denial.
		}
		runs := ruling == tools.Allowed || ruling == tools.Modified || ruling == tools.Approved
		hadEffect = runs && judged.Spec.Effect != tools.Read && judged.Spec.Effect != tools.Coordinate
		if hadEffect {
			if err := c.folder.AwaitBuild(ctx); err != nil {
				return err
			}
		}
		return c.audit(call.ID, judged, ruling, hadEffect)
	}
	// Tasks that the orchestrator delegates need the keys that this one has.
	result = registry.Call(settings.WithEnv(ctx, c.folder.Env()), bounds, call.Name, json.RawMessage(call.Arguments))
	if outdated {
		return c.run(ctx, now, call)
	}
	return result, hadEffect, nil
}

// audit logs a call. If it is about to have an effect, the stand-in for its
// result is stored in the same transaction. Reading a file is too quick to be worth one.
func (c *caller) audit(id string, call tools.Call, ruling tools.Ruling, hasEffect bool) error {
	conversation, position, text := c.conversation, len(c.conversation.messages), headline(call)
	var edits []taskstore.Edit
	if conversation.run.Logged < position { // A call that waits is run again by each worker.
		conversation.run.Logged = position
		edits = append(edits, conversation.saveRun(true), taskstore.Set(func(r *tasks.Record) {
			conversation.show(r, shorten.Sentence(text))
			r.LogCall(conversation.agent, text, ruling)
		}))
	}
	if call.Spec.Name == "file_ops" && !hasEffect {
		c.unlogged = append(c.unlogged, edits...)
		return nil
	}
	if hasEffect {
		edits = append(edits, conversation.put(position, llm.Message{Role: llm.Tool, CallID: id, Failed: true, Text: agent.Interrupted}))
	}
	_, err := conversation.task.Transact(edits...)
	return err
}

// restoring extends restore to the values that only the developer's words hold,
// which a worker that has started since then has not seen.
func (c *caller) restoring(rules policy.Policy, restore func(text, present string) (string, error)) func(text, present string) (string, error) {
	return func(text, present string) (string, error) {
		restored, unknown := restore(text, present)
		if unknown == nil {
			return restored, nil
		}
		record, err := c.conversation.task.Get()
		if err != nil {
			return "", err
		}
		rules.Redact(strings.Join(append(c.tools.brief.Request.Texts(), record.Waits.Answers...), "\n"))
		return restore(text, present)
	}
}

// headline names a call by its tool and the arguments that say what it is about.
func headline(call tools.Call) string {
	const maxBytes = 4000
	var arguments map[string]any
	_ = json.Unmarshal(call.Arguments, &arguments) // Broken arguments leave the name alone.
	words := []string{call.Spec.Name}
	switch call.Spec.Source {
	case "builtin", "":
		for _, name := range []string{"operation", "slug", "agent", "name", "command", "job", "pattern", "path", "url", "repo_url", "query", "key", "value"} {
			if value, ok := arguments[name].(string); ok {
				words = append(words, value)
			}
		}
	default:
		words = append(words, string(call.Arguments))
	}
	return markdown.Abridge(strings.Join(words, " "), maxBytes)
}
