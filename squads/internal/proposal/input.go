package proposal

import (
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"squadls/squads/internal/change"
	"squadls/squads/internal/store"
)

// InputField holds the input of a task's latest attempt.
const InputField store.Field[Input] = "input"

// An Input is what an attempt starts from, beyond the files on disk.
type Input struct {
	// Buffers holds unsaved files by their path in the workspace. A path that is
	// not UTF-8, which JSON would spoil, is a NUL and then its bytes in hex.
	Buffers map[string][]byte `json:"buffers"`
	// Comments holds the removal of each comment that a request was written in.
	Comments []change.File `json:"comments"`
	// Accepted names the files that hold a part of the task. The copy has them even if git ignores them.
	Accepted []string `json:"accepted,omitzero"`
}

// Put pins a file, whatever is on disk.
func (in *Input) Put(path string, v change.Version) {
	if !utf8.ValidString(path) {
		path = "\x00" + hex.EncodeToString([]byte(path))
	}
	in.Buffers[path] = v.Data
}

// Files returns what is pinned, by path.
func (in *Input) Files() map[string][]byte {
	files := map[string][]byte{}
	for path, data := range in.Buffers {
		if digits, escaped := strings.CutPrefix(path, "\x00"); escaped {
			raw, _ := hex.DecodeString(digits) // We wrote them.
			path = string(raw)
		}
		files[path] = data
	}
	return files
}

// WithoutComments returns a version of a file less the comments that requests
// were written in. One that the user has edited since is theirs, and stays.
func (in *Input) WithoutComments(path string, version change.Version) change.Version {
	for _, removal := range in.Comments {
		if removal.Path != path {
			continue
		}
		if merged, conflicts := change.Merge(removal, version); len(conflicts) == 0 {
			version = merged
		}
	}
	return version
}

// Merge is [change.Merge] for a user who may have deleted or reworded a comment that the change drops.
func (in *Input) Merge(f change.File, present change.Version) (change.Version, []change.LineRange) {
	merged, conflicts := change.Merge(f, present)
	if len(conflicts) == 0 || len(in.Comments) == 0 {
		return merged, conflicts
	}
	f.Before = in.WithoutComments(f.Path, f.Before)
	if merged, conflicts := change.Merge(f, in.WithoutComments(f.Path, present)); len(conflicts) == 0 {
		return merged, nil
	}
	return merged, conflicts
}
