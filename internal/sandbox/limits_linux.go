//go:build amd64 || arm64

package sandbox

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Control groups would be exact, but a user has none to hand out in a container, or without systemd.
const limitsInterval = 200 * time.Millisecond

// watchLimits returns the limit that the descendants have passed, or nothing once a channel closes.
func watchLimits(limits Limits, dir string, stop, ended <-chan struct{}) Limit {
	tick := time.NewTicker(limitsInterval)
	defer tick.Stop()
	freeAtFirst := freeSpace(dir)
	limits.Memory, limits.Disk = min(limits.Memory, machineMemory()/10*8), min(limits.Disk, freeAtFirst/10*9)
	for {
		select {
		case <-stop:
			return ""
		case <-ended:
			return ""
		case <-tick.C:
		}
		all := descendants()
		switch {
		case limits.Processes > 0 && len(all) > limits.Processes:
			return Processes
		case limits.Memory > 0 && memoryOf(all) > limits.Memory:
			return Memory
		case limits.Disk > 0 && freeAtFirst-freeSpace(dir) > limits.Disk:
			return Disk
		}
	}
}

// memoryOf leaves out the pages of files, which the kernel can drop.
func memoryOf(pids []int) (bytes int64) {
	for _, pid := range pids {
		var size, resident, ofFiles int64
		if statm, err := os.ReadFile(procPath(pid, "statm")); err == nil {
			_, _ = fmt.Sscan(string(statm), &size, &resident, &ofFiles)
		}
		bytes += (resident - ofFiles) * int64(os.Getpagesize())
	}
	return bytes
}

// machineMemory heeds the limit of a container.
var machineMemory = sync.OnceValue(func() int64 {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info) // It fails only for a bad pointer.
	total := int64(info.Totalram) * int64(info.Unit)
	text, _ := os.ReadFile("/sys/fs/cgroup/memory.max")
	if limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
		return min(total, limit)
	}
	return total
})

func freeSpace(dir string) int64 {
	var stat unix.Statfs_t
	if unix.Statfs(dir, &stat) != nil {
		return 1 << 62 // The folder has gone, which frees space.
	}
	return int64(stat.Bavail) * stat.Bsize
}
