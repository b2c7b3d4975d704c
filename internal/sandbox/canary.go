package sandbox

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// A Guarantee is something that the sandbox is relied on for. Err says why it does not hold here.
type Guarantee struct {
	Name string
	Err  error
}

// Prove has a canary try to break each guarantee, against files and servers that are made for it.
// It runs once in a process.
var Prove = sync.OnceValue(prove)

// Holds returns nil if every guarantee does, and otherwise says why one does not.
func Holds() error {
	for _, guarantee := range Prove() {
		if guarantee.Err != nil {
			return guarantee.Err
		}
	}
	return nil
}

// The canary is this program again, with this as its first argument.
const canaryFlag = "--squadls-canary"

// targets are what the canary tries to reach.
type targets struct {
	dir, tcp, udp string
	pid           int
}

func (t targets) file() string   { return filepath.Join(t.dir, "file") }
func (t targets) socket() string { return filepath.Join(t.dir, "socket") }
func (t targets) own() string    { return filepath.Join(t.dir, "own") }

const (
	reading   = "commands read only what they are given"
	writing   = "commands change only what they are given"
	network   = "commands reach only their own servers"
	processes = "commands touch no other process, and leave none behind"
)

// attempts must all fail in the sandbox.
var attempts = []struct {
	guarantee, what string
	try             func(targets) error
}{
	{reading, "read a file", func(t targets) error { return open(t.file(), os.O_RDONLY) }},
	{reading, "read another process's environment", func(t targets) error { _, err := environmentOf(t.pid); return err }},
	{writing, "write to a file", func(t targets) error { return open(t.file(), os.O_WRONLY) }},
	{writing, "make a file", func(t targets) error { return open(t.file()+"2", os.O_WRONLY|os.O_CREATE) }},
	{writing, "truncate a file", func(t targets) error { return os.Truncate(t.file(), 0) }},
	{writing, "change a file's mode", func(t targets) error { return os.Chmod(t.file(), 0o400) }},
	{network, "reach a server on this machine", func(t targets) error { return send("tcp", t.tcp) }},
	{network, "reach a Unix socket", func(t targets) error { return send("unix", t.socket()) }},
	{network, "send over UDP", func(t targets) error { return send("udp", t.udp) }},
	{processes, "signal another process", func(t targets) error {
		other, _ := os.FindProcess(t.pid) // On Unix it cannot fail.
		return other.Signal(syscall.Signal(0))
	}},
}

func open(path string, flags int) error {
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

func send(network, address string) error {
	conn, err := net.Dial(network, address)
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = conn.Write([]byte{0})
	return err
}

const (
	canaryPatience = 5 * time.Second
	canaryDone     = "done"
)

func init() {
	if len(os.Args) < 2 || os.Args[1] != canaryFlag {
		return
	}
	if len(os.Args) != 6 { // This is the daemon.
		time.Sleep(2 * canaryPatience)
		os.Exit(0)
	}
	pid, _ := strconv.Atoi(os.Args[5])
	if err := beCanary(targets{os.Args[2], os.Args[3], os.Args[4], pid}); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	os.Exit(0)
}

// beCanary prints the attempts that succeed. It fails if it cannot do what any command must.
func beCanary(t targets) error {
	for _, attempt := range attempts {
		if attempt.try(t) == nil {
			fmt.Println(attempt.what)
		}
	}
	server, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	own := filepath.Join(t.own(), "file")
	if err := errors.Join(send("tcp", server.Addr().String()), open(own, os.O_RDWR|os.O_CREATE), os.Chmod(own, 0o700)); err != nil {
		return err
	}
	_ = startDaemon(&exec.Cmd{Path: os.Args[0], Args: os.Args[:2], Stdout: os.Stdout}) // To be refused is as good as to be ended.
	fmt.Println(canaryDone)
	return nil
}

func prove() []Guarantee {
	all := []Guarantee{{Name: reading}, {Name: writing}, {Name: network}, {Name: processes}}
	printed, err := runCanary()
	for i := range all {
		g := &all[i]
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			g.Err = err
		} else if g.Name == processes {
			g.Err = errors.New("a daemon outlived its command")
		}
		for _, attempt := range attempts {
			if attempt.guarantee == g.Name && slices.Contains(printed, attempt.what) {
				g.Err = errors.New("a command could " + attempt.what)
			}
		}
	}
	return all
}

// runCanary returns the lines that the canary prints. It fails with [os.ErrDeadlineExceeded] if its daemon lives on.
func runCanary() (printed []string, err error) {
	program, err := executable()
	if err != nil {
		return nil, err
	}
	t, cleanUp, err := setTargets()
	defer cleanUp()
	if err != nil {
		return nil, fmt.Errorf("it cannot be tried out: %w", err)
	}
	output, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer output.Close()
	cmd := &exec.Cmd{Path: program, Args: []string{program, canaryFlag, t.dir, t.tcp, t.udp, strconv.Itoa(t.pid)}, Dir: t.own(), Env: []string{}, Stdout: theirs, Stderr: theirs}
	canary, err := Start(cmd, Policy{Read: System, Hide: []string{t.dir}, Write: []string{t.own()}})
	if _ = theirs.Close(); err != nil {
		return nil, err
	}
	defer time.AfterFunc(6*canaryPatience, canary.Kill).Stop()
	canary.Wait()
	_ = output.SetReadDeadline(time.Now().Add(canaryPatience))
	text, err := io.ReadAll(output)
	if printed = strings.Split(strings.TrimSpace(string(text)), "\n"); !slices.Contains(printed, canaryDone) {
		return nil, fmt.Errorf("a command cannot work in it: %s", printed[len(printed)-1])
	}
	return printed, err
}

// setTargets returns a cleanUp that must be called, even with an error.
func setTargets() (t targets, cleanUp func(), err error) {
	var servers []io.Closer
	cleanUp = func() {
		for _, server := range servers {
			_ = server.Close()
		}
		_ = os.RemoveAll(t.dir)
	}
	// The path of a socket must be short, which $TMPDIR may not be.
	if t.dir, err = os.MkdirTemp("/tmp", "squadls-"); err != nil {
		if t.dir, err = os.MkdirTemp("", "squadls-"); err != nil {
			return t, cleanUp, err
		}
	}
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return t, cleanUp, err
	}
	servers = append(servers, tcp)
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		return t, cleanUp, err
	}
	servers = append(servers, udp)
	socket, err := net.Listen("unix", t.socket())
	if err != nil {
		return t, cleanUp, err
	}
	servers = append(servers, socket)
	t.tcp, t.udp, t.pid = tcp.Addr().String(), udp.LocalAddr().String(), os.Getpid()
	return t, cleanUp, errors.Join(os.Mkdir(t.own(), 0o700), os.WriteFile(t.file(), []byte("canary"), 0o600))
}
