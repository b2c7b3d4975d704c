// Package external makes an agent that speaks ACP, such as the Copilot CLI, look
// like a model. Whenever the agent calls one of our tools or asks for a permission,
// it is left waiting, and that is its reply: a tool call, which the caller runs as
// it would any model's, and answers with the next turn.
package external

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/acp-go-sdk"

	"squadls/internal/process"
	"squadls/squads/internal/llm"
	"squadls/tools"
	"squadls/tools/confine"
)

const (
	startTimeout = 2 * time.Minute
	// exitPatience lets an agent that has hung up exit by itself, and so say why.
	exitPatience = 3 * time.Second
	// defaultSilence is long, since an agent says nothing while its own commands run.
	defaultSilence = 30 * time.Minute
)

// A Config says how to run an agent.
type Config struct {
	Model   llm.Model
	Key     string
	Box     confine.Box
	Version string
	// Tools are those of its role. It is served the ones that it lacks.
	Tools []tools.Info
	// Read returns a file that the agent has been permitted to read.
	Read func(path string) (string, error)
	// OnProgress is told of what the agent does without asking: as it starts, and when it is done. An error ends the session.
	OnProgress func(title string, done bool) error
}

// A Session is one run of an agent's process.
type Session struct {
	Config
	ctx   context.Context
	end   context.CancelCauseFunc
	work  sync.WaitGroup
	conn  *acp.ClientSideConnection
	id    acp.SessionId
	heard chan struct{} // told of any sign of life

	served     map[string]tools.Info // by the names under which it gets them
	sees       bool                  // it says that it takes images
	tellsLogin bool                  // it can be asked whether it is logged in

	stopping atomic.Bool // it has been told to give up its call
	asking   atomic.Bool // the user, about a host or the sandbox

	meter meter

	requests chan *request
	turns    chan turnEnd
	// Only Reply uses these.
	pending *request
	untold  []string // what the agent has yet to hear, in a prompt of its own

	mu    sync.Mutex
	text  strings.Builder
	calls map[acp.ToolCallId]*toolCall
}

// Start runs the agent and opens a session with it. The session must be closed.
func Start(ctx context.Context, config Config) (*Session, error) {
	s := &Session{Config: config, heard: make(chan struct{}, 1), requests: make(chan *request), turns: make(chan turnEnd, 1), calls: map[acp.ToolCallId]*toolCall{}}
	s.ctx, s.end = context.WithCancelCause(context.WithoutCancel(ctx))
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	s.work.Go(func() { s.limitStart(ctx, cancel) })
	listener, err := net.Listen("tcp", "127.0.0.1:0") // The sandbox has to know it before the agent starts.
	if err != nil {
		s.end(err)
		return nil, err
	}
	context.AfterFunc(s.ctx, func() { _ = listener.Close() })
	how, preset := launch{Config: &s.Config}, presetOf(s.Model)
	s.served, s.meter.cumulative = preset.lacking(s.Tools), preset.cumulative
	if len(s.served) > 0 {
		how.server = s.serveTools(listener)
	}
	if err = preset.prepare(&how); err == nil {
		s.spawn(how, listener)
		if err = s.open(ctx, how); err != nil {
			err = s.explain(ctx, err)
		}
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Session) limitStart(ctx context.Context, cancel context.CancelCauseFunc) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.ctx.Done():
			return
		case <-time.After(startTimeout):
			if !s.asking.Load() {
				cancel(fmt.Errorf("it did not answer within %s", startTimeout))
			}
		}
	}
}

// Close ends the agent and all that it started.
func (s *Session) Close() {
	s.end(nil)
	s.work.Wait()
}

func (s *Session) spawn(how launch, listener net.Listener) {
	input, toAgent := io.Pipe()
	fromAgent, output := io.Pipe()
	context.AfterFunc(s.ctx, func() { _ = errors.Join(input.Close(), toAgent.Close(), fromAgent.Close()) })
	// Agents give their commands sessions of their own, which would be missed where there is no sandbox.
	marker := "SQUADLS_SESSION=" + rand.Text()
	command := process.Command{Args: how.args, Env: append(how.env, marker), Input: input, Stdout: output, MaxOutput: 1000, Hangup: func() { _ = output.Close() }}
	s.conn = acp.NewClientSideConnection(client{s}, toAgent, fromAgent)
	s.conn.SetLogger(slog.New(slog.DiscardHandler))
	s.work.Go(func() {
		outcome, err := s.run(command, how.blank, listener)
		process.EndMarked(marker)
		switch {
		case errors.Is(err, exec.ErrNotFound):
			err = fmt.Errorf("%s is not on the PATH; install it, or name it with command in its provider's table", s.Model.Provider.Command[0])
		case err == nil:
			err = fmt.Errorf("it stopped: %s", outcome)
		}
		s.end(err)
	})
	s.work.Go(s.endAfterHangup)
}

