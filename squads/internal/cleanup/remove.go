// Package cleanup removes the files and results that tasks no longer need.
package cleanup

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"

	"squadls/internal/paths"
	"squadls/internal/process"
	"squadls/squads/internal/ipc"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/tools/confine"
)

// Remove frees disk space. Nothing depends on a work folder once its changes
// are stored, so failing to remove it fails nothing else.
func Remove(dir string) {
	if err := paths.RemoveAll(dir); err != nil {
		slog.Warn("cannot remove a task's files", "error", err)
	}
}

// Pending returns the folders of a home that are waiting to be removed.
func Pending(home string) (dirs []string) {
	entries, _ := os.ReadDir(pendingFolder(home)) // There may never have been any.
	for _, entry := range entries {
		dirs = append(dirs, filepath.Join(pendingFolder(home), entry.Name()))
	}
	return dirs
}

func pendingFolder(home string) string { return filepath.Join(home, "removed") }

// RemoveLater moves folders out of the way, and has another process delete them,
// since that takes as long as the project is large.
func RemoveLater(home string, dirs ...string) {
	for _, dir := range dirs {
		err := errors.Join(os.MkdirAll(pendingFolder(home), 0o700), os.Rename(dir, filepath.Join(pendingFolder(home), rand.Text())))
		if err != nil {
			Remove(dir)
		}
	}
	if len(Pending(home)) == 0 {
		return
	}
	cmd := exec.Command(ipc.ThisBuild("").Path, "worker", "--sweep")
	cmd.Dir, cmd.Env = home, []string{"SQUADLS_HOME=" + home}
	if process.Detach(cmd); cmd.Start() == nil { // Or else the next sweep takes them.
		go cmd.Wait() //nolint:errcheck // It only keeps the process from lingering as a zombie.
	}
}

// RemoveOrphans deletes the folders of tasks that went with a deleted database.
func RemoveOrphans(ctx context.Context, s taskstore.Store) {
	var orphans []string
	if !store.HasUsedPostgres(s.Home) { // Or else they may be another database's.
		folders, _ := os.ReadDir(taskstore.Folder(s.Home, "")) // There may be none yet.
		for _, folder := range folders {
			if exists, err := s.DB.Read().HasTask(ctx, folder.Name()); err == nil && !exists && !s.DB.Replaced() {
				orphans = append(orphans, taskstore.Folder(s.Home, folder.Name()))
			}
		}
	}
	RemoveLater(s.Home, orphans...)
}

// TrimCaches keeps the caches of all projects' tasks within their limit.
func TrimCaches(home string) {
	const maxBytes = 10 << 30
	confine.TrimCaches(home, maxBytes, func(dir string) { RemoveLater(home, dir) })
}
