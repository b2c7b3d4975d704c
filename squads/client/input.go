package client

import (
	"context"
	"maps"
	"slices"

	"squadls/internal/assist"
	"squadls/internal/fault"
	"squadls/internal/paths"
	"squadls/internal/textfile"
	"squadls/squads/editors"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/change"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/proposal"
	"squadls/squads/tasks"
	"squadls/tools/policy"
)

// gather puts what the user has not saved, and their selection, into in. It names
// the files whose unsaved edits it cannot have.
func (c *Client) gather(ctx context.Context, in *proposal.Input, r tasks.Record, rules policy.Policy, request tasks.Request) (excerpt *agent.Excerpt, unread []string, err error) {
	in.Buffers, in.Accepted = map[string][]byte{}, r.FilesInProject()
	folder, buffers := change.Folder(r.Workspace), editors.Buffers(ctx, c.source.Home, r.Workspace, request.Editor, false)
	for _, path := range slices.Sorted(maps.Keys(buffers)) {
		name, inside := within(r.Workspace, path)
		if !inside || !buffers[path].Edited || r.Kind == tasks.Conversation || rules.Protects(name) {
			continue
		}
		saved, err := folder.Read(name)
		if err != nil {
			continue // The copy lacks it too.
		}
		present, undecoded := change.Present(buffers[path], saved)
		if undecoded == nil && present.Equal(saved) {
			continue
		}
		switch ignored, err := checkout.Ignores(ctx, r.Workspace, path); {
		case err != nil:
			return nil, nil, err
		case ignored && !slices.Contains(in.Accepted, name):
		case undecoded != nil:
			unread = append(unread, change.Name(name))
		default:
			in.Put(name, present)
		}
	}
	if s := request.Selection; s != nil {
		excerpt, err = addSelection(in, r.Workspace, rules, s, buffers[s.Path])
	}
	return excerpt, unread, err
}

// addSelection pins the selected file as it is now, so that the line numbers hold
// whatever the user saves next.
func addSelection(in *proposal.Input, workspace string, rules policy.Policy, s *tasks.Selection, buffer tasks.Buffer) (*agent.Excerpt, error) {
	name, inside := within(workspace, s.Path)
	if !inside {
		return nil, fault.Invalid.Errorf("%s is not in the workspace %s; open its project and delegate from there", s.Path, workspace)
	}
	if rules.Protects(name) {
		return nil, fault.Invalid.Errorf("%s is protected by policy.protected_paths, so no agent may see it; nothing was sent", name)
	}
	for _, span := range []assist.Span{s.Span, s.Comment} {
		if span.Start < 0 || span.End < span.Start || span.End > len(s.Text) {
			return nil, fault.Invalid.Errorf("the selection is not within %s; select again", name)
		}
	}
	saved, err := change.Folder(workspace).Read(name)
	if err != nil {
		return nil, err
	}
	present, _ := change.Present(buffer, saved) // Edits that cannot be read have been warned of.
	if present.Mode == change.Absent {
		return nil, fault.NotFound.Errorf("%s has been moved or deleted; save it, or select in the file where it is now", name)
	}
	in.Put(name, present)
	if s.HasComment() {
		before, _ := change.Present(tasks.Buffer{Text: s.Text, Edited: true}, saved)
		after, _ := change.Present(tasks.Buffer{Text: s.Text[:s.Comment.Start] + s.Text[s.Comment.End:], Edited: true}, saved)
		in.Comments = append(in.Comments, change.File{Path: name, Before: before, After: after})
	}
	excerpt := excerptOf(s, change.Name(name))
	if _, isText := textfile.Text([]byte(excerpt.Text)); !isText {
		return nil, fault.Invalid.Errorf("%s is a binary file, so it cannot be the selection; an image can be an attachment", name)
	}
	return excerpt, nil
}

// within returns a path relative to the workspace, with slashes. Files of git's
// own, such as a commit message being edited, are not part of the project.
func within(workspace, path string) (name string, inside bool) {
	name, inside = paths.Within(workspace, path)
	return name, inside && change.CheckPath(name) == nil
}
