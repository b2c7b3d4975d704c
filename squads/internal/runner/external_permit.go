package runner

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"squadls/squads/internal/external"
	"squadls/squads/internal/llm"
	"squadls/tools"
	"squadls/tools/builtin"
)

// permitting returns a registry, with the hooks of the agent's own, whose one tool
// runs nothing and only says whether an external agent may do as it asks.
func permitting(own *tools.Registry, call llm.ToolCall, role *Role, narrowed bool) (*tools.Registry, error) {
	var asked struct{ Operation, Path string }
	_ = json.Unmarshal([]byte(call.Arguments), &asked) // We wrote them.
	spec := tools.Spec{Name: call.Name, Effect: tools.Execute}
	if call.Name == "file_ops" {
		if spec.Effect = tools.Write; asked.Operation == "read" {
			spec.Effect = tools.Read
		}
	}
	_, has := own.Lookup(call.Name)
	tool, err := tools.DefineRaw(spec, json.RawMessage(`{"type":"object"}`), func(context.Context, json.RawMessage) (tools.Result, error) {
		return tools.Result{Success: true, Text: "Allowed."}, nil
	})
	if err != nil {
		return nil, err
	}
	bounds := func(_ context.Context, judged tools.Call) tools.Verdict {
		var err error
		switch {
		case role.plans && spec.Effect != tools.Read:
			err = errors.New("you can only read until your plan is approved; call " + planTool)
		case role.access == reads && spec.Effect != tools.Read:
			err = errors.New("a lead can only read; route the work to a specialist")
		case !has && (call.Name != external.OtherTool || narrowed):
			err = fmt.Errorf("this task does not allow %s; go on without it", call.Name)
		case !bytes.Equal(judged.Arguments, []byte(call.Arguments)):
			err = fmt.Errorf("a hook does not allow that as it is, but would allow this: %s", judged.Arguments)
		case call.Name == "file_ops":
			err = builtin.Permit(judged.Caller, asked.Path, spec.Effect)
		}
		if err != nil {
			return tools.Block("%w", err)
		}
		return tools.Allow()
	}
	return own.Only(func(tools.Spec) bool { return false }).Hooked(tools.Hooks{Pre: []tools.PreHook{bounds}}).With(tool)
}
