package runner

import (
	"context"
	"errors"
	"slices"

	"squadls/internal/shorten"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/change"
	"squadls/squads/internal/llm"
	"squadls/squads/internal/proposal"
	"squadls/squads/internal/taskstore"
	"squadls/squads/internal/workdir"
	"squadls/squads/tasks"
)

// runInBranch carries out an assignment beside others, in a branch that is then merged into the runner's folder.
func (r Runner) runInBranch(ctx context.Context, a Assignment) (report Report, err error) {
	c, record, err := begin(r.Task, a)
	if err != nil {
		return report, err
	}
	if c.run.Report != nil {
		return Report{Text: *c.run.Report}, nil
	}
	c.inBranch = true
	r.Task.Announce(func(record *tasks.Record) { c.show(record, "copying the project") })
	if r.Folder, err = r.Folder.Branch(r.Task, a.ID); err != nil {
		return report, err
	}
	defer r.Folder.Close()
	if err := r.Folder.Separate(ctx); err != nil {
		return report, err // The lead's run merges what was stored before.
	}
	if report, err = r.run(ctx, a, record, c, r.merge); err == nil {
		report.Text = *c.run.Report
	}
	return report, err
}

// merge ends a run in a branch, unless there is a conflict. The agent is then told of that, and goes on.
func (r Runner) merge(ctx context.Context, c *conversation, report string) (isMerged bool, err error) {
	defer r.Slot.Busy()()
	if _, err := r.Folder.Capture(c.agent); err != nil {
		return false, err
	}
	if names := r.Folder.NotRedone(); len(names) > 0 {
		report += "\n\nA part of this conflicted with another specialist's, and has not been redone. It is missing from " + shorten.List(names) + "."
	}
	ended := *c
	ended.run.Report = &report
	conflict, err := r.Folder.Merge(ctx, ended.saveRun(false), taskstore.Set(ended.hide))
	if err != nil {
		return false, err
	}
	if conflict == nil {
		c.run = ended.run
		return true, nil
	}
	now, _ := r.Folder.Settings() // A broken config comes with the default policy.
	told := describe(conflict)
	message := llm.Message{Role: llm.User, Text: now.Policy.Redact(told.Prompt())}
	err = r.Folder.Rebase(conflict, c.put(len(c.messages), message), taskstore.Set(func(record *tasks.Record) {
		record.Log(tasks.RevisionEvent, c.agent, "its part conflicts with another's at "+told.Places+", and is to be redone there")
	}))
	if err == nil {
		c.messages = append(c.messages, message)
	}
	return false, err
}

func describe(conflict *workdir.Conflict) agent.Conflict {
	var ours, theirs []change.File
	var places change.Conflicts
	for _, clash := range conflict.Clashes {
		ours, theirs = append(ours, clash.Ours), append(theirs, clash.Theirs)
		places.Add(clash.Ours.Path, clash.Lines...)
	}
	patch := func(files []change.File) string {
		text, cut := proposal.ForPrompt(files)
		if cut {
			text += "(The patch is cut here.)\n"
		}
		return text
	}
	return agent.Conflict{Places: places.String(), Yours: patch(ours), Theirs: patch(theirs)}
}

// SalvageBranches merges what has been stored by the runs under one that cannot go on, if they have not ended.
func (r Runner) SalvageBranches(ctx context.Context, under tasks.RunID) error {
	record, err := r.Task.Get()
	if err != nil {
		return err
	}
	for _, run := range slices.DeleteFunc(record.Attempt.Runs, func(run tasks.ActiveRun) bool { return !run.ID.IsUnder(under) }) {
		branch, failure := r.Folder.Branch(r.Task, run.ID)
		if failure == nil && branch.HasStoredWork() {
			failure = errors.Join(branch.Salvage(run.Agent), branch.MergeWhatFits(ctx))
		}
		err = errors.Join(err, failure)
	}
	return err
}
