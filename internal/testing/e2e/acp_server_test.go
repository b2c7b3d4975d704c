package e2e

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"image"
	"image/png"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/coder/acp-go-sdk"

	"squadls/internal/fileuri"
	"squadls/squads/tasks"
)

// A thread is a session in an ACP client.
type thread struct {
	acp.Client // Only the methods below may be called.
	*scene
	conn *acp.ClientSideConnection
	id   acp.SessionId
	quit func()
	kill func()

	mu      sync.Mutex
	buffers map[string]string
	presses []string // the buttons to press, in turn
	shown   strings.Builder
}

func (s *scene) acpClient() *thread {
	c := &thread{scene: s, buffers: map[string]string{}}
	server := s.Command(context.Background(), "acp")
	in, err := server.StdinPipe()
	s.must(err)
	out, err := server.StdoutPipe()
	s.must(err)
	s.must(server.Start())
	c.quit = sync.OnceFunc(func() {
		s.must(in.Close())
		s.must(server.Wait())
	})
	s.t.Cleanup(c.quit)
	c.kill = func() { s.must(server.Process.Signal(syscall.SIGTERM)) }
	c.conn = acp.NewClientSideConnection(c, in, out)
	c.conn.SetLogger(slog.New(slog.DiscardHandler))
	_, err = c.conn.Initialize(s.t.Context(), acp.InitializeRequest{
		ProtocolVersion: 1, ClientCapabilities: acp.ClientCapabilities{Fs: acp.FileSystemCapabilities{ReadTextFile: true, WriteTextFile: true}},
	})
	s.must(err)
	return c
}

func (s *scene) newThread() *thread {
	c := s.acpClient()
	session, err := c.conn.NewSession(s.t.Context(), acp.NewSessionRequest{Cwd: s.Project, McpServers: []acp.McpServer{}})
	s.must(err)
	c.id = session.SessionId
	return c
}

func (c *thread) note(value any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	encoder := json.NewEncoder(&c.shown)
	encoder.SetEscapeHTML(false)
	c.must(encoder.Encode(value))
}

func (c *thread) screen() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.shown.Reset()
	return c.shown.String()
}

func (c *thread) SessionUpdate(_ context.Context, n acp.SessionNotification) error {
	c.note(n.Update)
	return nil
}

func (c *thread) RequestPermission(_ context.Context, request acp.RequestPermissionRequest) (response acp.RequestPermissionResponse, _ error) {
	c.note(request)
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(request.Options, func(o acp.PermissionOption) bool { return len(c.presses) > 0 && o.Name == c.presses[0] })
	if i < 0 {
		c.t.Errorf("got the options %+v, with %q left to press", request.Options, c.presses)
		return response, acp.NewInternalError(nil)
	}
	c.presses, response.Outcome.Selected = c.presses[1:], &acp.RequestPermissionOutcomeSelected{OptionId: request.Options[i].OptionId}
	return response, nil
}

func (c *thread) ReadTextFile(_ context.Context, request acp.ReadTextFileRequest) (acp.ReadTextFileResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if text, isOpen := c.buffers[request.Path]; isOpen {
		return acp.ReadTextFileResponse{Content: text}, nil
	}
	data, err := os.ReadFile(request.Path)
	return acp.ReadTextFileResponse{Content: string(data)}, err
}

func (c *thread) WriteTextFile(_ context.Context, request acp.WriteTextFileRequest) (acp.WriteTextFileResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.buffers[request.Path] = request.Content
	return acp.WriteTextFileResponse{}, os.WriteFile(request.Path, []byte(request.Content), 0o600)
}

func (c *thread) try(blocks ...acp.ContentBlock) (acp.StopReason, error) {
	response, err := c.conn.Prompt(c.t.Context(), acp.PromptRequest{SessionId: c.id, Prompt: blocks})
	return response.StopReason, err
}

