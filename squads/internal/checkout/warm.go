package checkout

import (
	"context"
	"errors"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"squadls/squads/internal/change"
	"squadls/squads/internal/mirror"
)

// A checkout starts warm with what the setup and a build wrote before any task's code had run there.
// That is backed up where no command can reach, and put back for each task.

// maxOutputBytes is the most that is kept of a setup or a build.
const maxOutputBytes = 8 << 30

// A Recipe says how output was made.
type Recipe struct {
	Setup, Build string
	Inputs       string // a digest of the manifests and lockfiles
	// CachesOnly is for commands that may expect a fresh copy.
	CachesOnly bool
}

// keptOutput describes the backup. It is missing while that is being written.
type keptOutput struct {
	Recipe  Recipe
	Until   time.Time // when to make it again
	IsEmpty bool      // The build wrote nothing in the work tree.
	Visible []string  // its files that git does not ignore
}

const (
	outputFile   = "base/output.json"
	outputIndex  = "base/output.index" // of the files that it was built from, whose objects may be gone
	buildingFile = "building"
)

func (c Checkout) keptOutput() (kept keptOutput) {
	if !readJSON(c.beside(outputFile), &kept) {
		return keptOutput{}
	}
	return kept
}

func (c Checkout) backupOf(layer mirror.Layer) string {
	return c.beside("base/" + map[mirror.Layer]string{setupLayer: "setup", buildLayer: "build"}[layer])
}

// Provide copies the user's dependencies, and puts back the output that was kept. It reports whether
// that is of this recipe and recent, so that there is no need to follow it again.
func (c Checkout) Provide(ctx context.Context, recipe Recipe, tree Tree) (isCurrent bool, err error) {
	kept := c.keptOutput()
	isCurrent = kept.Recipe == recipe && time.Now().Before(kept.Until)
	if isCurrent && recipe.Setup != "" && !recipe.CachesOnly {
		// A dependency's installer may read a schema or a patch.
		changed, known := c.changedSinceBuild(ctx, tree)
		isCurrent = known && !slices.ContainsFunc(changed, func(e entry) bool { return !slices.Contains(sourceExtensions, path.Ext(e.name)) })
	}
	if c.IsBare || c.Nest == "" { // Format 3 has no record.
		return isCurrent, nil
	}
	m, err := c.mirror()
	if err != nil {
		return false, err
	}
	if err := c.copyInstalled(ctx, m); err != nil {
		return false, err
	}
	// A build goes on from older output, but an installer may leave what is no longer asked for.
	isWhole := !kept.Until.IsZero()
	for layer, usable := range map[mirror.Layer]bool{setupLayer: isCurrent, buildLayer: kept.Recipe.Build == recipe.Build && kept.Recipe.CachesOnly == recipe.CachesOnly} {
		if !usable {
			err = errors.Join(err, m.Remove(m.Names(layer)))
		} else if isWhole && err == nil {
			isWhole, err = m.Restore(ctx, layer, c.backupOf(layer))
		}
	}
	switch {
	case !isWhole:
		err = errors.Join(err, os.RemoveAll(c.beside(outputFile)), m.Remove(slices.Concat(m.Names(setupLayer), m.Names(buildLayer))))
	case !isCurrent: // Even if this task makes none, the next must not take what is left for all.
		kept.Until = time.Now()
		err = errors.Join(err, writeJSON(c.beside(outputFile), kept))
	}
	return isCurrent && isWhole, errors.Join(err, m.Save())
}

