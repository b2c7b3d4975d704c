package sandbox

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"squadls/internal/paths"
	"squadls/internal/testing/need"
)

// What gets out is tried through the real binary. These are the things that must still work.
var ordinary = map[string]func() error{
	"its own servers": func() (err error) {
		for _, address := range []string{"tcp 127.0.0.1:0", "tcp :0", "unix socket", "unix @squadls-" + fmt.Sprint(os.Getpid())} {
			network, address, _ := strings.Cut(address, " ")
			server, listenErr := net.Listen(network, address)
			if listenErr != nil {
				return listenErr
			}
			err = errors.Join(err, send(network, server.Addr().String()))
			conn, acceptErr := server.Accept()
			if err = errors.Join(err, acceptErr); err == nil {
				_, err = io.ReadFull(conn, make([]byte, 1))
			}
		}
		return err
	},
	"a port that was bound and closed": func() error {
		fd, _ := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
		_ = unix.Bind(fd, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}})
		name, err := unix.Getsockname(fd)
		if err = errors.Join(err, unix.Close(fd)); err != nil {
			return err
		}
		address := fmt.Sprint("127.0.0.1:", name.(*unix.SockaddrInet4).Port)
		if err := send("tcp", address); !errors.Is(err, unix.ECONNREFUSED) {
			return fmt.Errorf("before it listens: %w", err)
		}
		_, err = net.Listen("tcp", address)
		return err
	},
	"many sockets": func() error {
		for range 3000 {
			fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
			if err = errors.Join(err, unix.Close(fd)); err != nil {
				return err
			}
		}
		return nil
	},
	"interfaces": func() error { _, err := net.Interfaces(); return err },
	"modes and times": func() error {
		then := time.Unix(1e9, 5000)
		file, err := os.Create("file")
		err = errors.Join(err, os.Symlink("/etc/passwd", "link"), os.Lchown("link", os.Getuid(), -1), file.Chmod(0o600), os.Chmod("file", 0o751),
			os.Truncate("file", 3), syscall.Utimes("file", make([]syscall.Timeval, 2)), os.Chtimes("file", then, then))
		if info, _ := file.Stat(); err == nil && (info.Mode() != 0o751 || !info.ModTime().Equal(then) || info.Size() != 3) {
			err = fmt.Errorf("it has %v, %v and %d bytes", info.Mode(), info.ModTime(), info.Size())
		}
		if missing := os.Chmod("missing", 0); !errors.Is(missing, os.ErrNotExist) {
			return fmt.Errorf("a missing file gave %w", missing)
		}
		return err
	},
	"a terminal": func() error {
		fd, err := unix.Open("/dev/ptmx", unix.O_RDWR, 0)
		if err = errors.Join(err, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0)); err != nil {
			return err
		}
		other, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), unix.TIOCGPTPEER, unix.O_RDWR)
		if errno != 0 {
			return errno
		}
		_, err = unix.IoctlGetTermios(int(other), unix.TCGETS)
		return err
	},
	"signals to its children": func() error {
		child := exec.Command("sleep", "60")
		child.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		if err := child.Start(); err != nil {
			return err
		}
		return errors.Join(child.Process.Signal(unix.SIGCONT), unix.Kill(-child.Process.Pid, unix.SIGKILL))
	},
}

func TestMain(m *testing.M) {
	if try := ordinary[os.Args[len(os.Args)-1]]; try != nil {
		if err := try(); err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		os.Exit(0)
	}
	m.Run()
}

func run(t *testing.T, p Policy, args ...string) (string, Result) {
	t.Helper()
	if err := Holds(); err != nil {
		need.Lacking(t, err)
	}
	dir := t.TempDir()
	output, err := os.Create(filepath.Join(t.TempDir(), "output"))
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close()
	p.Read, p.Write = append(p.Read, System...), append(p.Write, dir)
	command, err := Start(&exec.Cmd{Path: args[0], Args: args, Dir: dir, Env: []string{"PATH=/usr/bin:/bin"}, Stdout: output, Stderr: output}, p)
	if err != nil {
		t.Fatal(err)
	}
	result := command.Wait()
	text, _ := os.ReadFile(output.Name())
	return string(text), result
}

func TestOrdinaryThingsWork(t *testing.T) {
	for _, level := range []string{"2", "4", "newest"} {
		t.Setenv("SQUADLS_LANDLOCK_LEVEL", level)
		for name := range ordinary {
			if output, result := run(t, Policy{}, self, name); result.ExitCode != 0 {
				t.Errorf("%s, at level %s: %s", name, level, output)
			}
		}
	}
}

func TestTheCanaryFindsEachBreach(t *testing.T) {
	targets, cleanUp, err := setTargets()
	defer cleanUp()
	if err != nil {
		t.Fatal(err)
	}
	for _, attempt := range attempts {
		if err := attempt.try(targets); err != nil {
			t.Errorf("with no sandbox it cannot %s: %v", attempt.what, err)
		}
	}
}

func TestHiddenFiles(t *testing.T) {
	top := paths.Real(t.TempDir())
	names := []string{"a", "b/secret", "b/open", "home/secret", "home/tools/open"}
	for i, name := range names {
		names[i] = filepath.Join(top, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(names[i]), 0o700), os.WriteFile(names[i], []byte(name+"\n"), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	p := Policy{Read: []string{top, top + "/home/tools"}, Hide: []string{top + "/b/secret", top + "/home"}}
	output, _ := run(t, p, "/bin/sh", "-c", "cat "+strings.Join(names, " ")+" 2>/dev/null; ls "+top+"/b; ls "+top+"/home 2>/dev/null")
	if want := "a\nb/open\nhome/tools/open\nopen\nsecret\n"; output != want {
		t.Errorf("got %q, want %q", output, want)
	}
	for _, name := range names {
		if p.CanRead(name) == strings.HasSuffix(name, "secret") {
			t.Errorf("CanRead(%s) is wrong", name)
		}
	}
}

func TestAServerIsReachedOnlyIfNamed(t *testing.T) {
	server, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	address := netip.MustParseAddrPort(server.Addr().String())
	connect := []string{"/bin/bash", "-c", fmt.Sprint(": </dev/tcp/127.0.0.1/", address.Port())}
	if _, result := run(t, Policy{}, connect...); result.ExitCode == 0 || !slices.Equal(result.Refusals.Servers, []netip.AddrPort{address}) {
		t.Errorf("got %+v", result)
	}
	for _, p := range []Policy{{Servers: []netip.AddrPort{address}}, {Servers: []netip.AddrPort{netip.AddrPortFrom(address.Addr(), 0)}}, {Network: true}} {
		if output, result := run(t, p, connect...); result.ExitCode != 0 {
			t.Errorf("%+v: %s", p, output)
		}
	}
}

func TestDaemonsEndWithTheirCommand(t *testing.T) {
	output, _ := run(t, Policy{}, "/bin/sh", "-c", "(env -i setsid sleep 60 & echo $!)")
	if _, err := os.Stat("/proc/" + strings.TrimSpace(output) + "/stat"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("process %s lives on", output)
	}
}
