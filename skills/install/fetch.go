package install

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"squadls/internal/fault"
	"squadls/internal/paths"
)

// The limits on one repository.
const (
	maxFetchTime       = 5 * time.Minute
	maxRepositoryBytes = 2 << 30 // the download and its files together
	maxRepositoryFiles = 200_000
)

// A snapshot is a source's files on disk.
type snapshot struct {
	origin
	root   string // with symlinks resolved; nothing outside it is read
	commit string
	whole  *survey // see everything
}

// fetch downloads a repository into scratch. A local folder is read where it is.
func fetch(ctx context.Context, wanted request, scratch string, env []string) (snapshot, error) {
	if wanted.URL == "" {
		if !isFolder(wanted.Folder) {
			return snapshot{}, fault.NotFound.Errorf("there is no folder %s", wanted.Folder)
		}
		return snapshot{origin: wanted.origin, root: paths.Real(wanted.Folder)}, nil
	}
	dir, err := os.MkdirTemp(scratch, "git-")
	if err != nil {
		return snapshot{}, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, maxFetchTime, fmt.Errorf("the download took over %v; clone it yourself, and add the folder", maxFetchTime))
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	var watchdog sync.WaitGroup
	watchdog.Go(func() { stop(awaitOverflow(ctx, dir, maxRepositoryBytes)) })
	defer watchdog.Wait()
	defer stop(nil)
	return download(ctx, paths.Real(dir), env, wanted)
}

// awaitOverflow returns an error once dir holds more than limit bytes, or nil when ctx ends.
func awaitOverflow(ctx context.Context, dir string, limit int64) error {
	for size := int64(0); size <= limit; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(500 * time.Millisecond):
		}
		size = 0
		_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
			if err == nil {
				if info, err := entry.Info(); err == nil {
					size += info.Size()
				}
			}
			return ctx.Err() // Git renames files as it goes, so other errors mean nothing.
		})
	}
	return fault.TooLarge.Errorf("the repository takes over %s; clone it yourself, and add the skill's folder", humanize.IBytes(uint64(limit)))
}
