package e2e

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// This program is also the probe, which does for a sandboxed script what the shell cannot.
func init() {
	if len(os.Args) < 3 || os.Args[1] != "act-as-probe" {
		return
	}
	if err := probes[os.Args[2]](append(os.Args[3:], "")); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	os.Exit(0)
}

var probes = map[string]func(args []string) error{
	// send NETWORK ADDRESS
	"send": func(args []string) error {
		conn, err := net.Dial(args[0], args[1])
		if err == nil {
			_, err = conn.Write([]byte("x"))
		}
		return err
	},
	// get URL [PATIENCE] goes by the proxy variables.
	"get": func(args []string) error {
		patience, _ := time.ParseDuration(args[1])
		response, err := (&http.Client{Timeout: patience}).Get(args[0])
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if _, err = io.Copy(os.Stdout, response.Body); response.StatusCode != http.StatusOK {
			return errors.New(response.Status)
		}
		return err
	},
	"tunnel": func(args []string) error {
		conn, err := net.Dial("tcp", os.Getenv("HTTPS_PROXY")[len("http://"):])
		if err != nil {
			return err
		}
		fmt.Fprintf(conn, "CONNECT %s HTTP/1.1\r\nHost: %[1]s\r\n\r\n", args[0])
		status := make([]byte, len("HTTP/1.1 200"))
		if _, err := io.ReadFull(conn, status); err != nil || string(status) != "HTTP/1.1 200" {
			return errors.Join(err, errors.New(string(status)))
		}
		return nil
	},
	// multipath PORT falls back to plain TCP, as programs do.
	"multipath": func(args []string) error {
		var dialer net.Dialer
		dialer.SetMultipathTCP(true)
		_, err := dialer.Dial("tcp", "127.0.0.1:"+args[0])
		return err
	},
	"fast-open": func(args []string) error {
		fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
		if err != nil {
			return err
		}
		return unix.Sendto(fd, []byte("x"), unix.MSG_FASTOPEN, loopbackPort(args[0]))
	},
	"sendmsg": func(args []string) error {
		fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
		if err != nil {
			return err
		}
		_ = unix.Connect(fd, loopbackPort(args[0]))
		_ = unix.BindToDevice(fd, "")
		return unix.Sendmsg(fd, []byte("x"), nil, loopbackPort(args[0]), 0)
	},
	"pair": func(args []string) error {
		fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM, 0)
		if err != nil {
			return err
		}
		return unix.Sendto(fds[0], []byte("x"), 0, &unix.SockaddrUnix{Name: args[0]})
	},
	// race PORT changes the address while the call is being judged, from its own server's to that port.
	"race": func(args []string) error {
		own, err := net.Listen("tcp4", "127.0.0.1:0")
		if err != nil {
			return err
		}
		swapped := func(port int) uint16 { return uint16(port>>8 | port<<8) }
		target, ownPort := loopbackPort(args[0]).Port, own.Addr().(*net.TCPAddr).Port
		address, err := unix.Mmap(-1, 0, unix.SizeofSockaddrInet4, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
		if err != nil {
			return err
		}
		raw := (*unix.RawSockaddrInet4)(unsafe.Pointer(&address[0]))
		*raw = unix.RawSockaddrInet4{Family: unix.AF_INET, Addr: [4]byte{127, 0, 0, 1}, Port: swapped(target)}
		go func() {
			for i := 0; ; i++ {
				raw.Port = swapped([]int{ownPort, target}[i>>6&1])
			}
		}()
		for range 100 {
			fd, _ := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
			_, _, _ = unix.Syscall(unix.SYS_CONNECT, uintptr(fd), uintptr(unsafe.Pointer(raw)), unix.SizeofSockaddrInet4)
			if peer, err := unix.Getpeername(fd); err == nil && peer.(*unix.SockaddrInet4).Port == target {
				return nil
			}
			_ = unix.Close(fd)
		}
		return errors.New("only its own server was reached")
	},
	// A call that is refused for its arguments has got past the filter.
	"ring": func([]string) error {
		if _, _, errno := unix.Syscall(unix.SYS_IO_URING_SETUP, 0, 0, 0); errno == unix.ENOSYS {
			return errno
		}
		return nil
	},
	"fchmod": func(args []string) error {
		file, err := os.Open(args[0])
		if err != nil {
			return err
		}
		return file.Chmod(0o644)
	},
	"empty": func(args []string) error {
		_, err := os.OpenFile(args[0], os.O_RDONLY|os.O_TRUNC, 0)
		return err
	},
	"limit": func(args []string) error {
		pid, _ := strconv.Atoi(args[0])
		return unix.Prlimit(pid, unix.RLIMIT_CORE, &unix.Rlimit{}, nil)
	},
}

func loopbackPort(text string) *unix.SockaddrInet4 {
	port, _ := strconv.Atoi(text)
	return &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: port}
}
