package proposal

import (
	"context"
	"slices"
	"strings"

	"squadls/internal/fault"
	"squadls/internal/shorten"
	"squadls/squads/internal/change"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/tasks"
)

// AddComment returns the edit that keeps a comment on a version of a task's diff. One on an older version is kept too, as outdated.
func AddComment(c tasks.Comment, version string) taskstore.Edit {
	return func(ctx context.Context, q store.Queries, r *tasks.Record) error {
		if r.State == tasks.Discarded || r.Kind == tasks.Conversation {
			return r.Cannot("comment on")
		}
		if c.Path == "" || c.Line < 1 {
			return fault.Invalid.Errorf("a comment needs a path, and a line from 1")
		}
		files, err := changesField.Get(ctx, q, r.ID)
		if err != nil {
			return err
		}
		if c.Outdated = version != "" && version != versionOf(files); !c.Outdated {
			if c, err = quote(ctx, q.Blobs(r.ID), files, c); err != nil {
				return err
			}
		}
		return r.Remarks.Add(c)
	}
}

// Quote turns remarks into comments, with the code on their lines where a task's diff has that.
func Quote(ctx context.Context, q store.Queries, id string, remarks []tasks.Finding) ([]tasks.Comment, error) {
	files, err := changesField.Get(ctx, q, id)
	if err != nil {
		return nil, err
	}
	quoted := make([]tasks.Comment, len(remarks))
	for i, c := range remarks {
		if quoted[i], err = quote(ctx, q.Blobs(id), files, tasks.Comment{Path: c.Path, Line: c.Line, Message: c.Message}); err != nil {
			return nil, err
		}
	}
	return quoted, nil
}

func quote(ctx context.Context, blobs change.Blobs, files []change.Stored, c tasks.Comment) (tasks.Comment, error) {
	f, _, err := loadNamed(ctx, blobs, files, c.Path)
	before, text := f.Texts()
	if c.Removed {
		text = before
	}
	if text != nil && c.Line > 0 {
		if lines := strings.Split(*text, "\n"); c.Line <= len(lines) {
			c.Code = shorten.Sentence(strings.TrimPrefix(lines[c.Line-1], "\ufeff"))
		}
	}
	return c, err
}

func loadNamed(ctx context.Context, blobs change.Blobs, files []change.Stored, name string) (f change.File, found bool, err error) {
	i := slices.IndexFunc(files, func(f change.Stored) bool { return f.Name == name })
	if i < 0 {
		return f, false, nil
	}
	f, err = files[i].Load(ctx, blobs)
	return f, true, err
}

// followComments keeps a task's comments on their code, when its diff is replaced by next.
func followComments(ctx context.Context, q store.Queries, r *tasks.Record, next []change.File) error {
	if len(r.Remarks.Unsent) == 0 {
		return nil
	}
	files, err := changesField.Get(ctx, q, r.ID)
	if err != nil {
		return err
	}
	for _, stored := range files {
		if !slices.ContainsFunc(r.Remarks.Unsent, func(c tasks.Comment) bool { return c.Path == stored.Name }) {
			continue
		}
		old, err := stored.Load(ctx, q.Blobs(r.ID))
		if err != nil {
			return err
		}
		var now change.File
		if i := slices.IndexFunc(next, func(f change.File) bool { return f.Path == old.Path }); i >= 0 {
			now = next[i]
		}
		moveRemarks(r, old, now)
	}
	return nil
}

// moveRemarks renumbers the comments and findings on a file, whose change was old and is now another.
func moveRemarks(r *tasks.Record, old, now change.File) {
	name, before, after := change.Name(old.Path), change.Follow(old.Before, now.Before), change.Follow(old.After, now.After)
	for i, c := range r.Remarks.Unsent {
		follow := after
		if c.Removed {
			follow = before
		}
		if c.Path == name {
			line, kept := follow(c.Line)
			r.Remarks.Unsent[i].Line, r.Remarks.Unsent[i].Outdated = line, c.Outdated || !kept
		}
	}
	for _, review := range r.Result.Reviews {
		for i, finding := range review.Findings {
			if finding.Path == name {
				review.Findings[i].Line, _ = after(finding.Line)
			}
		}
	}
}
