package change

import (
	"context"
	"io"
	"os"
	"strings"

	"squadls/internal/paths"
)

// An Editor holds files whose text may be ahead of the disk.
type Editor interface {
	// Buffers returns the text of every open buffer, by absolute path.
	Buffers() map[string]string
	// Replace edits an open buffer and verifies the result. After an error the
	// buffer is as it was.
	Replace(ctx context.Context, path, from, to string) error
}

// AsSaved returns the bytes that saving buffer to path would write. Editors
// hide a file's BOM and put it back on saving.
func AsSaved(path, buffer string) []byte {
	if !strings.HasPrefix(buffer, bom) && startsWithBOM(path) {
		return []byte(bom + buffer)
	}
	return []byte(buffer)
}

func startsWithBOM(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false // Opening a pipe would block.
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, len(bom))
	_, err = io.ReadFull(file, head)
	return err == nil && string(head) == bom
}

// A buffer is an open file, under the path that the editor knows it by.
type buffer struct{ path, text string }

// openBuffers returns the editor's buffers by their real paths.
func openBuffers(editor Editor) map[string]buffer {
	if editor == nil {
		return nil
	}
	buffers := map[string]buffer{}
	for path, text := range editor.Buffers() {
		resolved := paths.Real(path)
		if _, taken := buffers[resolved]; !taken || path == resolved {
			buffers[resolved] = buffer{path, text}
		}
	}
	return buffers
}

// shown returns data as b would show it.
func (b buffer) shown(data []byte) string {
	if strings.HasPrefix(b.text, bom) {
		return string(data)
	}
	return strings.TrimPrefix(string(data), bom)
}
