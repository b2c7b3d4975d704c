package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"squadls/squads/tasks"
	"squadls/tools"
)

// ClientTools are those that a client runs itself, for one task. Calls and their
// results travel through the task's record, so a restart of the worker does not
// part the two. The client holds an [ipc.ClientLock] for as long as it is there.
type ClientTools struct {
	Client string       `json:"client"`
	Tools  []tools.Info `json:"tools"`
}

const invocationTimeout = 10 * time.Minute

// define returns the tools as the worker calls them.
func (c ClientTools) define(pauses *pauser) (all []tools.Tool, err error) {
	for _, info := range c.Tools {
		spec := tools.Spec{Name: info.Name, Description: info.Description, Source: info.Source}
		tool, err := tools.DefineRaw(spec, info.InputSchema, func(ctx context.Context, arguments json.RawMessage) (tools.Result, error) {
			task := pauses.conversation.task
			record, err := task.Get()
			if err != nil {
				return tools.Result{}, err
			}
			pause := tasks.Pause{Invocation: &tasks.Invocation{Client: c.Client, Name: info.Name, Arguments: arguments}, Until: time.Now().Add(invocationTimeout)}
			text, err := pauses.await(ctx, "client", pause, func(pause tasks.Pause) *tasks.Reply {
				return unanswered(pause, task.Worker != "" || task.Store.Runtime(record.Workspace).ClientIsGone(c.Client))
			})
			return tools.Result{Success: true, Text: text}, err
		})
		if err != nil {
			return nil, err
		}
		all = append(all, tool)
	}
	return all, nil
}

// unanswered fails an invocation that will not be answered.
func unanswered(p tasks.Pause, clientIsGone bool) *tasks.Reply {
	if clientIsGone {
		return &tasks.Reply{Failure: p.Invocation.Name + " is run by the client that started this task, and that client is gone. Go on without this tool."}
	}
	if time.Now().After(p.Until) {
		return &tasks.Reply{Failure: fmt.Sprintf("the client that runs %s did not answer within %s", p.Invocation.Name, invocationTimeout)}
	}
	return nil
}
