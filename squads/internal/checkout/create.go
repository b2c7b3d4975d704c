package checkout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"squadls/squads/internal/mirror"
	"squadls/squads/internal/toolchain"

	"github.com/sourcegraph/conc/pool"
)

// A Source says what to copy.
type Source struct {
	Workspace string
	Buffers   map[string][]byte // unsaved files, by their path in the workspace
	Include   []string          // files to treat as tracked although git ignores them, by their path in the workspace
	Copy      []string          // globs or folders of ignored files to bring; they stay out of snapshots
	Skip      string            // a folder never to copy: the squadls home, which may lie in the project
	Protected Protection        // untracked files that only Copy can bring
	Check     *string           // the user's own, if they have set one
	Env       []string          // the user's, which says where their dependencies are
}

// Create makes a checkout in dir. Of an earlier one there it keeps what is still right, and nothing that a task has written.
func Create(ctx context.Context, dir string, src Source) (c Checkout, err error) {
	for range maxCopies {
		if c, err = create(ctx, dir, src); !errors.Is(err, errMoved) {
			break
		}
	}
	if err != nil {
		return Checkout{}, fmt.Errorf("cannot copy %s for the task: %w", src.Workspace, err)
	}
	return c, nil
}

// maxCopies bounds how often copying starts over because git was changing the project.
const maxCopies = 5

var errMoved = errors.New("git keeps changing its files; wait until that is done, and revise the task")

func create(ctx context.Context, dir string, src Source) (Checkout, error) {
	p, err := locate(ctx, src.Workspace)
	if err != nil {
		return Checkout{}, err
	}
	c := p.checkoutIn(dir)
	m, last, err := c.reopen(p)
	if err == nil {
		err = c.initRepository(p)
	}
	if err != nil {
		return c, err
	}

	var files *survey
	var around *neighbourhood
	var refs []byte
	looks := pool.New().WithErrors().WithFirstError()
	looks.Go(func() (err error) {
		if files, err = c.survey(ctx, p, src); err == nil {
			around, err = c.surveyAround(ctx, files, src)
		}
		return err
	})
	looks.Go(func() error { return m.Clean(ctx) })
	if p.head != "" {
		looks.Go(func() (err error) {
			refs, err = refsOf(ctx, p.top)
			return err
		})
	}
	if err := looks.Wait(); err != nil {
		return c, err
	}
	c.Around = around.Surroundings
	if c.Base, err = c.copyBase(ctx, m, p, last, files); err != nil {
		return c, err
	}
	if err := c.copyExtras(ctx, m, files, around); err != nil {
		return c, err
	}
	c.IsBare = len(files.extra)+len(c.Around.Installed) == 0 && !m.HasAbove(extraLayer)
	if c.Place, err = p.settled(ctx); err != nil || c.Place.Commit != p.head {
		return c, cmp.Or(err, errMoved) // The copy may be half of one commit and half of another.
	}
	if err := errors.Join(os.MkdirAll(c.Dir, 0o777), c.linkRepository(), c.setRefs(ctx, refs), copyIndex(c.baseIndex(), c.agentsIndex())); err != nil {
		return c, err
	}
	return c, c.remember(m, p)
}

func (c Checkout) copyExtras(ctx context.Context, m *mirror.Mirror, project *survey, around *neighbourhood) error {
	if err := m.Remove(m.Names(taskLayer)); err != nil {
		return err
	}
	_, err := m.Sync(ctx, extraLayer, mirror.Origin{Root: c.region(), Link: c.relink}, slices.Collect(maps.Values(around.files)))
	// A build writes over what is in a folder that it needs, which is no edit to report.
	lent := slices.DeleteFunc(slices.Collect(maps.Keys(project.extra)), func(name string) bool {
		return slices.ContainsFunc(c.Plan.Needs.Ignored, func(folder string) bool { return strings.HasSuffix(folder, "/") && strings.HasPrefix(name, folder) })
	})
	return errors.Join(err, c.addTo(disowned, append(lent, c.keptOutput().Visible...)...))
}

// Detect works out the plan of the project as a tree has it, which the work tree must hold.
func (c Checkout) Detect(ctx context.Context, tree Tree, env []string) (toolchain.Plan, error) {
	names, err := c.reader(c.baseIndex()).Records(ctx, "ls-tree", "-r", "-z", "--name-only", string(tree))
	ignored, ignoredErr := c.ignored(ctx)
	slices.Sort(names)
	return toolchain.Detect(toolchain.Project{Top: c.Top, Dir: c.Dir, Files: names, Ignored: ignored, Env: env}), errors.Join(err, ignoredErr)
}