// send returns all that is shown during a turn, in which some buttons are pressed.
func (c *thread) send(words string, presses []string, more ...acp.ContentBlock) string {
	c.t.Helper()
	c.mu.Lock()
	c.presses = presses
	c.mu.Unlock()
	reason, err := c.try(append([]acp.ContentBlock{acp.TextBlock(words)}, more...)...)
	shown := c.screen()
	if err != nil || reason != acp.StopReasonEndTurn || len(c.presses) > 0 {
		c.t.Fatalf("%q ended with %s (%v), and %q not pressed:\n%s", words, reason, err, c.presses, shown)
	}
	return shown
}

func (c *thread) newest() tasks.Task {
	var list struct{ Tasks []tasks.Task }
	c.must(json.Unmarshal([]byte(c.mustRun("task", "list", "--json")), &list))
	return list.Tasks[0]
}

func TestACPPromptBecomesAnAcceptedDiff(t *testing.T) {
	t.Parallel()
	s := newStage(t, map[string]string{
		"Hannibal": "submit_plan {\"plan\":\"Use 500\"}\nsubmit_plan {\"plan\":\"Use 50\"}\n" + routeToFace + "\nsay See ![it](http://example.com/a.png)\n" + routeToFace,
		"Face": `ask_user {"question":"Which unit?"}
file_edit {"path":"limits","old":"limit = 3","new":"limit = 50"}
say Raised.
file_ops {"operation":"write","path":"notes","content":"why\n"}`,
	}, map[string]string{"limits": "limit = 3\n\nname = a\n\ntimeout = 1\n"})
	c, file := s.newThread(), filepath.Join(s.Project, "limits")
	c.buffers[file] = "limit = 3\n\nname = unsaved\n\ntimeout = 1\n"
	var picture bytes.Buffer
	s.must(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	_, err := c.conn.SetSessionMode(t.Context(), acp.SetSessionModeRequest{SessionId: c.id, ModeId: "plan"})
	s.must(err)

	shown := c.send("Raise the limit in", []string{"say something else"},
		acp.ResourceLinkBlock("limits", fileuri.Path(file).URI()), acp.ImageBlock(base64.StdEncoding.EncodeToString(picture.Bytes()), "image/png"))
	wantText(t, shown, "available_commands_update", "Use 500", "next message is the answer")
	s.wantPrompt("name = unsaved")
	s.wantPrompt("data:image/png;base64,")
	wantText(t, c.send("Lower", []string{"approve"}), "Use 50", "Face asks: Which unit?")
	shown = c.send("Requests, as in", []string{"Not now"}, embedded(filepath.Join(s.Project, "units"), "a second's worth"))
	s.wantPrompt("a second's worth")
	wantText(t, shown, "is ready", `"type":"diff"`, "limit = 50", "unchecked: no test ran", "file_edit limits", `!\\[it\\]`, "have not changed")

	if strings.Contains(shown, "submit_plan") {
		t.Errorf("the events of earlier turns are shown again: %s", shown)
	}

	// The user has typed on, and that is merged in the client's buffer.
	c.buffers[file] = "limit = 3\n\nname = unsaved\n\ntimeout = 2\n"
	wantText(t, c.send("/show", []string{"Accept"}), "Accepted task")
	if got := c.buffers[file]; got != "limit = 50\n\nname = unsaved\n\ntimeout = 2\n" {
		t.Errorf("the buffer holds %q", got)
	}

	// In another process, the thread goes on with a follow-up.
	c.quit()
	later := s.acpClient()
	listed, err := later.conn.ListSessions(t.Context(), acp.ListSessionsRequest{Cwd: &s.Project})
	if s.must(err); len(listed.Sessions) != 1 {
		t.Fatalf("got %+v", listed)
	}
	later.id = listed.Sessions[0].SessionId
	_, err = later.conn.LoadSession(t.Context(), acp.LoadSessionRequest{SessionId: later.id, Cwd: s.Project, McpServers: []acp.McpServer{}})
	s.must(err)
	wantText(t, later.screen(), "Raise the limit in limits", "Which unit?", "Requests", "is accepted")
	later.send("Say why", []string{"Accept"})
	if notes, _ := os.ReadFile(filepath.Join(s.Project, "notes")); string(notes) != "why\n" {
		t.Errorf("the notes are %q", notes)
	}
	wantText(t, later.send("/revert", nil), "Reverted")
	if _, err := os.Stat(filepath.Join(s.Project, "notes")); err == nil {
		t.Error("the notes are still there")
	}
}

func TestACPCancelStopsATaskAndLeavingDoesNot(t *testing.T) {
	t.Parallel()
	s := newStage(t, map[string]string{
		"Hannibal": "!hold first\n!hold second\n" + routeToFace,
		"Face":     `file_ops {"operation":"write","path":"limits","content":"500\n"}`,
		"*.review": `!repeat submit_review {"approved":false,"comments":"Too high"}`,
	}, map[string]string{"limits": "3\n", ".env": "KEY=made-up\n"})
	c := s.newThread()
	_, err := c.try(acp.TextBlock("Look at"), embedded(filepath.Join(s.Project, ".env"), "KEY=made-up\n"))
	if err == nil || !strings.Contains(err.Error(), "is protected") {
		t.Errorf("got %v for a protected file", err)
	}

	reasons := make(chan acp.StopReason, 2)
	begin := func(words string) {
		reason, _ := c.try(acp.TextBlock(words))
		reasons <- reason
	}
	go begin("Raise it")
	s.must(s.model.AwaitHeld(t.Context(), "first"))
	s.must(c.conn.Cancel(t.Context(), acp.CancelNotification{SessionId: c.id}))
	if reason := <-reasons; reason != acp.StopReasonCancelled {
		t.Errorf("the turn ended with %q", reason)
	}
	go begin("Go on")
	s.must(s.model.AwaitHeld(t.Context(), "second"))
	c.quit()

	// Nor does a signal, which ends the agent in the middle of a turn.
	signalled := s.acpClient()
	signalled.id = c.id
	_, err = signalled.conn.LoadSession(t.Context(), acp.LoadSessionRequest{SessionId: c.id, Cwd: s.Project, McpServers: []acp.McpServer{}})
	s.must(err)
	go func() { _, _ = signalled.try(acp.TextBlock("/show")) }()
	s.until("the turn has begun", func() bool { return strings.Contains(signalled.screen(), "Make the change") })
	signalled.kill()
	<-signalled.conn.Done()
	s.model.Release("second")
	s.reaches(c.newest().ID, tasks.Vetoed)

	// A vetoed diff is shown, and never offered.
	later := s.acpClient()
	later.id = c.id
	_, err = later.conn.LoadSession(t.Context(), acp.LoadSessionRequest{SessionId: c.id, Cwd: s.Project, McpServers: []acp.McpServer{}})
	s.must(err)
	wantText(t, later.send("/show", nil), "is vetoed", "Too high", `"type":"diff"`, "/force")
	s.window(s.Project).onTask("edit", object{"id": c.newest().ID, "path": "limits", "text": "900\n"})
	wantText(t, later.send("/force", nil), "has changed since you opened it")
	wantText(t, later.send("/show", nil), "900")
	wantText(t, later.send("/force", nil), "Accepted task")
	_, err = later.conn.LoadSession(t.Context(), acp.LoadSessionRequest{SessionId: "../config", Cwd: s.Project, McpServers: []acp.McpServer{}})
	if err == nil || !strings.Contains(err.Error(), "there is no session") {
		t.Errorf("got %v for an unknown session", err)
	}
}

func embedded(file, text string) acp.ContentBlock {
	return acp.ResourceBlock(acp.EmbeddedResourceResource{TextResourceContents: &acp.TextResourceContents{Uri: fileuri.Path(file).URI(), Text: text}})
}

func TestACPTakesNoOutlineForTheFile(t *testing.T) {
	t.Parallel()
	s := newStage(t, map[string]string{"Hannibal": routeToFace, "Face": `file_edit {"path":"limits","old":"= 3","new":"= 5"}`}, map[string]string{"limits": "limit = 3\n"})
	s.newThread().send("Raise it in", []string{"Accept"}, embedded(filepath.Join(s.Project, "limits"), "# File outline\nlimit [L1]\n"))
	s.wantPrompt("limit [L1]")
	if text, _ := os.ReadFile(filepath.Join(s.Project, "limits")); string(text) != "limit = 5\n" {
		t.Errorf("the file holds %q", text)
	}
}
