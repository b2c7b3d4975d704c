package runner

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"squadls/skills"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/llm"
	"squadls/squads/internal/taskstore"
	"squadls/squads/settings"
	"squadls/squads/tasks"
	"squadls/tools"
)

// assign adds the run's assignment to its conversation, and starts that if need be.
func (r Runner) assign(ctx context.Context, a Assignment, record tasks.Record, c *conversation, box *toolbox) error {
	if c.run.Start > 0 {
		return nil
	}
	defer r.Slot.Busy()()
	now, err := r.Folder.Settings()
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	offered, err := box.offered(ctx, now)
	if err != nil {
		return err
	}

	catalogue := now.Skills()
	additions := agent.Unanswered(c.messages)
	if len(c.messages) == 0 {
		prompt, err := r.systemPrompt(ctx, a, catalogue, offered)
		if err != nil {
			return err
		}
		prompt += conventionsAt(now, r.Folder, []llm.Message{{Text: now.Policy.Redact(prompt)}}, window(now, a.Agent.Tier, c), a.judged()...)
		additions, c.run.Heard = []llm.Message{{Role: llm.System, Text: prompt}}, 0 // If the agent was reset, it has heard nothing.
	}
	images, err := attachedImages(ctx, now, r.Brief.Audience(now, record), r.Folder.Env(), r.Brief.Request.After(c.run.Heard))
	if err != nil {
		return err
	}
	var text string
	switch room := func() int {
		return agent.ReviewRoom(window(now, a.Agent.Tier, c), slices.Concat(c.messages, additions, []llm.Message{{Images: images}}), offered.List())
	}; {
	case a.Submission != nil:
		submission := *a.Submission
		submission.Request, submission.Skills = r.Brief.Request, mentionedSkills(catalogue, r.Brief.Request)
		text = submission.Prompt(room(), now.Policy.Redact)
	case a.Entries != nil:
		text = agent.Compare(r.Brief.Request, a.Entries, room())
	default:
		text = r.words(a, record, c.run, catalogue)
	}
	if text != "" {
		preface, err := r.preface(ctx, a, now, offered, record.Workspace, c)
		if err != nil {
			return err
		}
		additions = append(additions, llm.Message{Role: llm.User, Text: text, Preface: preface, Images: images})
	}

	var edits []taskstore.Edit
	for _, message := range additions {
		message.Text, message.Preface = now.Policy.Redact(message.Text), now.Policy.Redact(message.Preface)
		edits, c.messages = append(edits, c.put(len(c.messages), message)), append(c.messages, message)
	}
	c.run.Start, c.run.Heard = len(c.messages), record.Messages()
	_, err = r.Task.Transact(append(edits, c.saveRun(true))...)
	return err
}

// words tells the agent what to do, and whatever it has not yet heard of the developer's wishes.
// There are none for an agent who has just been told that its plan is approved.
func (r Runner) words(a Assignment, record tasks.Record, run storedRun, catalogue *skills.Catalogue) string {
	if run.Heard == record.Messages() && a.Route == nil && a.Objections == nil {
		return ""
	}
	told := agent.Assignment{Request: r.Brief.Request.After(run.Heard), Route: a.Route, Objections: a.Objections, Leads: a.Role.routes, Plans: a.Role.plans}
	if told.Resumed = run.Resumed && run.Heard > 0; told.Resumed || run.Heard == 0 {
		told.Request.Plan = r.Brief.Request.Plan
		told.Lost, told.Excess, told.SetupFailure = r.Folder.Opening.Lost, record.Result.Excess, a.Tooling.SetupFailure
	}
	told.Skills = mentionedSkills(catalogue, told.Request)
	return a.Role.words(told)
}

// mentionedSkills loads the skills that a request names as $skill-name.
func mentionedSkills(catalogue *skills.Catalogue, request agent.Request) (loaded []agent.Skill) {
	for _, slug := range catalogue.Mentioned(strings.Join(request.Texts(), "\n")) {
		text, err := catalogue.Load(slug)
		if err != nil {
			text = "It cannot be loaded: " + err.Error()
		}
		loaded = append(loaded, agent.Skill{Slug: slug, Text: text})
	}
	return loaded
}

// preface shows an agent the project's files, as far as its own tools would.
func (r Runner) preface(ctx context.Context, a Assignment, now settings.Snapshot, offered *tools.Registry, workspace string, c *conversation) (string, error) {
	newcomer := c.run.Heard == 0
	if !a.Role.works && !a.Role.plans || a.Objections != nil && !newcomer {
		return "", nil
	}
	caller, err := r.Folder.Caller(now)
	if err != nil {
		return "", err
	}
	caller.Agent = a.Agent.Name
	caller.Audit = func(call tools.Call, ruling tools.Ruling) error {
		_, err := r.Task.Update(func(task *tasks.Record) { task.LogCall(a.Agent.Name, headline(call)+" (for the assignment)", ruling) })
		return err
	}
	model, _ := now.Model(a.Agent.Tier) // Asking it will say what is wrong.
	preface := agent.Preface{
		Tools: offered, Caller: caller, Workspace: workspace, Window: model.Provider.ContextWindow,
		Request: r.Brief.Request, Route: a.Route, Author: a.Role.access == writes, Newcomer: newcomer,
		Conventions: func(files ...string) string {
			return conventionsAt(now, r.Folder, c.messages, window(now, a.Agent.Tier, c), files...)
		},
	}
	return preface.Prompt(ctx), nil
}
