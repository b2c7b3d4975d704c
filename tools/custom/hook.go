package custom

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"squadls/internal/paths"
	"squadls/tools"
)

// Hook is a [[hooks]] entry of the config. One with no Command stands for an
// entry that could not be read, and blocks the calls that it covers.
type Hook struct {
	When        string   `toml:"when"`
	Tools       []string `toml:"tools"`
	Command     []string `toml:"command"`
	TimeoutSecs int      `toml:"timeout_secs"`
}

const hookTimeoutSecs = 10

// Hooks returns hooks that run the commands in dir, with env as their whole environment.
func Hooks(entries []Hook, dir string, env []string) (hooks tools.Hooks) {
	for _, entry := range entries {
		h := hook{entry, tools.Caller{Dir: dir, Env: env}}
		if entry.When == "post" && len(entry.Command) > 0 {
			hooks.Post = append(hooks.Post, h.after)
		} else {
			hooks.Pre = append(hooks.Pre, h.before)
		}
	}
	return hooks
}

type hook struct {
	Hook
	where tools.Caller
}

// A question is what a hook reads.
type question struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	Agent     string          `json:"agent,omitzero"`
	Task      string          `json:"task,omitzero"`
	Result    *tools.Result   `json:"result,omitzero"`
}

// An answer is what a hook prints.
type answer struct {
	Action    string          `json:"action"`
	Reason    string          `json:"reason"`
	Arguments json.RawMessage `json:"arguments"`
	Text      *string         `json:"text"`
}

func (h hook) before(ctx context.Context, call tools.Call) tools.Verdict {
	name := call.Spec.Name
	if !h.covers(name) {
		return tools.Allow()
	}
	if len(h.Command) == 0 {
		return tools.Block(`%s was not run, because a hook in the config cannot be read; "squadls doctor" shows the developer what to fix`, name)
	}
	reply, err := h.ask(ctx, call, nil)
	switch {
	case err != nil:
	case reply.Action == "allow":
		return tools.Allow()
	case reply.Action == "block":
		return tools.Block("%s was blocked by a hook: %s", name, cmp.Or(reply.Reason, h.Command[0]+" gave no reason"))
	case reply.Action == "ask":
		return tools.Ask("%s", reply.Reason)
	case reply.Action == "modify" && strings.HasPrefix(string(reply.Arguments), "{"):
		return tools.Modify(reply.Arguments)
	default:
		err = errors.New(`its "action" must be "allow", "block", "ask", or "modify" with an object in "arguments"`)
	}
	return tools.Block("%s was blocked, because the hook %s failed: %w", name, h.Command[0], err)
}

func (h hook) after(ctx context.Context, call tools.Call, result tools.Result) tools.Result {
	if !h.covers(call.Spec.Name) {
		return result
	}
	reply, err := h.ask(ctx, call, &result)
	switch {
	case err != nil:
	case reply.Action == "block":
		return tools.Result{Text: fmt.Sprintf("a hook withheld the result of %s: %s", call.Spec.Name, cmp.Or(reply.Reason, h.Command[0]+" gave no reason"))}
	case !slices.Contains([]string{"", "allow", "modify"}, reply.Action):
		err = errors.New(`after a call, its "action" must be "allow", "block" or "modify"`)
	case reply.Text != nil:
		return tools.Result{Success: result.Success, Text: *reply.Text} // The data would still hold what was rewritten.
	case reply.Action == "modify":
		err = errors.New(`"modify" needs a "text"`)
	default:
		return result
	}
	result.Text += fmt.Sprintf("\n[after this call, the hook %s failed: %v]", h.Command[0], err)
	return result
}

func (h hook) covers(tool string) bool {
	return len(h.Tools) == 0 || slices.ContainsFunc(h.Tools, func(pattern string) bool {
		matched, err := path.Match(pattern, tool)
		return matched || err != nil
	})
}

func (h hook) ask(ctx context.Context, call tools.Call, result *tools.Result) (reply answer, err error) {
	h.awaitSave(ctx)
	input := question{call.Spec.Name, call.Arguments, call.Caller.Agent, call.Caller.Task, result}
	output, err := run(ctx, h.Command, h.where, input, cmp.Or(h.TimeoutSecs, hookTimeoutSecs))
	if output = strings.TrimSpace(output); err != nil || output == "" {
		return answer{Action: "allow"}, err
	}
	if json.Unmarshal([]byte(output), &reply) != nil {
		return reply, fmt.Errorf(`it must print nothing, or one JSON object such as {"action": "allow"}, but printed %.200q`, output)
	}
	return reply, nil
}

// awaitSave waits while the hook's script has just been emptied, as an editor does
// before it writes. An empty script would allow everything.
func (h hook) awaitSave(ctx context.Context) {
	const saveTime = 2 * time.Second
	beingSaved := func(word string) bool {
		info, err := os.Stat(paths.From(h.where.Dir, word))
		return err == nil && info.Mode().IsRegular() && info.Size() == 0 && time.Since(info.ModTime()).Abs() < saveTime
	}
	for ctx.Err() == nil && slices.ContainsFunc(h.Command, beingSaved) {
		time.Sleep(10 * time.Millisecond)
	}
}
