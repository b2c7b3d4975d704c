package config

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"squadls/internal/atomicfile"
)

// A source is a config file as it is on disk.
type source struct {
	text     string // UTF-8, with no byte order mark
	encoding encoding.Encoding
	mode     fs.FileMode
}

func readSource(path string) (source, error) {
	s := source{encoding: encoding.Nop, mode: 0o600}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, syscall.ENOTDIR):
		return s, fs.ErrNotExist
	case err != nil:
		return s, err
	case !info.Mode().IsRegular():
		return s, errors.New("it is not a regular file")
	case info.Size() > maxSize:
		return s, errTooLarge
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return s, err
	}
	for mark, marked := range encodings {
		if bytes.HasPrefix(data, []byte(mark)) {
			s.encoding = marked
		}
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	s.text, s.mode = string(data), info.Mode().Perm()
	return s, err
}

// encodings write a file back with the byte order mark that it came with.
var encodings = map[string]encoding.Encoding{
	byteOrderMark: unicode.UTF8BOM,
	"\xff\xfe":    unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"\xfe\xff":    unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

func (s source) write(path string) error {
	data, err := s.encoding.NewEncoder().Bytes([]byte(s.text))
	if err != nil {
		return err
	}
	return atomicfile.Write(path, data, s.mode)
}

// writeRecord writes a file of the home that is for the user's eyes only.
func writeRecord(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(path, data, 0o600)
}

func (p Places) lastGood(path string) string { return p.recordOf("last-good", path, ".toml") }

// remember keeps the version in force, for processes that start while the file is broken or being saved.
func (p Places) remember(path, text string) {
	if kept, err := os.ReadFile(p.lastGood(path)); err != nil || string(kept) != text {
		_ = writeRecord(p.lastGood(path), []byte(text)) // A home that cannot be written is still read.
	}
}
