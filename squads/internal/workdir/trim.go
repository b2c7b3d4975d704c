package workdir

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"squadls/internal/paths"
	"squadls/internal/process"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/settings"
)

// What the pools of all projects may keep, besides the folders that are in use.
const (
	maxPoolBytes = 20 << 30
	maxIdleTime  = 7 * 24 * time.Hour
)

// Trim removes the free folders that have not been used for long and then, while they take
// too much room, those that were used longest ago. It measures them at most once an hour.
func Trim(ctx context.Context, home string) {
	type free struct {
		*lease
		used time.Time
	}
	var all []free
	for _, p := range allPools(home) {
		for _, l := range p.folders() {
			if info, err := os.Stat(l.lock.Path()); err == nil && paths.Exists(l.dir) && l.owner() == "" {
				all = append(all, free{l, info.ModTime()})
			}
		}
	}
	slices.SortFunc(all, func(a, b free) int { return b.used.Compare(a.used) })
	measures := len(all) > 0 && paths.IsDue(filepath.Join(poolsFolder(home), "measured"), time.Hour)
	var kept int64
	for _, folder := range all {
		var size int64
		if measures && ctx.Err() == nil {
			size = paths.Size(folder.dir) + paths.Size(folder.project())
		}
		// The last one stays even if it is too large alone, or such a project would never start warm.
		if time.Since(folder.used) < maxIdleTime && (kept == 0 || kept+size <= maxPoolBytes) {
			kept += size
		} else if locked, _ := folder.lock.TryLock(); locked {
			if folder.owner() == "" {
				folder.remove()
			}
			folder.unlock()
		}
	}
}

func allPools(home string) (pools []projectPool) {
	projects, _ := os.ReadDir(poolsFolder(home)) // There may have been no task yet.
	for _, project := range projects {
		pools = append(pools, projectPool{home, filepath.Join(poolsFolder(home), project.Name())})
	}
	return pools
}

// Reclaim frees the forks of a worker that has died, and the folders of attempts that it had ended but not given back.
func Reclaim(ctx context.Context, s taskstore.Store) {
	for _, p := range allPools(s.Home) {
		p.reclaim(ctx, s, settings.DefaultTasks().PoolSize) // Another project's config is not at hand.
	}
}

func (p projectPool) reclaim(ctx context.Context, s taskstore.Store, size int) {
	for _, l := range p.folders() {
		if l.owner() == "" && checkout.IsCleared(l.dir) {
			continue
		}
		if locked, _ := l.lock.TryLock(); locked && (l.owner() == "" || l.isAbandoned(ctx, s)) {
			process.EndMarked(markerOf(l.dir))
			l.giveBack(ctx, size)
		}
		l.unlock()
	}
}

func (l *lease) isAbandoned(ctx context.Context, s taskstore.Store) bool {
	task, _, _ := strings.Cut(l.owner(), "/")
	exists, err := s.DB.Read().HasTask(ctx, task)
	if err != nil || !exists {
		return err == nil && !s.DB.Replaced() && !store.HasUsedPostgres(s.Home) // Or else it may be another database's.
	}
	r, err := s.Get(ctx, task)
	return err == nil && (r.AttemptID().String() != l.owner() || !r.State.Active() && (!r.Result.Uncollected || !r.State.Undecided()))
}
