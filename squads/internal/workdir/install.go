package workdir

import (
	"context"
	"errors"
	"path"
	"slices"

	"squadls/internal/digest"
	"squadls/internal/process"
	"squadls/squads/internal/change"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/toolchain"
	"squadls/squads/tasks"
	"squadls/tools/confine"
)

// dependenciesIn names what a change makes of the project's declared dependencies. It is empty if it leaves them alone.
func dependenciesIn(c checkout.Checkout, files []change.File) string {
	var declared []any
	for _, f := range files {
		before, after := toolchain.Dependencies(path.Base(f.Path), f.Before.Data), toolchain.Dependencies(path.Base(f.Path), f.After.Data)
		if before != after && slices.Contains(c.Plan.Inputs, c.FromTop(f.Path)) {
			declared = append(declared, f.Path, after)
		}
	}
	if declared == nil || c.Plan.Install == "" {
		return ""
	}
	return digest.Of(declared)
}

// install brings the packages in line with the manifests, which an author may have edited and not installed.
// Or else the check would test the change with the versions that the user has. It leaves the files equal to tree.
func install(ctx context.Context, c checkout.Checkout, tree checkout.Tree, box confine.Box) (process.Outcome, error) {
	outcome, err := run(ctx, box, c.Plan.Install)
	return outcome, errors.Join(err, c.Restore(context.WithoutCancel(ctx), tree))
}

// install runs the install if the captured change calls for one that has not been run.
func (f *Folder) install(ctx context.Context, tree checkout.Tree) (outcome process.Outcome, err error) {
	files, err := f.Diff(ctx)
	wanted := dependenciesIn(f.Checkout, files)
	if err != nil || wanted == f.installed {
		return outcome, err
	}
	outcome, err = f.run(tasks.SetupEvent, f.Checkout.Plan.Install, " (the change alters dependencies)", func(box confine.Box) (process.Outcome, error) {
		return install(ctx, f.Checkout, tree, box)
	})
	if err == nil && outcome.OK() {
		f.installed = wanted
	}
	return outcome, err
}
