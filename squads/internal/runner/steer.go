package runner

import (
	"context"

	"squadls/squads/internal/agent"
	"squadls/squads/internal/llm"
	"squadls/squads/internal/taskstore"
	"squadls/squads/settings"
	"squadls/squads/tasks"
)

// current returns the brief with the plan that has been approved, and the messages that have come since it was read.
func (b Brief) current(task *taskstore.Claim, record tasks.Record) (_ Brief, err error) {
	if len(b.Request.Texts()) < record.Messages() {
		b, err = BriefField.Get(task.Life, task.Read(), record.ID)
		b.Request.Revisions = b.Request.Revisions[:min(len(b.Request.Revisions), record.Messages()-1)] // One may have come since the record was read.
	}
	if record.Plan.Approved {
		b.Request.Plan = record.Plan.Text
	}
	return b, err
}

// hear gives an agent in the middle of its run what the developer has sent since it last heard from them.
func (t *turns) hear(ctx context.Context, now settings.Snapshot) (message llm.Message, isNews bool, err error) {
	c := t.conversation
	record, err := c.task.Get()
	if err != nil || c.run.Heard >= record.Messages() {
		return message, false, err
	}
	hadText := t.tools.brief.Request.Attached().HasText()
	if t.tools.brief, err = t.tools.brief.current(c.task, record); err != nil {
		return message, false, err
	}
	news := agent.Assignment{Request: t.tools.brief.Request.After(c.run.Heard)}
	news.Skills = mentionedSkills(now.Skills(), news.Request)
	images, err := attachedImages(ctx, now, t.tools.brief.Audience(now, record), t.folder.Env(), news.Request)
	if err != nil {
		return message, false, err
	}
	if !hadText && news.Request.Attached().HasText() { // It needs one more tool, and a session keeps those that it began with.
		t.tools.workspace, t.tools.listed = nil, nil
		t.model.external.close()
	}
	c.run.Heard = record.Messages()
	message, err = c.add(llm.Message{Role: llm.User, Text: now.Policy.Redact(news.Steering()), Images: images}, c.saveRun(true))
	return message, true, err
}
