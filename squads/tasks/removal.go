package tasks

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"

	"squadls/internal/process"
	"squadls/squads/internal/checkout"
	"squadls/squads/internal/store"
)

// removeFolder frees disk space. Nothing depends on a checkout once its changes
// are stored, so failing to remove it fails nothing else.
func removeFolder(dir string) {
	if err := checkout.Remove(dir); err != nil {
		slog.Warn("cannot remove a task's files", "error", err)
	}
}

func condemned(home string) string { return filepath.Join(home, "removed") }

// removeLater moves folders out of the way, and has another process delete them,
// since that takes as long as the project is large.
func removeLater(home string, dirs ...string) {
	for _, dir := range dirs {
		err := errors.Join(os.MkdirAll(condemned(home), 0o700), os.Rename(dir, filepath.Join(condemned(home), rand.Text())))
		if err != nil {
			removeFolder(dir)
		}
	}
	if waiting, _ := os.ReadDir(condemned(home)); len(waiting) == 0 {
		return
	}
	cmd := exec.Command(executable().Path, "worker", "--sweep")
	cmd.Dir, cmd.Env = home, []string{"SQUADLS_HOME=" + home}
	if process.Detach(cmd); cmd.Start() == nil { // Or else the next sweep takes them.
		go cmd.Wait() //nolint:errcheck // It only keeps the process from lingering as a zombie.
	}
}

// Sweep deletes the folders that are waiting to be, in a home.
func Sweep(home string) {
	folders, _ := os.ReadDir(condemned(home)) // There may never have been any.
	for _, folder := range folders {
		removeFolder(filepath.Join(condemned(home), folder.Name()))
	}
}

// removeOrphans deletes the folders of tasks that went with a deleted database.
func (l ledger) removeOrphans(ctx context.Context) {
	var orphans []string
	if !store.HasUsedPostgres(l.home) { // Or else they may be another database's.
		folders, _ := os.ReadDir(filepath.Join(l.home, "tasks")) // There may be none yet.
		for _, folder := range folders {
			if exists, err := l.Read().HasTask(ctx, folder.Name()); err == nil && !exists && !l.Replaced() {
				orphans = append(orphans, taskFolder(l.home, folder.Name()))
			}
		}
	}
	removeLater(l.home, orphans...)
}
