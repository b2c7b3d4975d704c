// Package acp makes the squad an agent in a client of the Agent Client Protocol.
// Like the language server it is a face on the tasks, and has no state but which are whose.
package acp

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"squadls/internal/fault"
	"squadls/internal/paths"
	"squadls/workspace"
)

// Serve answers a client until it hangs up, or ctx ends. Its tasks go on.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options workspace.Options) error {
	a := &agent{life: ctx, options: options, connected: make(chan struct{}), workspaces: map[string]*workspace.Workspace{}, sessions: map[sdk.SessionId]*session{}}
	a.conn = sdk.NewAgentSideConnection(a, out, in)
	a.conn.SetLogger(slog.New(slog.DiscardHandler))
	close(a.connected)
	select {
	case <-a.conn.Done():
	case <-ctx.Done():
	}
	return a.close()
}

// An agent is the [sdk.Agent] of one connection.
type agent struct {
	life      context.Context // ends with a signal
	options   workspace.Options
	conn      *sdk.AgentSideConnection
	connected chan struct{} // closes when conn is set, which reads before it is returned
	// working is read-locked by each request that must not be cut short by the process's end.
	working sync.RWMutex

	mu         sync.Mutex
	files      sdk.FileSystemCapabilities
	workspaces map[string]*workspace.Workspace
	sessions   map[sdk.SessionId]*session
}

func (a *agent) close() (err error) {
	a.working.Lock()
	defer a.working.Unlock()
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, w := range a.workspaces {
		err = errors.Join(err, w.Close())
	}
	return err
}

func (a *agent) Initialize(_ context.Context, request sdk.InitializeRequest) (sdk.InitializeResponse, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.files = request.ClientCapabilities.Fs
	return sdk.InitializeResponse{
		ProtocolVersion: sdk.ProtocolVersionNumber, AuthMethods: []sdk.AuthMethod{},
		AgentInfo: &sdk.Implementation{Name: "squadls", Version: a.options.Version},
		AgentCapabilities: sdk.AgentCapabilities{
			LoadSession: true, PromptCapabilities: sdk.PromptCapabilities{Image: true, EmbeddedContext: true},
			SessionCapabilities: sdk.SessionCapabilities{List: &sdk.SessionListCapabilities{}},
		},
	}, nil
}

func (a *agent) NewSession(ctx context.Context, request sdk.NewSessionRequest) (sdk.NewSessionResponse, error) {
	if info, err := os.Stat(request.Cwd); err != nil || !info.IsDir() || !filepath.IsAbs(request.Cwd) {
		return sdk.NewSessionResponse{}, inWords(fault.Invalid.Errorf("cwd must be the absolute path of a folder, and %q is not", request.Cwd))
	}
	s := a.open(ctx, newRecord(paths.Real(request.Cwd)))
	return sdk.NewSessionResponse{SessionId: s.id, Modes: s.modes()}, nil
}

func (a *agent) LoadSession(ctx context.Context, request sdk.LoadSessionRequest) (sdk.LoadSessionResponse, error) {
	stored, err := loadRecord(a.options.Home, request.SessionId)
	if err != nil {
		return sdk.LoadSessionResponse{}, inWords(err)
	}
	s := a.open(ctx, stored)
	return sdk.LoadSessionResponse{Modes: s.modes()}, inWords(s.replay(ctx))
}

func (a *agent) ListSessions(_ context.Context, request sdk.ListSessionsRequest) (sdk.ListSessionsResponse, error) {
	listed := []sdk.SessionInfo{}
	for _, stored := range allRecords(a.options.Home) {
		if request.Cwd == nil || paths.Real(*request.Cwd) == stored.Workspace {
			listed = append(listed, stored.info())
		}
	}
	return sdk.ListSessionsResponse{Sessions: listed}, nil
}

// open starts a session, whose commands the client is told of once it has the reply to this request.
func (a *agent) open(request context.Context, stored record) *session {
	<-a.connected
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.workspaces[stored.Workspace] == nil {
		a.workspaces[stored.Workspace] = workspace.Open(stored.Workspace, a.options)
	}
	s := &session{
		peer: peer{conn: a.conn, id: stored.ID}, home: a.options.Home, files: a.files,
		tasks: a.workspaces[stored.Workspace].Tasks(), record: stored,
	}
	a.sessions[s.id] = s
	context.AfterFunc(request, func() { s.send(context.WithoutCancel(request), availableCommands()) })
	return s
}

func (a *agent) session(id sdk.SessionId) (*session, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if s := a.sessions[id]; s != nil {
		return s, nil
	}
	return nil, inWords(fault.NotFound.Errorf("there is no open session %q; start or load one", id))
}

func (a *agent) Prompt(ctx context.Context, request sdk.PromptRequest) (sdk.PromptResponse, error) {
	s, err := a.session(request.SessionId)
	if err != nil {
		return sdk.PromptResponse{}, err
	}
	a.working.RLock()
	defer a.working.RUnlock()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(a.life, stop)()
	if err = s.prompt(ctx, request.Prompt); ctx.Err() != nil {
		return sdk.PromptResponse{StopReason: sdk.StopReasonCancelled}, nil
	}
	return sdk.PromptResponse{StopReason: sdk.StopReasonEndTurn}, inWords(err)
}

// Cancel stops the task too. A prompt that only gives way to the next, or loses its client, does not.
func (a *agent) Cancel(ctx context.Context, request sdk.CancelNotification) error {
	s, err := a.session(request.SessionId)
	if err != nil {
		return err
	}
	a.working.RLock()
	defer a.working.RUnlock()
	return s.cancel(context.WithoutCancel(ctx))
}

func (a *agent) SetSessionMode(_ context.Context, request sdk.SetSessionModeRequest) (sdk.SetSessionModeResponse, error) {
	s, err := a.session(request.SessionId)
	if err == nil {
		err = inWords(s.setMode(request.ModeId))
	}
	return sdk.SetSessionModeResponse{}, err
}

// inWords puts an error's words where clients show them.
func inWords(err error) error {
	if err == nil {
		return nil
	}
	failure := sdk.NewInternalError(map[string]fault.Kind{"kind": fault.KindOf(err)})
	failure.Message = fault.InWords(err)
	return failure
}
