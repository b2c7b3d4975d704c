package ipc

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
)

// A Hello is the one message that a client sends a worker. What there is to
// do stands in the database; the hello only makes the worker look.
type Hello struct {
	// Env is the client's environment, with its keys. It is never stored.
	Env []string `json:"env"`
	// Task, if set, is a task that should run with Env from now on.
	Task string `json:"task,omitzero"`
	// Inherited holds the environments of tasks, by id, that an older worker hands over.
	Inherited map[string][]string `json:"inherited,omitzero"`
	// Exit asks the worker to stop. Its tasks go on when another starts.
	Exit bool `json:"exit,omitzero"`
	// Build is the client's. A worker makes way for a newer one.
	Build Build  `json:"build"`
	Nonce string `json:"nonce"`
}

// A Reply says that the worker has acted on a hello. The connection then
// stays open until either side goes, so a client can tell when the worker dies.
type Reply struct {
	Error string `json:"error,omitzero"`
}

// ErrNoWorker is the error of a hello that nobody heard.
var ErrNoWorker = errors.New("no worker is running")

// Hello sends a hello to the worker, if there is one.
func (f Folder) Hello(ctx context.Context, hello Hello) (net.Conn, error) {
	conn, err := f.Dial()
	if err != nil {
		return nil, ErrNoWorker
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	hello.Nonce = rand.Text()
	var reply Reply
	if err = f.Exchange(conn, hello, &reply); errors.Is(err, errHungUp) {
		err = ErrNoWorker // It was on its way out.
	} else if reply.Error != "" {
		err = errors.New(reply.Error)
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}
