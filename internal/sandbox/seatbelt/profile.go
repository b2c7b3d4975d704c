// Package seatbelt writes the profile with which macOS confines a command. It builds on any system, so that it can be tested there.
package seatbelt

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"squadls/internal/lazy"
)

// A Profile is what a command may use. Its paths are real.
type Profile struct {
	Read, Write, Hide, Unlisted, Sockets []string
	// Closed holds the ports on this machine that others listen on. Seatbelt cannot tell whose a server is.
	Closed               []uint16
	LoopbackUDP, Network bool
}

// base is what any program needs. It has no service that could act for a command: no keychain,
// clipboard, launcher or resolver. A process cannot leave its session, by which it is found and ended.
const base = `(version 1)
(deny default)
(allow process-exec process-fork pseudo-tty ipc-posix-sem ipc-posix-shm file-read-metadata)
(allow signal process-info* (target same-sandbox))
(deny syscall-unix (syscall-number SYS_setsid))
(allow sysctl-read)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo" "com.apple.system.notification_center" "com.apple.trustd.agent"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (literal "/dev/ptmx") (subpath "/dev/fd"))
(allow file-read* file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
(allow system-socket (socket-domain AF_UNIX))
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote tcp "localhost:*"))
`

// Args returns the arguments of sandbox-exec that come before the program. Paths go in parameters, and so stay text.
func (p Profile) Args() (args []string) {
	var text strings.Builder
	text.WriteString(base)
	param := func(path string) string {
		name := "P" + strconv.Itoa(len(args)/2)
		args = append(args, "-D", name+"="+path)
		return `(subpath (param "` + name + `"))`
	}
	// The last rule that matches decides, so the innermost folder comes last.
	all := slices.Concat(p.Read, p.Hide)
	slices.SortStableFunc(all, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	for _, path := range all {
		action := "allow"
		if slices.Contains(p.Hide, path) {
			action = "deny"
		}
		fmt.Fprintf(&text, "(%s file-read-data file-read-xattr file-map-executable %s)\n", action, param(path))
	}
	for _, path := range p.Unlisted {
		fmt.Fprintf(&text, "(allow file-read-data (require-all (vnode-type REGULAR-FILE) %s))\n", param(path))
	}
	for _, path := range p.Write {
		fmt.Fprintf(&text, "(allow file-read* file-read-data file-read-xattr file-map-executable file-write* network-bind network-inbound network-outbound %s)\n", param(path))
	}
	for _, path := range p.Sockets {
		fmt.Fprintf(&text, "(allow network-outbound %s)\n", param(path))
	}
	if p.LoopbackUDP {
		text.WriteString(`(allow network-outbound (remote udp "localhost:*"))` + "\n")
	}
	if p.Network {
		text.WriteString(`(allow network-bind network-inbound (local ip "*:*"))` + "\n" + `(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))` + "\n")
		return append(args, "-p", text.String())
	}
	for _, port := range p.Closed {
		fmt.Fprintf(&text, "(deny network-outbound (remote tcp \"localhost:%d\"))\n", port)
	}
	return append(args, "-p", text.String())
}

var listening = lazy.Regexp(`(?m)^tcp\S*\s+\d+\s+\d+\s+\S+\.(\d+)\s+\S+\s+LISTEN\b`)

// Listening returns the ports in what "netstat -anp tcp" prints.
func Listening(netstat string) (ports []uint16) {
	for _, match := range listening().FindAllStringSubmatch(netstat, -1) {
		if port, err := strconv.ParseUint(match[1], 10, 16); err == nil {
			ports = append(ports, uint16(port))
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}
