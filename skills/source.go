package skills

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"squadls/internal/fault"
)

// maxFileSize is the largest SKILL.md, agent or resource that is read.
const maxFileSize = 1 << 20

// A source is the text of a file, or why there is none.
type source struct {
	path, text string
	err        error
}

func readSource(path string) source {
	text, err := readText(path, os.Stat, os.Open)
	return source{path, text, err}
}

// readText returns a regular file as UTF-8. Opening anything else, such as a FIFO, could block for ever.
func readText(path string, stat func(string) (fs.FileInfo, error), open func(string) (*os.File, error)) (string, error) {
	switch info, err := stat(path); {
	case err != nil:
		return "", unreadable(path, err)
	case !info.Mode().IsRegular():
		return "", fault.Invalid.Errorf("cannot read %s: it is not a regular file", path)
	case info.Size() > maxFileSize:
		return "", tooLarge(path)
	}
	file, err := open(path)
	if err != nil {
		return "", unreadable(path, err)
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFileSize))
	if err == nil {
		content, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	}
	if err != nil {
		return "", unreadable(path, err)
	}
	return string(content), nil
}

func tooLarge(path string) error {
	return fault.TooLarge.Errorf("%s is over 1 MiB, so it is not loaded; split it into smaller files", path)
}

func unreadable(path string, err error) error {
	if target, linkErr := os.Readlink(path); linkErr == nil && errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is a link to %s, which does not exist; mend or remove the link", path, target)
	}
	return fmt.Errorf("cannot read %s: %w", path, reason(err))
}

// reason returns err without the operation and path that the os package adds.
func reason(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

func digestOf(files []source) [sha256.Size]byte {
	hash := sha256.New()
	for _, file := range files {
		fmt.Fprintf(hash, "%q %v %d\n%s", file.path, file.err, len(file.text), file.text)
	}
	return [sha256.Size]byte(hash.Sum(nil))
}
