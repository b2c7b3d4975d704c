package acp

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"squadls/internal/fault"
	"squadls/internal/paths"
	"squadls/internal/textfile"
	"squadls/squads/tasks"
)

// readPatience bounds the wait for each buffer, since a decision holds a lock meanwhile.
const readPatience = 30 * time.Second

// An editor is the client's buffers of some files. The protocol cannot list
// those that are unsaved, so it asks for each, and compares it with the disk.
type editor struct {
	peer
	ctx   context.Context
	can   sdk.FileSystemCapabilities
	files []string
}

func (s *session) editor(ctx context.Context, files []string) editor {
	return editor{s.peer, ctx, s.files, files}
}

func (e editor) ID() string { return string(e.id) }

// Buffers returns those with unsaved edits. The client reads any other file from the disk again.
func (e editor) Buffers() map[string]tasks.Buffer {
	edited := map[string]tasks.Buffer{}
	for _, file := range e.files {
		file = paths.Real(file)
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > tasks.MaxAttachmentBytes {
			continue
		}
		data, err := os.ReadFile(file)
		saved, isText := textfile.Text(data)
		if err != nil || !isText {
			continue
		}
		if text, has := e.read(file); has && !textfile.Same(text, saved) {
			edited[file] = tasks.Buffer{Text: text, Edited: true, HadFile: true}
		}
	}
	return edited
}

// read reports false for a file that the client does not have, such as one outside its project.
func (e editor) read(file string) (text string, has bool) {
	if !e.can.ReadTextFile {
		return "", false
	}
	ctx, cancel := context.WithTimeout(e.ctx, readPatience)
	defer cancel()
	response, err := e.conn.ReadTextFile(ctx, sdk.ReadTextFileRequest{SessionId: e.id, Path: file})
	return response.Content, err == nil
}

func (e editor) Replace(ctx context.Context, file, from, to string) error {
	if !e.can.WriteTextFile {
		return fault.EditRefused.Errorf("%s has unsaved edits, and this client lets no agent change them; save it first", filepath.Base(file))
	}
	if now, has := e.read(file); !has || now != from {
		return fmt.Errorf("%s: %w", file, tasks.ErrBufferChanged)
	}
	if _, err := e.conn.WriteTextFile(ctx, sdk.WriteTextFileRequest{SessionId: e.id, Path: file, Content: to}); err != nil {
		return fault.EditRefused.Errorf("the editor did not apply the edit to %s (%w)", filepath.Base(file), err)
	}
	return nil
}
