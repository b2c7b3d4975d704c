package ipc

import (
	"encoding/json"
	"errors"
	"io"
	"testing"
)

func TestOnlyWhoeverCanWriteInTheFolderIsHeard(t *testing.T) {
	folder := ForWorkspace(t.TempDir(), "/project", "")
	if _, err := folder.Hello(t.Context(), Hello{}); !errors.Is(err, ErrNoWorker) {
		t.Fatalf("with no worker: %v", err)
	}
	createErr := folder.Create()
	listener, err := folder.Serve()
	if err := errors.Join(createErr, err); err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			if hello := (Hello{}); folder.Receive(conn, &hello) {
				_ = json.NewEncoder(conn).Encode(Reply{Error: "heard " + hello.Task})
			}
			_ = conn.Close()
		}
	}()

	if _, err := folder.Hello(t.Context(), Hello{Task: "k3f9"}); err == nil || err.Error() != "heard k3f9" {
		t.Errorf("a client got %v", err)
	}
	conn, err := folder.Dial()
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	err = json.NewEncoder(conn).Encode(Hello{Task: "k3f9"})
	if reply, _ := io.ReadAll(conn); len(reply) > 0 || err != nil {
		t.Errorf("a bare request got %q, %v", reply, err)
	}
}
