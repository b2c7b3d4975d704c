package checkout

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"squadls/internal/git"
	"squadls/internal/paths"
	"squadls/squads/internal/mirror"
)

// Ignore rules only guess at what belongs to a change. These lists know better.
const (
	disowned list = "disowned" // generated or merely lent: in no snapshot
	adopted  list = "adopted"  // new and written on purpose: in every snapshot
	found    list = "found"    // ignored, but source by its looks: in every snapshot until disowned
	built    list = "built"    // ignored, and left by the check
	edited   list = "edited"   // the user's own, and written on purpose
	provided list = "provided" // ignored, and there before any agent worked
)

// A list is a set of names in the work tree, kept in a file beside it.
type list string

// listed returns the names that are on any of some lists.
func (c Checkout) listed(lists ...list) (map[string]bool, error) {
	set := map[string]bool{}
	for _, l := range lists {
		data, err := os.ReadFile(c.beside(string(l)))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, name := range git.SplitRecords(data) {
			set[name] = true
		}
	}
	return set, nil
}

func (c Checkout) addTo(l list, names ...string) error {
	file, err := os.OpenFile(c.beside(string(l)), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(git.JoinRecords(names))
	return errors.Join(err, file.Close())
}

// endCommand lists what the setup or the check has left. A file system's clock moves in
// ticks, so it waits for the next: all that is written from then on is after [Checkout.lastCommand].
func (c Checkout) endCommand(l list, left []string) error {
	if err := c.addTo(l, left...); err != nil {
		return err
	}
	ended, probe := c.lastCommand(), c.beside("clock")
	for start := time.Now(); time.Since(start) < mirror.ClockTick; time.Sleep(time.Millisecond) {
		if err := os.WriteFile(probe, []byte{0}, 0o600); err != nil {
			return err
		}
		if info, err := os.Stat(probe); err != nil || info.ModTime().After(ended) {
			return err
		}
	}
	return nil
}

// lastCommand returns when the setup or the check last ended. What has been written since is the agents' doing.
func (c Checkout) lastCommand() (t time.Time) {
	for _, l := range []list{provided, built} {
		if info, err := os.Stat(c.beside(string(l))); err == nil && info.ModTime().After(t) {
			t = info.ModTime()
		}
	}
	return t
}

// Claim notes that a file, given by its absolute path, was written on purpose.
// If it is new, it is part of the change even where the project ignores it.
func (c Checkout) Claim(file string) error {
	name, inside := paths.Within(c.Top, file)
	if !inside {
		return nil
	}
	if c.userHas(name) {
		return c.addTo(edited, name)
	}
	return c.addTo(adopted, name)
}

// Settle ends the setup, and keeps what it did out of the change. Files that it
// changed since before are restored; new ones stay on disk, but in no snapshot.
func (c Checkout) Settle(ctx context.Context, before Tree) error {
	// Until it is there again, no ignored file is taken for an agent's.
	if err := os.RemoveAll(c.beside(string(provided))); err != nil {
		return err
	}
	now, err := c.Snapshot(ctx)
	if err != nil {
		return err
	}
	if now != before {
		created, err := c.added(ctx, before, now)
		if err := errors.Join(err, c.addTo(disowned, created...), c.Restore(ctx, before)); err != nil {
			return err
		}
	}
	ignored, err := c.ignored(ctx)
	return errors.Join(err, c.noteProvided(ignored))
}

// NoteProvided is all that [Checkout.Settle] has to do if no setup was run.
func (c Checkout) NoteProvided(ctx context.Context) error {
	if c.IsBare {
		return c.noteProvided(nil)
	}
	ignored, err := c.ignoredByGit(ctx)
	return errors.Join(err, c.noteProvided(ignored))
}

func (c Checkout) noteProvided(ignored []string) error {
	return c.endCommand(provided, append(ignored, c.expand(ignored, false)...))
}

// Rewind returns to the base, without the ignored files that were built since
// the setup: they hold the change too. Dependencies stay.
func (c Checkout) Rewind(ctx context.Context) error {
	if err := errors.Join(c.Restore(ctx, c.Base), c.removeOutput(c.doubtful)); err != nil {
		return err
	}
	ignored, listErr := c.ignored(ctx)
	keep, err := c.listed(provided)
	if err := errors.Join(listErr, err); err != nil {
		return err
	}
	keptNames := slices.Collect(maps.Keys(keep))
	for _, name := range ignored {
		holdsKept := slices.ContainsFunc(keptNames, func(kept string) bool { return strings.HasPrefix(kept, name) })
		if base := path.Base(name); !holdsKept && base != "node_modules" && base != ".venv" {
			err = errors.Join(err, paths.RemoveAll(c.work().Path(name)))
		}
	}
	return err
}

// Generated calls run, and returns the files that tree adds and run wrote again
// although nobody claimed them. They are in no later snapshot.
func (c Checkout) Generated(ctx context.Context, tree Tree, run func()) ([]string, error) {
	names, listErr := c.added(ctx, c.Base, tree)
	claimed, err := c.listed(adopted)
	if err := errors.Join(listErr, err); err != nil {
		return nil, err
	}
	before := map[string]time.Time{}
	for _, name := range names {
		before[name] = c.modified(name)
	}
	run()
	names = slices.DeleteFunc(names, func(name string) bool { return claimed[name] || !c.modified(name).After(before[name]) })
	ignored, err := c.ignored(context.WithoutCancel(ctx))
	return names, errors.Join(err, c.addTo(disowned, names...), c.endCommand(built, c.expand(ignored, false)))
}

func (c Checkout) added(ctx context.Context, from, to Tree) ([]string, error) {
	return c.reader(c.baseIndex()).Records(ctx, "diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", string(from), string(to))
}
