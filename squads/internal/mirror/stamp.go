package mirror

import (
	"io/fs"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/sourcegraph/conc/pool"
)

// A Stamp tells one state of a file from the others, without reading it. The zero Stamp is of no file.
type Stamp struct {
	Mode              fs.FileMode
	Size              int64
	Modified, Changed int64 // in nanoseconds
	Inode             uint64
}

// ClockTick is the longest step of a file system's clock, unless that counts in whole seconds.
const ClockTick = 20 * time.Millisecond

// isRecent reports whether the file could be written again within the same tick of the file system's clock.
func (s Stamp) isRecent(now time.Time) bool {
	tick := ClockTick
	if s.Changed%int64(time.Second) == 0 {
		tick = 2 * time.Second
	}
	return now.Sub(time.Unix(0, s.Changed)).Abs() < tick
}

// Stat returns the stamps of the files that names has in root, in the same order. It follows no
// last link. It is quickest if the names are sorted.
func Stat(root string, names []string) []Stamp {
	stamps := make([]Stamp, len(names))
	jobs := pool.New().WithMaxGoroutines(parallelism())
	for start, end := 0, 0; start < len(names); start = end {
		folder := folderOf(names[start])
		for end < len(names) && folderOf(names[end]) == folder {
			end++
		}
		these, theirs := names[start:end], stamps[start:end]
		jobs.Go(func() {
			dir, err := openFolder(filepath.Join(root, folder))
			if err != nil {
				return
			}
			defer dir.Close()
			now := time.Now()
			for i, name := range these {
				if theirs[i] = statAt(dir, name[len(folder):]); theirs[i].isRecent(now) {
					theirs[i].Changed = -now.UnixNano() // It equals no later stamp.
				}
			}
		})
	}
	jobs.Wait()
	return stamps
}

// folderOf includes the final slash.
func folderOf(name string) string { return name[:strings.LastIndexByte(name, '/')+1] }

func parallelism() int { return min(runtime.GOMAXPROCS(0), 8) }
