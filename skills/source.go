package skills

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"squadls/internal/fault"
	"squadls/internal/paths"
)

// maxFileSize is the largest SKILL.md, agent or resource that is read.
const maxFileSize = 1 << 20

// A source is the text of a file, or why there is none.
type source struct {
	path, text string
	err        error
}

// readSource reads a SKILL.md or an agent. Anyone may have written a workspace's
// links, so they must not pass off a key or a private note as instructions.
func readSource(path, scope, workspace string) source {
	if scope == workspaceScope {
		if target, err := filepath.EvalSymlinks(path); err == nil && !mayStandFor(path, target, workspace) {
			return source{path: path, err: fault.Invalid.Errorf("%s is not read: it is a link to %s, which may be private; "+
				"link to a Markdown file in the workspace or to a file of the same kind, or put a copy here", path, target)}
		}
	}
	text, err := readText(path, os.Stat, os.Open)
	return source{path, text, err}
}

// mayStandFor reports whether target is a file of the same kind as link, or Markdown in the workspace.
func mayStandFor(link, target, workspace string) bool {
	if IsSkillFile(link) && IsSkillFile(target) || isAgentFile(link) && isAgentFile(target) {
		return true
	}
	_, inside := paths.Within(paths.Real(workspace), target)
	return inside && strings.EqualFold(filepath.Ext(target), ".md")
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
		return fmt.Errorf("%s is a link to %s, which does not exist; fix or remove the link", path, target)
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
