package workspace

import (
	"context"
	"os"
	"path/filepath"

	"squadls/internal/fault"
	"squadls/squads/client"
	"squadls/squads/settings"
	"squadls/squads/worker"
	"squadls/tools"
	"squadls/workspace/config"
)

var errRestricted = fault.Restricted.Errorf("agents and most tools are off, because your editor does not trust this folder; trust it there to use them")

// Tasks returns the workspace's tasks.
func (w *Workspace) Tasks() *client.Client { return w.tasks }

// Work makes this process the workspace's worker; see [worker.Work].
func (w *Workspace) Work(ctx context.Context, env []string) error {
	return worker.Work(ctx, w.source(), env)
}

// JoinFleet makes this process a worker of a queue, under the home's config alone.
func JoinFleet(ctx context.Context, options Options, fleet *worker.Fleet) error {
	w := Open(filepath.Join(options.Home, "fleet"), options)
	defer w.Close()
	fleet.Source = w.source()
	return fleet.Run(ctx)
}

func (w *Workspace) source() settings.Source {
	return settings.Source{
		Home: w.options.Home, Workspace: w.root, Version: w.options.Version, Release: w.release,
		Current: func(root string) (settings.Snapshot, error) { return w.at(root).taskSettings() },
		Database: func() string {
			if url, set := os.LookupEnv(settings.DatabaseVariable); set {
				return url
			}
			return w.Config().Database.URL
		},
	}
}

func (w *Workspace) taskSettings() (settings.Snapshot, error) {
	loaded := w.Config()
	err := loaded.Err
	if w.options.Restricted {
		err = errRestricted
	}
	return settings.Snapshot{
		Tasks: loaded.Tasks, Models: loaded.Models, ConfigFile: config.HomeFile(w.options.Home),
		Policy: w.policyUnder(loaded), Skills: w.Skills, Wiki: w.wikiForAgents, Unconfined: loaded.Commands(),
		TaskTools: func(ctx context.Context) (*tools.Registry, error) {
			sets, err := w.tools(ctx)
			return sets.forTasks, err
		},
		AllTools: func(ctx context.Context) (*tools.Registry, error) {
			sets, err := w.tools(ctx)
			return sets.all, err
		},
	}, err
}
