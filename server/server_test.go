package server

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"go.uber.org/goleak"
)

// A faultySession does what the real one should never do, on request.
type faultySession struct{ notes int }

func (*faultySession) Initialize([]byte) (any, error) { return nil, nil }
func (*faultySession) Close() error                   { return nil }

func (s *faultySession) Notify(method string, _ []byte) error {
	if method == "panic" {
		panic("in a notification")
	}
	s.notes++
	return errors.New("a notification failed")
}

func (s *faultySession) Request(method string, _ []byte) func(context.Context) (any, error) {
	if method == "panicAtOnce" {
		panic("at once")
	}
	notes := s.notes
	return func(context.Context) (any, error) {
		if method == "panic" {
			panic("later")
		}
		return notes, nil
	}
}

func TestServerOutlivesPanicsAndKeepsOrder(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	serverIn, input := io.Pipe()
	output, serverOut := io.Pipe()
	served := make(chan error)
	go func() {
		served <- serve(t.Context(), serverIn, serverOut, func(context.Context, jsonrpc2.Conn) session { return &faultySession{} })
	}()

	replies := bufio.NewReader(output)
	send := func(fields string) {
		body := `{"jsonrpc":"2.0",` + fields + `}`
		if _, err := fmt.Fprintf(input, "Content-Length: %d\r\n\r\n%s", len(body), body); err != nil {
			t.Fatal(err)
		}
	}
	check := func(method, want string) {
		t.Helper()
		send(`"id":1,"method":"` + method + `"`)
		var length int
		if _, err := fmt.Fscanf(replies, "Content-Length: %d\n\n", &length); err != nil {
			t.Fatal(err)
		}
		if reply, err := io.ReadAll(io.LimitReader(replies, int64(length))); err != nil || !strings.Contains(string(reply), want) {
			t.Fatalf("%s: got %s, %v; want %s", method, reply, err, want)
		}
	}

	check("initialize", `"result":null`)
	check("panic", `"code":-32603`)
	check("panicAtOnce", `"code":-32603`)
	send(`"method":"panic"`)
	for range 20 {
		send(`"method":"note"`)
	}
	check("count", `"result":20`)

	if err := errors.Join(input.Close(), <-served); err != nil {
		t.Error(err)
	}
}
