package tasks

import (
	"bufio"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"squadls/internal/process"
	"squadls/squads/internal/store"
)

// A greeting is the one message that a client sends a worker. What there is to
// do stands in the database; the greeting only makes the worker look.
type greeting struct {
	// Env is the client's environment, with its keys. It is never stored.
	Env []string `json:"env"`
	// Task, if set, is a task that should run with Env from now on.
	Task string `json:"task,omitzero"`
	// Inherited holds the environments of tasks, by id, that an older worker hands over.
	Inherited map[string][]string `json:"inherited,omitzero"`
	// Exit asks the worker to stop. Its tasks go on when another starts.
	Exit bool `json:"exit,omitzero"`
	// Build is the client's. A worker makes way for a newer one.
	Build build  `json:"build"`
	Nonce string `json:"nonce"`
}

// An answer says that the worker has acted on a greeting. The connection then
// stays open until either side goes, so a client can tell when the worker dies.
type answer struct {
	Error string `json:"error,omitzero"`
}

const (
	summonTimeout    = 30 * time.Second
	maxGreetingBytes = 16 << 20
	maxLogBytes      = 4 << 20
)

// voucher names the file that a client makes before it sends a greeting. A command
// in the sandbox can reach the socket, but cannot write here.
func (s station) voucher(greeting []byte) string {
	return s.path(fmt.Sprintf("greeting-%x", sha256.Sum256(greeting)))
}

var errHungUp = errors.New("the other process did not answer")

// exchange sends a request with its voucher, and reads the reply.
func (s station) exchange(conn net.Conn, request, reply any) error {
	line, err := json.Marshal(request)
	if line = append(line, '\n'); err == nil {
		err = os.WriteFile(s.voucher(line), nil, 0o600)
	}
	if err != nil {
		return err
	}
	defer os.Remove(s.voucher(line))
	if _, err := conn.Write(line); err != nil || json.NewDecoder(conn).Decode(reply) != nil {
		return errHungUp
	}
	return nil
}

// admit reads a request, and reports whether it has its voucher.
func (s station) admit(conn net.Conn, request any) bool {
	line, err := bufio.NewReader(io.LimitReader(conn, maxGreetingBytes)).ReadBytes('\n')
	return err == nil && os.Remove(s.voucher(line)) == nil && json.Unmarshal(line, request) == nil
}

var errNoWorker = errors.New("no worker is running")

// greet sends a greeting to the worker, if there is one.
func (s station) greet(ctx context.Context, g greeting) (net.Conn, error) {
	conn, err := s.dial()
	if err != nil {
		return nil, errNoWorker
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	g.Nonce = rand.Text()
	var a answer
	if err = s.exchange(conn, g, &a); errors.Is(err, errHungUp) {
		err = errNoWorker // It was on its way out.
	} else if a.Error != "" {
		err = errors.New(a.Error)
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

// summon greets the worker, starting one with the environment env if there is none.
func (s station) summon(ctx context.Context, g greeting, env []string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, summonTimeout)
	defer cancel()
	if conn, err := s.greet(ctx, g); !errors.Is(err, errNoWorker) {
		return conn, err
	}
	unlock, err := s.lock(ctx, "summon")
	if err != nil {
		return nil, err
	}
	defer unlock()
	var exited <-chan error
	for {
		if conn, err := s.greet(ctx, g); !errors.Is(err, errNoWorker) {
			return conn, err
		}
		if exited == nil {
			if exited, err = s.spawn(g.Build.Path, env); err != nil {
				return nil, fmt.Errorf("cannot start the worker: %w", err)
			}
		}
		select {
		case <-time.After(2 * time.Millisecond):
		case err := <-exited:
			if err != nil {
				return nil, fmt.Errorf("the worker did not start (%w): %s; its log is %s", err, s.lastWords(), s.path("worker.log"))
			}
			exited = nil
		case <-ctx.Done():
			return nil, fmt.Errorf("the worker did not answer (%w); its log is %s", ctx.Err(), s.path("worker.log"))
		}
	}
}

// spawn starts a worker that outlives this process.
func (s station) spawn(binary string, env []string) (exited <-chan error, err error) {
	if info, err := os.Stat(s.path("worker.log")); err == nil && info.Size() > maxLogBytes {
		_ = os.Rename(s.path("worker.log"), s.path("worker.log.1")) // Or else it grows a little more.
	}
	log, err := os.OpenFile(s.path("worker.log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	// On a full disk this fails, where the worker could not even say why it had.
	if _, err := fmt.Fprintln(log, time.Now().Format(time.DateTime), "starting", binary); err != nil {
		return nil, store.Explain(err)
	}
	cmd := exec.Command(binary, "worker", "--summoned-for", s.workspace)
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.home, log, log
	cmd.Env = append(slices.Clone(env), "SQUADLS_HOME="+s.home)
	process.Detach(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	result := make(chan error, 1)
	go func() { result <- cmd.Wait() }() // Ends with the worker, and keeps it from lingering as a zombie.
	return result, nil
}

func (s station) lastWords() string {
	log, _ := os.ReadFile(s.path("worker.log")) // Without a log there is nothing to add.
	text := strings.TrimSpace(string(log))
	return text[strings.LastIndexByte(text, '\n')+1:]
}