// endAfterHangup ends an agent that runs on, though it can no longer be heard.
func (s *Session) endAfterHangup() {
	select {
	case <-s.conn.Done():
	case <-s.ctx.Done():
	}
	select {
	case <-time.After(exitPatience):
		s.end(errors.New("it closed its output, or sent more than can be read (10 MiB in a message)"))
	case <-s.ctx.Done():
	}
}

func (s *Session) open(ctx context.Context, how launch) error {
	hello, err := s.conn.Initialize(ctx, acp.InitializeRequest{
		ProtocolVersion:    acp.ProtocolVersionNumber,
		ClientInfo:         &acp.Implementation{Name: serverName, Version: s.Version},
		ClientCapabilities: acp.ClientCapabilities{Fs: acp.FileSystemCapabilities{ReadTextFile: true, WriteTextFile: true}},
	})
	if err != nil {
		return err
	}
	// The Copilot CLI drops servers on stdio without a word, and HTTP needs no process of ours.
	if !hello.AgentCapabilities.McpCapabilities.Http {
		return errors.New("it cannot use MCP servers over HTTP, which is how it gets the squad's tools; upgrade it")
	}
	s.sees, s.tellsLogin = hello.AgentCapabilities.PromptCapabilities.Image, hello.AgentCapabilities.Auth.Status != nil
	servers := []acp.McpServer{}
	if how.server != nil {
		servers = append(servers, acp.McpServer{Http: how.server})
	}
	session, err := s.conn.NewSession(ctx, acp.NewSessionRequest{Cwd: s.Box.Dir, McpServers: servers, Meta: how.meta})
	if err != nil {
		return err
	}
	s.id = session.SessionId
	if how.mode != "" {
		if _, err := s.conn.SetSessionMode(ctx, acp.SetSessionModeRequest{SessionId: s.id, ModeId: how.mode}); err != nil {
			return fmt.Errorf("it cannot be put in the mode in which it asks for permission: %w", err)
		}
	}
	if s.Model.Name == llm.DefaultName || how.hasModel {
		return nil
	}
	return s.chooseModel(ctx, session.ConfigOptions)
}

// CheckLogin fails if the agent says that it is logged out. Some open a session all the same.
func (s *Session) CheckLogin() error {
	if !s.tellsLogin {
		return nil
	}
	ctx, cancel := context.WithTimeout(s.ctx, startTimeout)
	defer cancel()
	status, err := s.conn.UnstableAuthStatus(ctx, acp.UnstableAuthStatusRequest{})
	if err == nil && status.State == acp.UnstableAuthStateUnauthenticated {
		return s.explain(s.ctx, acp.NewAuthRequired(nil))
	}
	return nil
}

func (s *Session) chooseModel(ctx context.Context, options []acp.SessionConfigOption) error {
	for _, option := range options {
		if choice := option.Select; choice != nil && choice.Category != nil && *choice.Category == acp.SessionConfigOptionCategoryModel {
			_, err := s.conn.SetSessionConfigOption(ctx, acp.SetSessionConfigOptionRequest{
				ValueId: &acp.SetSessionConfigOptionValueId{SessionId: s.id, ConfigId: choice.Id, Value: acp.SessionConfigValueId(s.Model.Name)},
			})
			return err
		}
	}
	return fmt.Errorf("it offers no choice of model; use the name %q, and choose one in its own settings", llm.DefaultName)
}

// explain names the cause of a failed request.
func (s *Session) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	select {
	case <-s.conn.Done(): // The session is about to end, with a better cause.
		<-s.ctx.Done()
	default:
	}
	if s.ctx.Err() != nil {
		err = context.Cause(s.ctx)
	} else if refusal, ok := errors.AsType[*acp.RequestError](err); ok && refusal.Code == acp.NewAuthRequired(nil).Code {
		provider, _, _ := strings.Cut(s.Model.Ref, "/")
		err = fmt.Errorf("it is not logged in; run %q in a terminal, and log in there. It gets a provider's key only if api_key_env in [providers.%s] names the variable", cmp.Or(presetOf(s.Model).login, s.Model.Provider.Command[0]), provider)
	}
	return fmt.Errorf("%s: %w", s.Model.Ref, err)
}
