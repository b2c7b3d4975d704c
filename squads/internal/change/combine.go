package change

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
)

// Compose returns the change that makes first, and then next.
func Compose(first, next []File) (both []File) {
	files := byPath(first)
	for _, f := range next {
		if earlier, found := files[f.Path]; found {
			f.Before = earlier.Before
		}
		files[f.Path] = f
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if f := files[name]; !f.Before.Equal(f.After) {
			both = append(both, f)
		}
	}
	return both
}

// Same reports whether two changes to one base have the same result.
func Same(a, b []File) bool {
	return slices.EqualFunc(Compose(a, nil), Compose(b, nil), func(a, b File) bool { return a.Path == b.Path && a.After.Equal(b.After) })
}

// A Clash is a file that two changes do not agree on. Both lead from the version that they began with.
type Clash struct {
	Ours, Theirs File
	Lines        []LineRange // of their version
}

// Rebase carries work over from the top of one change to the top of another, of the same base.
// Where it clashes with what that has done since, their lines stay.
func Rebase(work, from, onto []File) (rebased []File, clashes []Clash) {
	before, theirs := byPath(from), byPath(onto)
	for _, f := range work {
		present := f.Before
		if their, found := theirs[f.Path]; found {
			present = their.After
		} else if undone, found := before[f.Path]; found {
			present = undone.Before
		}
		merged, lines := Merge(f, present)
		if len(lines) > 0 {
			clashes = append(clashes, Clash{f, File{f.Path, f.Before, present}, lines})
		}
		if !merged.Equal(present) {
			rebased = append(rebased, File{f.Path, present, merged})
		}
	}
	taken := placesOf(Compose(onto, rebased))
	rebased = slices.DeleteFunc(rebased, func(f File) bool {
		other, isBlocked := taken.blocking(f)
		if isBlocked {
			clashes = append(clashes, Clash{f, other, []LineRange{{}}})
		}
		return isBlocked
	})
	return rebased, clashes
}

func byPath(files []File) map[string]File {
	index := make(map[string]File, len(files))
	for _, f := range files {
		index[f.Path] = f
	}
	return index
}

// places holds the files that a change leaves, by their own paths and by those of their folders.
type places struct{ files, folders map[string]File }

func placesOf(change []File) places {
	p := places{map[string]File{}, map[string]File{}}
	for _, f := range change {
		if f.After.Mode != Absent {
			p.files[f.Path] = f
			for dir := path.Dir(f.Path); dir != "."; dir = path.Dir(dir) {
				p.folders[dir] = f
			}
		}
	}
	return p
}

// blocking returns a file that needs f's path for a folder, or that lies where f needs one.
func (p places) blocking(f File) (other File, found bool) {
	other, found = p.folders[f.Path]
	for dir := path.Dir(f.Path); dir != "." && !found; dir = path.Dir(dir) {
		other, found = p.files[dir]
	}
	return other, found && f.After.Mode != Absent
}

// Inline is a change whose JSON has its contents, and so needs no [Blobs].
type Inline []File

// An inlineFile has a path that need not be UTF-8.
type inlineFile struct {
	Path          []byte
	Before, After Version
}

// MarshalJSON implements [json.Marshaler].
func (files Inline) MarshalJSON() ([]byte, error) {
	stored := make([]inlineFile, len(files))
	for i, f := range files {
		stored[i] = inlineFile{[]byte(f.Path), f.Before, f.After}
	}
	return json.Marshal(stored)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (files *Inline) UnmarshalJSON(data []byte) error {
	var stored []inlineFile
	err := json.Unmarshal(data, &stored)
	*files = nil
	for _, f := range stored {
		*files = append(*files, File{string(f.Path), f.Before, f.After})
	}
	return err
}