// BeginBuild notes what the setup has written. Until [Checkout.EndBuild] or [Checkout.AbandonBuild],
// only the user's own code may run in the checkout.
func (c Checkout) BeginBuild(ctx context.Context, recipe Recipe, tree Tree) error {
	if err := c.OutdateOutput(ctx, tree); err != nil {
		return err
	}
	m, err := c.mirror()
	if err != nil {
		return err
	}
	written, err := c.written(ctx, m)
	if err = errors.Join(err, os.RemoveAll(c.beside(outputFile))); err != nil {
		return err
	}
	// Without a setup, what has been written is an adaptation that each task gets anew.
	if recipe.CachesOnly || recipe.Setup == "" || m.Record(setupLayer, written) > maxOutputBytes {
		m.Record(taskLayer, written)
	}
	if err := errors.Join(m.BackUp(ctx, setupLayer, c.backupOf(setupLayer)), m.Save()); err != nil {
		return err
	}
	return os.WriteFile(c.beside(buildingFile), nil, 0o600)
}

// written returns the files in the work tree that are not as the record has them.
func (c Checkout) written(ctx context.Context, m *mirror.Mirror) ([]string, error) {
	names, err := m.Differing(ctx)
	return slices.DeleteFunc(names, func(name string) bool {
		return !strings.HasPrefix(name, c.nestPrefix()) || name == c.inRegion(".git") || change.Folder(c.Region()).Path(name) == c.Dir
	}), err
}

// EndBuild keeps what has been built, for some time, and returns the work tree to tree.
func (c Checkout) EndBuild(ctx context.Context, recipe Recipe, tree Tree, life time.Duration) error {
	m, err := c.recordBuild(ctx)
	if err != nil {
		return err
	}
	// A new file that git does not ignore, such as a test's expected output, is for agents to make.
	visible, err := c.reader(c.baseIndex()).Records(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	unwanted := slices.DeleteFunc(outside(m.Names(buildLayer), c.isCache), func(name string) bool {
		_, isVisible := slices.BinarySearch(visible, strings.TrimPrefix(name, c.nestPrefix()))
		return !isVisible && !recipe.CachesOnly
	})
	if recipe.Setup != "" && !recipe.CachesOnly && len(m.Names(setupLayer)) == 0 {
		life = 0 // What it wrote has not been kept, so it has to run each time.
	}
	if err := errors.Join(err, m.Remove(unwanted), c.Settle(ctx, tree), m.BackUp(ctx, buildLayer, c.backupOf(buildLayer)), m.Save()); err != nil {
		return err
	}
	lent, err := c.listed(disowned)
	kept := keptOutput{
		Recipe: recipe, Until: time.Now().Add(life), IsEmpty: !m.HasAbove(setupLayer),
		Visible: slices.DeleteFunc(c.inWorkTree(slices.Concat(m.Names(setupLayer), m.Names(buildLayer))), func(name string) bool { return !lent[name] }),
	}
	if err := errors.Join(err, os.RemoveAll(c.beside(outputIndex)), copyIndex(c.baseIndex(), c.beside(outputIndex))); err != nil {
		return err
	}
	return errors.Join(writeJSON(c.beside(outputFile), kept), os.Remove(c.beside(buildingFile)))
}

// AbandonBuild removes what an unfinished build has written, if there was one, and returns the work tree to tree.
func (c Checkout) AbandonBuild(ctx context.Context, tree Tree) error {
	if !holds(c.folder(), ".", buildingFile) {
		return nil
	}
	m, err := c.recordBuild(ctx)
	if err != nil {
		return err
	}
	if err := errors.Join(m.Remove(m.Names(buildLayer)), m.Save(), c.Settle(ctx, tree)); err != nil {
		return err
	}
	return os.Remove(c.beside(buildingFile))
}

// recordBuild notes the files that a build has added, and undoes what it has done to the extras.
func (c Checkout) recordBuild(ctx context.Context) (*mirror.Mirror, error) {
	m, err := c.mirror()
	if err != nil {
		return nil, err
	}
	extras := m.Intact(extraLayer)
	written, err := c.written(ctx, m)
	if err != nil {
		return nil, err
	}
	if m.Record(buildLayer, written) > maxOutputBytes {
		m.Record(taskLayer, m.Names(buildLayer))
	}
	return m, m.Repair(ctx, mirror.Origin{Root: c.region(), Link: c.relink}, extras)
}
