package change

import (
	"bytes"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Log is what an [Project.Apply] that was cut short had written: for each step
// that it finished, a line with the time that the file had then.
type Log struct {
	Text    string
	Written time.Time
}

// A Recovery is what became of a plan that was cut short.
type Recovery struct {
	// Done holds the updates that are in the project. If that is all, nothing was undone.
	Done []Update
	// Undone names the files that were put back, and Doubtful those that have been edited since.
	Undone, Doubtful []string
}

// Recover takes back the bytes that a plan wrote, where they are still as it wrote
// them and are not spared. It leaves a plan alone that somebody has finished.
func (p Project) Recover(ctx context.Context, plan Plan, log Log, spared func(path string) bool) (r Recovery, err error) {
	steps, times := plan.steps(), strings.Fields(log.Text)
	finished := true
	for i, s := range steps {
		if s.buffer {
			finished = finished && i < len(times)
		} else if now, err := p.Folder.Read(s.Disk.Path()); err != nil || now.Mode != s.Disk.After.Mode || now.Sum() != s.Disk.After.Sum {
			finished = false
		}
	}
	if finished {
		return Recovery{Done: plan.Updates}, nil
	}

	for i, s := range slices.Backward(steps) {
		if s.buffer {
			if i < len(times) {
				s.Disk.After = s.Disk.Before // Its part on disk is undone with the rest.
				r.Done = append(r.Done, s.Update)
			}
			continue
		}
		f, err := s.Disk.Load(ctx, p.Blobs)
		if err != nil {
			return r, err
		}
		now, err := p.Folder.Read(f.Path)
		if err != nil {
			return r, err
		}
		ours := i <= len(times) && !now.Equal(f.Before) && !spared(f.Path) &&
			(torn(now, f) || now.Equal(f.After) && log.accountsFor(times[i:], p.Folder.modified(f.Path)))
		switch merged, conflicts := Merge(f, now); {
		case ours && (deletions{}).makeRoom(p.Folder, f.Path):
			if err := p.Folder.Write(f.Path, f.Before); err != nil {
				return r, err
			}
			r.Undone = append(r.Undone, s.Disk.Name)
		case len(conflicts) == 0 && merged.Equal(now) && !s.InBuffer:
			r.Done = append(r.Done, s.Update)
		case i <= len(times) && !Lacks(now, f):
			r.Doubtful = append(r.Doubtful, s.Disk.Name)
		}
	}
	slices.Reverse(r.Undone)
	slices.Reverse(r.Doubtful)
	return r, nil
}

// accountsFor reports whether a file's time is that of its step, which is first in
// times or else was under way when the log ended.
func (l Log) accountsFor(times []string, modified int64) bool {
	const longestStep = 100 * time.Millisecond
	if len(times) > 0 {
		return times[0] == strconv.FormatInt(modified, 10)
	}
	return !l.Written.IsZero() && modified < l.Written.Add(longestStep).UnixNano()
}

// torn reports whether a file was left between two versions, by a write in either direction.
func torn(now Version, f File) bool {
	if now.Mode == Absent {
		return f.Status() == "modified" && (f.Before.Mode == Symlink || f.After.Mode == Symlink) // These are made anew.
	}
	partly := func(old, written []byte) bool {
		const block = 512 // Writes end early only between blocks.
		n := 0
		for n < min(len(now.Data), len(written)) && now.Data[n] == written[n] {
			n++
		}
		if n < len(written) {
			n -= n % block
		}
		return bytes.Equal(now.Data[n:], old[min(n, len(old)):])
	}
	return now.isFile() && !now.Equal(f.After) && (partly(f.Before.Data, f.After.Data) || partly(f.After.Data, f.Before.Data))
}
