// Package handlers turns LSP messages into calls on the core, and what the core
// reports into what an editor shows. Each feature has a file, and a row in one
// of the tables: requests, notifications, methods, commands, actionSources,
// diagnosticSources or assistants.
package handlers

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/fsnotify/fsnotify"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"squadls/internal/fault"
	"squadls/squads/editors"
	"squadls/squads/tasks"
	"squadls/workspace"
)

// requests run concurrently, each on the view that it arrived to.
var requests = map[string]handler{
	protocol.MethodTextDocumentCodeAction:   handle(view.codeActions),
	protocol.MethodTextDocumentCodeLens:     handle(view.codeLenses),
	protocol.MethodTextDocumentCompletion:   handle(view.completion),
	protocol.MethodTextDocumentDefinition:   handle(view.definition),
	protocol.MethodTextDocumentDocumentLink: handle(view.documentLinks),
	protocol.MethodTextDocumentHover:        handle(view.hover),
	protocol.MethodTextDocumentReferences:   handle(view.references),
	protocol.MethodWorkspaceWillRenameFiles: handle(view.willRenameFiles),
	protocol.MethodWorkspaceSymbol:          handle(view.workspaceSymbols),
	protocol.MethodWorkspaceExecuteCommand:  handle(view.executeCommand),
}

// notifications run in wire order, with the session locked. They must never wait for the client.
var notifications = map[string]func(*Session, []byte) error{
	protocol.MethodInitialized:                        on((*Session).initialized),
	protocol.MethodTextDocumentDidOpen:                on((*Session).didOpen),
	protocol.MethodTextDocumentDidChange:              on((*Session).didChange),
	protocol.MethodTextDocumentDidSave:                on((*Session).didSave),
	protocol.MethodTextDocumentDidClose:               on((*Session).didClose),
	protocol.MethodWorkspaceDidChangeWorkspaceFolders: on((*Session).didChangeFolders),
	protocol.MethodWindowWorkDoneProgressCancel:       on((*Session).cancelProgress),
}

// A Session serves one client.
type Session struct {
	ctx     context.Context // ends when the client leaves
	client  jsonrpc2.Conn
	options workspace.Options
	work    sync.WaitGroup

	// Initialize sets these, before anything reads them.
	encoding      protocol.PositionEncodingKind
	showsProgress bool
	presentsTasks bool
	savesBuffers  bool
	isNeovim      bool
	isHelix       bool
	documents     openDocuments
	editorPID     int
	listing       *editors.Listing

	mu sync.Mutex
	state
	closed        bool // no more messages may start work
	projects      map[string]*project
	published     map[uri.URI][]protocol.Diagnostic
	closedFiles   map[uri.URI]bool                  // those among published
	problems      map[uri.URI][]protocol.Diagnostic // of open files, as last checked
	unchecked     map[uri.URI]bool
	checking      bool
	configNotices map[string]string // the last message about each config file
	listed        []*file           // versions that code actions were lately listed for
	expected      map[*expectation]struct{}
	cancels       map[protocol.String]context.CancelFunc // by the token of a progress bar that is no task's
	notes         *fsnotify.Watcher                      // on the folders of opened reviews; nil until the first
}

// state is what requests see of a session. Its files and tasks are replaced, never changed.
type state struct {
	folders  []string // the editor's, with symlinks resolved
	files    map[uri.URI]*file
	tasks    map[string]*shownTask // the active and the undecided
	accepted []tasks.Task          // the latest few, newest first
}

// A view is the state at one moment, which is safe to read with no lock.
type view struct {
	state
	session *Session
}

// NewSession returns a session that lasts until ctx ends.
func NewSession(ctx context.Context, client jsonrpc2.Conn, options workspace.Options) *Session {
	return &Session{
		ctx: ctx, client: client, options: options,
		state:         state{files: map[uri.URI]*file{}, tasks: map[string]*shownTask{}},
		projects:      map[string]*project{},
		published:     map[uri.URI][]protocol.Diagnostic{},
		problems:      map[uri.URI][]protocol.Diagnostic{},
		unchecked:     map[uri.URI]bool{},
		configNotices: map[string]string{},
		cancels:       map[protocol.String]context.CancelFunc{},
		documents:     openDocuments{shown: map[string]string{}},
		expected:      map[*expectation]struct{}{},
	}
}

// Notify applies a notification, or ignores one that it does not know.
func (s *Session) Notify(method string, params []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if apply, ok := notifications[method]; ok && !s.closed {
		return apply(s, params)
	}
	return nil
}

// Request captures the session's state, and returns a function that answers
// from it and must be called once. It returns nil for an unknown method.
func (s *Session) Request(name string, params []byte) func(context.Context) (any, error) {
	answer := requests[name]
	if i := slices.IndexFunc(methods, func(m method) bool { return m.name == name }); i >= 0 {
		answer = methods[i].answer
	}
	if answer == nil {
		return nil
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return func(context.Context) (any, error) { return nil, context.Canceled }
	}
	v := s.viewLocked()
	params = bytes.Clone(params)
	s.work.Add(1)
	return func(ctx context.Context) (any, error) {
		defer s.work.Done()
		return answer(v, ctx, params)
	}
}

func (s *Session) viewLocked() view {
	return view{state{slices.Clone(s.folders), maps.Clone(s.files), maps.Clone(s.tasks), slices.Clone(s.accepted)}, s}
}

// Close waits for the session's work, so its context must have ended, and
// releases its workspaces.
func (s *Session) Close() error {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.work.Wait()

	var errs []error
	if s.listing != nil {
		errs = append(errs, s.listing.Close())
	}
	for _, p := range s.projects {
		errs = append(errs, p.workspace.Close())
	}
	return errors.Join(errs...)
}

type handler func(v view, ctx context.Context, params []byte) (any, error)

func handle[P, R any](answer func(view, context.Context, P) (R, error)) handler {
	return func(v view, ctx context.Context, raw []byte) (any, error) {
		params, err := decode[P](raw)
		if err != nil {
			return nil, err
		}
		return answer(v, ctx, params)
	}
}

func on[P any](apply func(*Session, P) error) func(*Session, []byte) error {
	return func(s *Session, raw []byte) error {
		params, err := decode[P](raw)
		if err != nil {
			return err
		}
		return apply(s, params)
	}
}

func decode[P any](raw []byte) (P, error) {
	var params P
	if err := protocol.Unmarshal(orEmptyObject(raw), &params); err != nil {
		return params, fault.Invalid.Errorf("invalid params: %w", err)
	}
	return params, nil
}

// orEmptyObject reads nothing, null and Lua's empty table as {}.
func orEmptyObject(raw []byte) []byte {
	switch string(bytes.TrimSpace(raw)) {
	case "", "null", "[]":
		return []byte("{}")
	}
	return raw
}
