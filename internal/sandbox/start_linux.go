//go:build amd64 || arm64

package sandbox

import (
	"encoding/gob"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// self stays this very program, even when an upgrade has replaced its file.
const self = "/proc/self/exe"

func executable() (string, error) { return self, nil }

// A job is a command for a supervisor. It comes over a connection of its own, which
// is answered with an error's text and then a [Result]. Ending it kills the command.
type job struct {
	Path, Dir string
	Args, Env []string
	Policy    Policy
	Level     int
}

// idle holds the control sockets of supervisors that have no command. Starting one takes longer than most commands do.
var idle = make(chan *os.File, 4)

type supervised struct {
	control *os.File
	conn    *net.UnixConn
	replies *gob.Decoder
}

func start(cmd *exec.Cmd, policy Policy) (Process, error) {
	level, err := landlockLevel()
	if err != nil || cmd.Err != nil {
		return nil, errors.Join(err, cmd.Err)
	}
	p := new(supervised)
	if err := p.connect(cmd.Stdin, cmd.Stdout, cmd.Stderr); err != nil {
		return nil, fmt.Errorf("cannot start the sandbox's supervisor: %w", err)
	}
	var failure string
	if err = gob.NewEncoder(p.conn).Encode(job{cmd.Path, cmd.Dir, cmd.Args, cmd.Environ(), policy, level}); err == nil {
		err = p.replies.Decode(&failure)
	}
	if err == nil && failure == "" {
		return p, nil
	}
	_, _ = p.conn.Close(), p.control.Close()
	if err != nil {
		return nil, fmt.Errorf("the sandbox's supervisor has ended: %w", err)
	}
	return nil, errors.New(failure)
}

// connect hands a supervisor the command's streams, and its end of the job's connection.
func (p *supervised) connect(streams ...any) error {
	ours, theirs, err := socketPair(unix.SOCK_STREAM)
	if err != nil {
		return err
	}
	defer ours.Close()
	defer theirs.Close()
	fds := []int{int(theirs.Fd())}
	for _, stream := range streams {
		file, isFile := stream.(*os.File)
		if !isFile {
			if file, err = os.OpenFile(os.DevNull, os.O_RDWR, 0); err != nil {
				return err
			}
			defer file.Close()
		}
		fds = append(fds, int(file.Fd()))
	}
	if p.control, err = handOver(fds); err != nil {
		return err
	}
	conn, err := net.FileConn(ours)
	if err != nil {
		return errors.Join(err, p.control.Close())
	}
	p.conn, p.replies = conn.(*net.UnixConn), gob.NewDecoder(conn)
	return nil
}

func handOver(fds []int) (control *os.File, err error) {
	for fresh := false; !fresh; {
		select {
		case control = <-idle:
		default:
			if control, err = spawnSupervisor(); err != nil {
				return nil, err
			}
			fresh = true
		}
		if err = unix.Sendmsg(int(control.Fd()), []byte{0}, unix.UnixRights(fds...), nil, unix.MSG_NOSIGNAL); err == nil {
			return control, nil
		}
		_ = control.Close() // Someone has killed that one.
	}
	return nil, err
}

func spawnSupervisor() (control *os.File, err error) {
	control, theirs, err := socketPair(unix.SOCK_SEQPACKET)
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	cmd := &exec.Cmd{Path: self, Args: []string{supervisorName}, Env: []string{}, Dir: "/", Stdin: theirs, SysProcAttr: &syscall.SysProcAttr{Setsid: true}}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, control.Close())
	}
	go func() { _ = cmd.Wait() }() // It ends when its control socket closes.
	return control, nil
}

func socketPair(kind int) (ours, theirs *os.File, err error) {
	fds, err := unix.Socketpair(unix.AF_UNIX, kind|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	return os.NewFile(uintptr(fds[0]), "socket"), os.NewFile(uintptr(fds[1]), "socket"), nil
}

func (p *supervised) Kill() { _ = p.conn.CloseWrite() }

func (p *supervised) Wait() (result Result) {
	defer p.conn.Close()
	if p.replies.Decode(&result) != nil {
		_ = p.control.Close()
		return Result{ExitCode: -1}
	}
	select {
	case idle <- p.control:
	default:
		_ = p.control.Close()
	}
	return result
}

func environmentOf(pid int) ([]byte, error) { return os.ReadFile(procPath(pid, "environ")) }
