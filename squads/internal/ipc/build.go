package ipc

import (
	"os"
	"sync"
	"time"

	"golang.org/x/mod/semver"
)

// A Build tells one squadls binary from another.
type Build struct {
	Path      string    `json:"path"`
	Version   string    `json:"version"`
	Installed time.Time `json:"installed"`
}

// executable is looked at once, since an upgrade puts another file at its path.
var executable = sync.OnceValue(func() (b Build) {
	b.Path, _ = os.Executable() // Without it, starting a worker fails and says so.
	if info, err := os.Stat(b.Path); err == nil {
		b.Installed = info.ModTime()
	}
	return b
})

// ThisBuild returns the binary that is running.
func ThisBuild(version string) Build {
	b := executable()
	b.Version = version
	return b
}

// NewerThan goes by the files' times where versions do not tell.
func (b Build) NewerThan(other Build) bool {
	if order := semver.Compare(b.Version, other.Version); order != 0 && semver.IsValid(b.Version) && semver.IsValid(other.Version) {
		return order > 0
	}
	return b.Installed.After(other.Installed)
}
