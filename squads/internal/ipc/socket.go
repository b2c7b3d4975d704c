package ipc

import (
	"bufio"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
)

const (
	// maxSocketPath is the shortest limit of the systems that we run on.
	maxSocketPath   = 103
	maxRequestBytes = 16 << 20
)

// withSocket calls use with an address for the folder's socket.
func withSocket[T any](f Folder, use func(address *net.UnixAddr) (T, error)) (result T, err error) {
	path := f.Path("socket")
	if len(path) > maxSocketPath {
		if runtime.GOOS != "linux" {
			return result, fmt.Errorf("%s is too long a path for a socket; set SQUADLS_HOME to a shorter one", path)
		}
		dir, err := os.Open(f.Path(""))
		if err != nil {
			return result, err
		}
		defer dir.Close()
		path = fmt.Sprintf("/proc/self/fd/%d/socket", dir.Fd())
	}
	return use(&net.UnixAddr{Net: "unix", Name: path})
}

// Dial connects to the folder's socket.
func (f Folder) Dial() (*net.UnixConn, error) {
	return withSocket(f, func(address *net.UnixAddr) (*net.UnixConn, error) {
		return net.DialUnix("unix", nil, address)
	})
}

// Serve opens the folder's socket, in place of any that an earlier process left.
func (f Folder) Serve() (*net.UnixListener, error) {
	_ = os.Remove(f.Path("socket")) // If it is still in the way, listening fails.
	listener, err := withSocket(f, func(address *net.UnixAddr) (*net.UnixListener, error) {
		return net.ListenUnix("unix", address)
	})
	if err == nil {
		listener.SetUnlinkOnClose(false) // The address may not outlive withSocket.
	}
	return listener, err
}

// proofFile names the file that a sender makes before it sends a request. A command in
// the sandbox can reach the socket, but cannot write here. Builds of any age must agree on it.
func (f Folder) proofFile(request []byte) string {
	return f.Path(fmt.Sprintf("greeting-%x", sha256.Sum256(request)))
}

var errHungUp = errors.New("the other process did not answer")

// Exchange sends a request, which must not be the same as any other, and reads the reply.
func (f Folder) Exchange(conn net.Conn, request, reply any) error {
	line, err := json.Marshal(request)
	if line = append(line, '\n'); err == nil {
		err = os.WriteFile(f.proofFile(line), nil, 0o600)
	}
	if err != nil {
		return err
	}
	defer os.Remove(f.proofFile(line))
	if _, err := conn.Write(line); err != nil || json.NewDecoder(conn).Decode(reply) != nil {
		return errHungUp
	}
	return nil
}

// Receive reads a request, and reports whether its sender can write in the folder.
func (f Folder) Receive(conn net.Conn, request any) bool {
	line, err := bufio.NewReader(io.LimitReader(conn, maxRequestBytes)).ReadBytes('\n')
	return err == nil && os.Remove(f.proofFile(line)) == nil && json.Unmarshal(line, request) == nil
}
