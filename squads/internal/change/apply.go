package change

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"squadls/internal/fault"
)

// undoTimeout bounds the wait for an editor that must take an edit back.
const undoTimeout = 30 * time.Second

// ErrNotUndone is in the error of an [Project.Apply] that has left a part of its plan done.
var ErrNotUndone = errors.New("still has the change, which could not be undone")

// A step changes one buffer, or one file on disk.
type step struct {
	Update
	buffer bool
}

// steps puts the editor first, as the likeliest to refuse. Deletions make room for writes.
func (plan Plan) steps() []step {
	var edits, deletions, writes []step
	for _, u := range plan.Updates {
		if u.InBuffer {
			edits = append(edits, step{u, true})
		}
		switch {
		case u.Disk.Empty():
		case u.Disk.After.Mode == Absent:
			deletions = append(deletions, step{Update: u})
		default:
			writes = append(writes, step{Update: u})
		}
	}
	return slices.Concat(edits, deletions, writes)
}

// Apply carries out a plan: all of it, or none. It writes to log what
// [Project.Recover] needs if the process dies meanwhile.
func (p Project) Apply(ctx context.Context, plan Plan, log io.Writer) error {
	steps := plan.steps()
	for i, s := range steps {
		err := ctx.Err()
		if err == nil {
			err = p.run(ctx, s, false)
		}
		if err != nil {
			return errors.Join(fmt.Errorf("cannot change %s: %w", s.Change.Name, err), p.undo(ctx, steps[:i]))
		}
		if _, err := fmt.Fprintln(log, p.Folder.modified(s.Disk.Path())); err != nil {
			return errors.Join(err, p.undo(ctx, steps[:i+1]))
		}
		if !s.buffer {
			p.Folder.sync(s.Disk.Path())
		}
	}
	return nil
}

// Undo takes back a plan that has just been applied.
func (p Project) Undo(ctx context.Context, plan Plan) error { return p.undo(ctx, plan.steps()) }

func (p Project) undo(ctx context.Context, steps []step) error {
	var errs []error
	for _, s := range slices.Backward(steps) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), undoTimeout)
		if err := p.run(ctx, s, true); err != nil {
			errs = append(errs, fmt.Errorf("%s %w: %v", s.Change.Name, ErrNotUndone, err)) //nolint:errorlint // The cause of the undoing is what callers act on.
		}
		cancel()
	}
	return errors.Join(errs...)
}

func (p Project) run(ctx context.Context, s step, backwards bool) error {
	stored := s.Disk
	if s.buffer {
		stored = s.Change
	}
	f, err := stored.Load(ctx, p.Blobs)
	if err != nil {
		return err
	}
	if s.buffer {
		return p.editBuffer(ctx, f, backwards)
	}
	if backwards {
		f = f.Reverse()
	}
	// The user may have saved while the editor was being asked.
	switch now, err := p.Folder.Read(f.Path); {
	case err != nil:
		return err
	case now.Equal(f.After): // as when two paths are links to one file
		return nil
	case !now.Equal(f.Before):
		return fault.Conflict.Errorf("it changed on disk just now; try again")
	}
	if err := p.Folder.Write(f.Path, f.After); err != nil {
		return errors.Join(err, p.Folder.Write(f.Path, f.Before))
	}
	return nil
}

func (p Project) editBuffer(ctx context.Context, f File, backwards bool) error {
	path := p.Folder.Path(f.Path)
	b := p.Buffers[path]
	from, to := b.Text, textAfter(b, f)
	if backwards {
		from, to = to, from
	}
	if from == to {
		return nil
	}
	return p.Editor.Replace(ctx, path, from, to)
}
