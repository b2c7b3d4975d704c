package builtin

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	maxKeptBytes = maxFileBytes // of one command's output, so that file_search can take it
	maxKeptTotal = 256 << 20    // in one folder; the oldest go first
	keptPattern  = "squadls-output-*.log"
)

// A transcript keeps a command's whole output. It stays in memory for as long
// as the output may turn out short enough to show.
type transcript struct {
	dir     string // the system's temp folder if empty
	pending []byte
	file    *os.File
	size    int
	clipped bool
	err     error
}

func (t *transcript) Write(p []byte) (int, error) {
	n := min(len(p), maxKeptBytes-t.size)
	t.pending, t.size, t.clipped = append(t.pending, p[:n]...), t.size+n, t.clipped || n < len(p)
	if len(t.pending) > maxShellOutput*utf8.UTFMax {
		t.flush()
	}
	return len(p), t.err
}

func (t *transcript) flush() {
	if t.err == nil && t.file == nil {
		t.file, t.err = newOutputFile(cmp.Or(t.dir, os.TempDir()))
	}
	if t.err == nil {
		_, t.err = t.file.Write(t.pending)
	}
	t.pending = t.pending[:0]
}

// keep finishes the file, and says where it is.
func (t *transcript) keep() string {
	if t.flush(); t.file != nil {
		t.err = errors.Join(t.err, t.file.Close())
	}
	return whereKept(t.file, t.clipped, t.err)
}

func whereKept(file *os.File, clipped bool, err error) string {
	switch {
	case err != nil:
		return fmt.Sprintf("The whole output could not be kept: %v", err)
	case clipped:
		return fmt.Sprintf("The first %d MiB of the output are in %s (use file_search or file_ops).", maxKeptBytes>>20, file.Name())
	}
	return fmt.Sprintf("The whole output is in %s (use file_search or file_ops).", file.Name())
}

// newOutputFile makes a private file, and room for it.
func newOutputFile(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	var kept []fs.FileInfo
	names, _ := fs.Glob(os.DirFS(dir), keptPattern) // The pattern is valid.
	for _, name := range names {
		if info, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			kept = append(kept, info)
		}
	}
	slices.SortFunc(kept, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	total := int64(maxKeptBytes)
	for _, info := range kept {
		if total += info.Size(); total > maxKeptTotal {
			_ = os.Remove(filepath.Join(dir, info.Name())) // It may be another user's.
		}
	}
	// Letters, since redaction could take a run of digits for a card number.
	name := strings.Replace(keptPattern, "*", strings.ToLower(rand.Text()[:10]), 1)
	return os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

// withoutBinary takes the bytes of a file such as an image out of a command's output. NULs
// alone may only part names, and stray bytes alone may be text in another encoding.
func withoutBinary(output string) string {
	if !strings.ContainsRune(output, 0) || !strings.ContainsRune(output, utf8.RuneError) {
		return output
	}
	const signs = "\x00\ufffd"
	start := strings.LastIndexByte(output[:strings.IndexAny(output, signs)], '\n') + 1
	_, after, _ := strings.Cut(output[strings.LastIndexAny(output, signs):], "\n")
	return output[:start] + "[binary output, not shown; to see an image, read its file with file_ops]\n" + after
}
