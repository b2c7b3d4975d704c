//go:build amd64 || arm64

package sandbox

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	landlock "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// The levels of Landlock that first have each feature.
const (
	levelRefer    = 2 // without it, no file could move between folders, which breaks most builds
	levelTruncate = 3
	levelScope    = 6
)

const (
	readRights   = landlock.AccessFSExecute | landlock.AccessFSReadFile | landlock.AccessFSReadDir
	fileRights   = landlock.AccessFSExecute | landlock.AccessFSReadFile | landlock.AccessFSWriteFile | landlock.AccessFSTruncate
	folderRights = landlock.AccessFSReadDir | landlock.AccessFSRemoveDir | landlock.AccessFSRemoveFile | landlock.AccessFSRefer |
		landlock.AccessFSMakeDir | landlock.AccessFSMakeReg | landlock.AccessFSMakeSym |
		landlock.AccessFSMakeSock | landlock.AccessFSMakeFifo
	// A node for a disk would be a way round the sandbox, so these are granted nowhere.
	deviceRights = landlock.AccessFSMakeChar | landlock.AccessFSMakeBlock
)

// devices leaves out /dev/pts, where a command could read what the user types.
var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx"}

// sharedMemory holds named semaphores. It cannot be listed, so other programs' names have to be guessed.
const sharedMemory = "/dev/shm"

// landlockLevel returns the kernel's level, or the lower one that a test asks for.
func landlockLevel() (int, error) {
	level, err := landlock.LandlockGetABIVersion()
	if forced, err := strconv.Atoi(os.Getenv("SQUADLS_LANDLOCK_LEVEL")); err == nil {
		level = min(level, forced)
	}
	switch {
	case errors.Is(err, unix.EOPNOTSUPP):
		return 0, errors.New("this kernel has Landlock switched off; add landlock to its lsm= boot parameter")
	case err != nil:
		return 0, fmt.Errorf("this kernel or container does not offer Landlock (%w); it needs Linux 5.19 or later", err)
	case level < levelRefer:
		return 0, errors.New("this kernel's Landlock is too old to run builds in; it needs Linux 5.19 or later")
	}
	return level, nil
}

// newRuleset returns a descriptor, which must be closed.
func newRuleset(p Policy, level int) (int, error) {
	handled := landlock.RulesetAttr{HandledAccessFS: fileRights | folderRights | deviceRights}
	if level < levelTruncate {
		handled.HandledAccessFS &^= landlock.AccessFSTruncate
	}
	if level >= levelScope {
		handled.Scoped = landlock.ScopeSignal
	}
	ruleset, err := landlock.LandlockCreateRuleset(&handled, 0)
	if err != nil {
		return 0, err
	}
	grant := func(rights uint64, paths ...string) {
		for _, path := range paths {
			if cause := allow(ruleset, path, rights&handled.HandledAccessFS); cause != nil {
				err = fmt.Errorf("%s: %w", path, cause)
			}
		}
	}
	grant(fileRights|folderRights, slices.Concat(devices, p.Write)...)
	grant(fileRights|landlock.AccessFSMakeReg|landlock.AccessFSRemoveFile, sharedMemory)
	grant(readRights, self)
	grant(landlock.AccessFSReadFile, p.Unlisted...)
	hidden := realPaths(p.Hide)
	for _, path := range realPaths(p.Read) {
		whole, listed := around(path, hidden)
		grant(readRights, whole...)
		grant(landlock.AccessFSReadDir, listed...)
	}
	if err != nil {
		_ = unix.Close(ruleset)
	}
	return ruleset, err
}

func allow(ruleset int, path string, rights uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.EACCES) {
		return nil // Nothing could be done there anyway.
	}
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return err
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= fileRights
	}
	return landlock.LandlockAddPathBeneathRule(ruleset, &landlock.PathBeneathAttr{AllowedAccess: rights, ParentFd: fd}, 0)
}
