package tasks

import (
	"context"
	"encoding/hex"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"squadls/internal/assist"
	"squadls/internal/fault"
	"squadls/internal/paths"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/change"
	"squadls/squads/internal/checkout"
)

// An input is what a run starts from, beyond the files on disk.
type input struct {
	// Buffers holds unsaved files by their path in the workspace. A path that is
	// not UTF-8, which JSON would spoil, is a NUL and then its bytes in hex.
	Buffers map[string][]byte `json:"buffers"`
	// Comments holds the removal of each comment that a request was written in.
	Comments []change.File `json:"comments"`
}

func (in *input) put(path string, v change.Version) {
	if !utf8.ValidString(path) {
		path = "\x00" + hex.EncodeToString([]byte(path))
	}
	in.Buffers[path] = v.Data
}

func (in *input) files() map[string][]byte {
	files := map[string][]byte{}
	for path, data := range in.Buffers {
		if digits, escaped := strings.CutPrefix(path, "\x00"); escaped {
			raw, _ := hex.DecodeString(digits) // We wrote them.
			path = string(raw)
		}
		files[path] = data
	}
	return files
}

// gather puts what the user has not saved, and their selection, into in. It names
// the files whose unsaved edits it cannot have.
func (c *Client) gather(ctx context.Context, in *input, r record, setup Setup, request Request) (excerpt *agent.Excerpt, unread []string, err error) {
	in.Buffers = map[string][]byte{}
	folder, buffers := change.Folder(r.Root), c.buffers(ctx, r.Root, request.Editor, false)
	for _, path := range slices.Sorted(maps.Keys(buffers)) {
		name, inside := within(r.Root, path)
		if !inside || !buffers[path].Edited || r.Conversation || setup.Policy.Protects(name) {
			continue
		}
		saved, err := folder.Read(name)
		if err != nil {
			continue // The copy lacks it too.
		}
		present, undecoded := buffers[path].Present(saved)
		if undecoded == nil && present.Equal(saved) {
			continue
		}
		switch ignored, err := checkout.Ignores(ctx, r.Root, path); {
		case err != nil:
			return nil, nil, err
		case ignored:
		case undecoded != nil:
			unread = append(unread, change.Name(name))
		default:
			in.put(name, present)
		}
	}
	if s := request.Selection; s != nil {
		excerpt, err = in.addSelection(r.Root, setup, s, buffers[s.Path])
	}
	return excerpt, unread, err
}

func (r *record) warnOfUnread(names []string) {
	r.warnIf(len(names) > 0, "unread", "the squad has these files as they are saved, since your unsaved edits could not be read: %s", few(names))
}

// addSelection pins the selected file as it is now, so that the line numbers hold
// whatever the user saves next.
func (in *input) addSelection(workspace string, setup Setup, s *Selection, buffer Buffer) (*agent.Excerpt, error) {
	name, inside := within(workspace, s.Path)
	if !inside {
		return nil, fault.Invalid.Errorf("%s is not in the workspace %s; open its project and delegate from there", s.Path, workspace)
	}
	if setup.Policy.Protects(name) {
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
	present, _ := buffer.Present(saved) // Edits that cannot be read have been warned of.
	if present.Mode == change.Absent {
		return nil, fault.NotFound.Errorf("%s has been moved or deleted; save it, or select in the file where it is now", name)
	}
	in.put(name, present)
	if s.hasComment() {
		before, _ := Buffer{Text: s.Text, Edited: true}.Present(saved)
		after, _ := Buffer{Text: s.Text[:s.Comment.Start] + s.Text[s.Comment.End:], Edited: true}.Present(saved)
		in.Comments = append(in.Comments, change.File{Path: name, Before: before, After: after})
	}
	return s.excerpt(change.Name(name)), nil
}

// withoutComments returns a version of a file less the comments that requests
// were written in. One that the user has edited since is theirs, and stays.
func (in *input) withoutComments(path string, version change.Version) change.Version {
	for _, removal := range in.Comments {
		if removal.Path != path {
			continue
		}
		if merged, conflicts := change.Merge(removal, version); len(conflicts) == 0 {
			version = merged
		}
	}
	return version
}

// merge is [change.Merge] for a user who may have deleted or reworded a comment that the change drops.
func (in *input) merge(f change.File, present change.Version) (change.Version, []change.LineRange) {
	merged, conflicts := change.Merge(f, present)
	if len(conflicts) == 0 || len(in.Comments) == 0 {
		return merged, conflicts
	}
	f.Before = in.withoutComments(f.Path, f.Before)
	if merged, conflicts := change.Merge(f, in.withoutComments(f.Path, present)); len(conflicts) == 0 {
		return merged, nil
	}
	return merged, conflicts
}

// within returns a path relative to the workspace, with slashes. Files of git's
// own, such as a commit message being edited, are not part of the project.
func within(workspace, path string) (name string, inside bool) {
	name, inside = paths.Within(workspace, path)
	return name, inside && change.CheckPath(name) == nil
}
