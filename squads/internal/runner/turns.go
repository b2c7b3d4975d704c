package runner

import (
	"context"
	"errors"

	"squadls/squads/internal/llm"
	"squadls/squads/internal/slots"
	"squadls/squads/internal/taskstore"
	"squadls/squads/internal/workdir"
	"squadls/squads/settings"
	"squadls/squads/tasks"
)

// turns is the [agent.Turns] of a run. Each turn waits for the attempt's slot, and goes by the config as it is then.
type turns struct {
	conversation *conversation
	folder       *workdir.Folder
	slot         *slots.Slot
	tools        *toolbox
	model        *asker
	caller       *caller
	// beside returns turns for a call that runs at once with others.
	beside func(*conversation) *turns
}

func (r Runner) turns(a Assignment, c *conversation) *turns {
	pauses := &pauser{conversation: c, slot: r.Slot}
	box := &toolbox{role: a.Role, brief: r.Brief, own: r.ownTools(a, c, pauses)}
	sight := &sight{conversation: c, tier: a.Agent.Tier, folder: r.Folder}
	return &turns{
		conversation: c, folder: r.Folder, slot: r.Slot, tools: box, beside: func(own *conversation) *turns { return r.turns(a, own) },
		caller: &caller{conversation: c, role: a.Role, folder: r.Folder, tools: box, pauses: pauses, sight: sight},
		model: &asker{
			conversation: c, role: a.Role, tier: a.Agent.Tier, folder: r.Folder, request: r.Brief.Request, pauses: pauses, sight: sight,
			external: &externalAgent{conversation: c, role: a.Role, tier: a.Agent.Tier, folder: r.Folder, version: r.Version},
		},
	}
}

func (t *turns) take(ctx context.Context, turn func(settings.Snapshot) (llm.Message, error)) (llm.Message, error) {
	defer t.slot.Busy()()
	if err := t.slot.Take(ctx); err != nil {
		return llm.Message{}, err
	}
	now, err := t.folder.Settings()
	if err != nil {
		return llm.Message{}, err
	}
	return turn(now)
}

// Ask may give a message from the developer, or a summary of a conversation that has grown too long, in place of a reply.
func (t *turns) Ask(ctx context.Context, mustCall bool) (llm.Message, error) {
	for {
		if message, err := t.askOnce(ctx, mustCall); !errors.Is(err, errWaited) {
			return message, err
		}
	}
}

func (t *turns) askOnce(ctx context.Context, mustCall bool) (llm.Message, error) {
	return t.take(ctx, func(now settings.Snapshot) (llm.Message, error) {
		if message, isNews, err := t.hear(ctx, now); isNews || err != nil {
			return message, err
		}
		offered, err := t.tools.list(ctx, now)
		if err != nil {
			return llm.Message{}, err
		}
		return t.model.ask(ctx, now, offered, mustCall)
	})
}

func (t *turns) Call(ctx context.Context, call llm.ToolCall) (llm.Message, error) {
	return t.take(ctx, func(now settings.Snapshot) (llm.Message, error) { return t.caller.call(ctx, now, call) })
}

func (t *turns) Tell(ctx context.Context, text string) (llm.Message, error) {
	return t.take(ctx, func(settings.Snapshot) (llm.Message, error) {
		return t.conversation.add(llm.Message{Role: llm.User, Text: text}, taskstore.Set(func(r *tasks.Record) {
			r.Log(tasks.RetryEvent, t.conversation.agent, "reminded: "+text)
		}))
	})
}
