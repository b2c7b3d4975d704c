// Package fakeeditor is a plain LSP client for a real "squadls serve" process,
// for tests and the demo. It shares no protocol code with the server, so that
// it can judge it.
package fakeeditor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"

	"squadls/internal/fileuri"
)

// An Editor is one window. Its methods take absolute paths.
type Editor struct {
	// Options are sent by Initialize.
	Options Object
	// Button is the one that is clicked on any message that has some.
	Button string

	stderr strings.Builder
	ended  chan struct{} // closed once the server has exited
	exit   error

	writing sync.Mutex
	input   io.WriteCloser

	// editing keeps each change to a buffer together with its notification.
	editing sync.Mutex
	buffers map[string]*Buffer
	utf8    bool
	onEdit  func() Reaction

	mu       sync.Mutex
	screen   Screen
	changed  chan struct{} // closed and replaced when the screen changes
	replies  map[int]chan message
	lastID   int
	onInvoke func(name string, arguments json.RawMessage) (any, error)
}

// Launch starts server, which is a "squadls serve" command, and sends it nothing.
func Launch(server *exec.Cmd) (*Editor, error) {
	e := &Editor{
		ended:   make(chan struct{}),
		buffers: map[string]*Buffer{},
		screen:  Screen{Diagnostics: map[string][]Diagnostic{}},
		changed: make(chan struct{}),
		replies: map[int]chan message{},
	}
	server.Stderr = &e.stderr
	var err error
	if e.input, err = server.StdinPipe(); err != nil {
		return nil, err
	}
	output, err := server.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := server.Start(); err != nil {
		return nil, err
	}
	go func() {
		defer close(e.ended)
		if err := errors.Join(e.receive(output), server.Wait()); err != nil {
			e.exit = fmt.Errorf("squadls serve: %w\n%s", err, e.stderr.String())
		}
	}()
	return e, nil
}

// Object is a JSON object.
type Object = map[string]any

// Initialize introduces the editor, with positions in "utf-8" or "utf-16".
func (e *Editor) Initialize(ctx context.Context, encoding string, folders ...string) error {
	e.utf8 = encoding == "utf-8"
	var named []Object
	for _, folder := range folders {
		named = append(named, Object{"uri": URI(folder), "name": folder})
	}
	err := e.Call(ctx, "initialize", Object{
		"workspaceFolders":      named,
		"initializationOptions": e.Options,
		"capabilities": Object{
			"general":   Object{"positionEncodings": []string{encoding}},
			"window":    Object{"workDoneProgress": true, "showDocument": Object{"support": true}},
			"workspace": Object{"applyEdit": true, "workspaceEdit": Object{"documentChanges": true}},
		},
	}, nil)
	if err != nil {
		return err
	}
	return e.Notify("initialized", Object{})
}

// Quit leaves as the protocol asks, and returns the error of [Editor.Wait].
func (e *Editor) Quit(ctx context.Context) error {
	return errors.Join(e.Call(ctx, "shutdown", nil, nil), e.Notify("exit", nil), e.Close())
}

// Close ends the server's input with no farewell, and returns the error of [Editor.Wait].
func (e *Editor) Close() error {
	_ = e.input.Close() // It is closed already if the server has exited.
	return e.Wait()
}

// Wait waits for the server to exit. An error holds its status and its log.
func (e *Editor) Wait() error {
	<-e.ended
	return e.exit
}

// URI returns the URI of a file or folder.
func URI(path string) string { return fileuri.Path(path).URI() }
