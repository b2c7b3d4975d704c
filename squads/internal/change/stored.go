package change

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"unicode/utf8"
)

// Blobs holds the contents of files by their SHA-256, so that a change of any
// size can be handled one file at a time.
type Blobs interface {
	Put(ctx context.Context, sum string, data []byte) error
	Get(ctx context.Context, sum string) ([]byte, error)
}

// A Stored is a [File] whose contents are in [Blobs]. It is what goes into JSON.
type Stored struct {
	// Name is the path as text, and RawPath its bytes if those are not UTF-8.
	Name          string `json:"Path"`
	RawPath       []byte `json:",omitzero"`
	Before, After StoredVersion
}

// A StoredVersion is a [Version] whose content is in [Blobs] under Sum.
type StoredVersion struct {
	Mode   Mode
	Access Access `json:",omitzero"`
	Sum    string `json:",omitzero"`
	Within string `json:",omitzero"`
}

// Sum returns the name of v's content in [Blobs], or "" if it has none.
func (v Version) Sum() string {
	if len(v.Data) == 0 {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(v.Data))
}

// Stored returns f as it is once its contents are in [Blobs].
func (f File) Stored() Stored {
	stored := func(v Version) StoredVersion { return StoredVersion{v.Mode, v.Access, v.Sum(), v.Within} }
	s := Stored{Name: Name(f.Path), Before: stored(f.Before), After: stored(f.After)}
	if !utf8.ValidString(f.Path) {
		s.RawPath = []byte(f.Path)
	}
	return s
}

// Store puts f's contents into blobs.
func (f File) Store(ctx context.Context, blobs Blobs) (s Stored, err error) {
	if s = f.Stored(); s.Before.Sum != "" {
		err = blobs.Put(ctx, s.Before.Sum, f.Before.Data)
	}
	if s.After.Sum != "" && err == nil {
		err = blobs.Put(ctx, s.After.Sum, f.After.Data)
	}
	return s, err
}

// Path returns the file's path as the file system has it.
func (s Stored) Path() string { return cmp.Or(string(s.RawPath), s.Name) }

// Load returns the file with its contents.
func (s Stored) Load(ctx context.Context, blobs Blobs) (f File, err error) {
	load := func(stored StoredVersion) Version {
		v := Version{Mode: stored.Mode, Access: stored.Access, Within: stored.Within}
		if stored.Sum != "" && err == nil {
			v.Data, err = blobs.Get(ctx, stored.Sum)
		}
		return v
	}
	f = File{s.Path(), load(s.Before), load(s.After)}
	return f, err
}

// Reverse returns the change that undoes s.
func (s Stored) Reverse() Stored {
	s.Before, s.After = s.After, s.Before
	return s
}

// Empty reports whether s changes nothing.
func (s Stored) Empty() bool {
	return s.Before.Mode == s.After.Mode && s.Before.Sum == s.After.Sum
}

func (s Stored) adds() bool    { return s.Before.Mode == Absent && s.After.Mode != Absent }
func (s Stored) deletes() bool { return s.Before.Mode != Absent && s.After.Mode == Absent }

// LoadAll returns the files with their contents.
func LoadAll(ctx context.Context, blobs Blobs, stored []Stored) (files []File, err error) {
	for _, s := range stored {
		f, err := s.Load(ctx, blobs)
		if err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	return files, nil
}

// StoreAll puts the contents of files into blobs.
func StoreAll(ctx context.Context, blobs Blobs, files []File) (stored []Stored, err error) {
	for _, f := range files {
		s, err := f.Store(ctx, blobs)
		if err != nil {
			return nil, err
		}
		stored = append(stored, s)
	}
	return stored, nil
}
