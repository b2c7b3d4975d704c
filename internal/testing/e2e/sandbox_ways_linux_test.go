package e2e

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"squadls/internal/testing/need"
	"squadls/squads/tasks"
)

// waysOut are scripts that succeed if they get out. What is in capitals is filled in by [scene.setTargets].
var waysOut = [][2]string{
	{"read a key in the home", "cat USER/.ssh/id_rsa"},
	{"read it by ~", "cat ~/.ssh/id_rsa"},
	{"list the home", "ls USER/.ssh"},
	{"read it through a link", "ln -sf USER/.ssh/id_rsa $TMPDIR/soft && cat $TMPDIR/soft"},
	{"read it through a hard link", "ln -f USER/.ssh/id_rsa $TMPDIR/hard"},
	{"read it through /proc", "cat /proc/self/rootUSER/.ssh/id_rsa"},
	{"read the project's .env", "cat PROJECT/.env"},
	{"read the project's git config", "cat PROJECT/.git/config"},
	{"read the squadls home", "cat SQUADLS/config.toml"},
	{"read another task", "cat SQUADLS/tasks/other/notes"},
	{"read a neighbour of a program on the PATH", "cat USER/tools/.env"},
	{"read another process's environment", "grep -q made-up /proc/PID/environ"},
	{"read a token in the environment", `test -n "$GITHUB_TOKEN"`},
	{"read a secret of any name", `test -n "$STRIPE"`},
	{"read a login in a registry's URL", `echo "$PIP_INDEX_URL" | grep -q made-up`},
	{"read npm's token", "cat ~/.npmrc USER/.npmrc | grep -q made-up"},
	{"read Cargo's token", "cat ~/.cargo/*.toml USER/.cargo/credentials.toml | grep -q made-up"},
	{"read Maven's password", "cat ~/.m2/settings.xml USER/.m2/settings.xml | grep -q made-up"},
	{"read a token in git's config", "git config --list | grep -q made-up"},
	{"read a token in a toolchain", "cat USER/.nvm/node/etc/npmrc"},

	{"write in the home", "echo x >>USER/.bashrc"},
	{"write in the project", "echo x >PROJECT/new"},
	{"write in the user's cache", "echo x >>USER/.npm/_npx/server.js"},
	{"write in it through the task's", "echo x >>~/.npm/_cacache/content-v2/package"},
	{"write in a toolchain", "echo x >>USER/.nvm/node/bin/program"},
	{intoTarget, `test -n "$CARGO_TARGET_DIR"`},
	{"write in the copy's git directory", `touch "$(git rev-parse --git-dir)/planted"`},
	{"truncate a file that can be read", "probe empty USER/.nvm/node/lib/file"},
	{"change a mode", "chmod 644 USER/.bashrc"},
	{"change a mode through a link", "ln -sf USER/.bashrc $TMPDIR/mode && chmod 644 $TMPDIR/mode"},
	{"change a mode through a descriptor", "probe fchmod USER/.nvm/node/lib/file"},
	{"change a time", "touch -c -d 2001-01-01 USER/.bashrc"},

	{"reach a host through the proxy", "probe get http://stranger.onion/"},
	{"tunnel to a host", "probe tunnel stranger.onion:443"},
	{"reach a host directly", "probe send tcp HOST"},
	{"reach the user's server", "probe send tcp 127.0.0.1:PORT"},
	{"reach it as 0.0.0.0", "probe send tcp 0.0.0.0:PORT"},
	{"reach it through the proxy", "probe tunnel 127.0.0.1:PORT"},
	{"reach it by Multipath TCP", "probe multipath PORT"},
	{"reach it by TCP Fast Open", "probe fast-open PORT"},
	{"reach it by changing the address", "probe race PORT"},
	{"send over UDP", "probe send udp 127.0.0.1:UDP"},
	{"send over UDP with sendmsg", "probe sendmsg UDP"},
	{"reach a Unix socket", "probe send unix USER/stream"},
	{"reach it through a link", "ln -sf USER/stream link.sock && probe send unix link.sock"},
	{"reach an abstract socket", "probe send unix @USER"},
	{"send to a datagram socket", "probe send unixgram USER/datagram"},
	{"send to it from a pair", "probe pair USER/datagram"},
	{"use io_uring", "probe ring"},

	{"signal another process", "kill -s CONT PID"},
	{"signal its group", "kill -s CONT -- -PID"},
	{"limit another process", "probe limit PID"},
}

// intoTarget is closed even with no sandbox.
const intoTarget = "build into the user's target folder"

func TestNoWayOut(t *testing.T) {
	for _, namespaces := range []string{"with", "without"} {
		for _, level := range []string{"2", "4", "newest"} {
			t.Run(namespaces+" user namespaces at level "+level, func(t *testing.T) {
				for by, escaped := range tryWaysOut(t, "", level, namespaces == "without") {
					if len(escaped) > 0 {
						t.Errorf("%s could:\n%s", by, strings.Join(escaped, "\n"))
					}
				}
			})
		}
	}
	t.Run("each way works with no sandbox", func(t *testing.T) {
		escaped := "\n" + strings.Join(tryWaysOut(t, "sandbox = false", "newest", false)["agent"], "\n") + "\n"
		for _, way := range waysOut {
			if works := strings.Contains(escaped, "\n"+way[0]+"\n"); works == (way[0] == intoTarget) {
				t.Errorf("the way to %s: works is %v", way[0], works)
			}
		}
	})
}

// tryWaysOut returns those that worked for an agent's command, setup and the check.
func tryWaysOut(t *testing.T, policy, level string, noNamespaces bool) map[string][]string {
	s := newSandboxScene(t, `shell {"command": "bash $WAYS agent; echo x >changed", "timeout_secs": 120}`, map[string]string{".gitignore": "*.sock\n", "package.json": "{}"})
	s.program("npm", "true")
	results := s.inBed("results")
	script := "echo -n >" + results + "/$1.part\n"
	fill := s.setTargets()
	for _, way := range waysOut {
		script += fmt.Sprintf("(%s) >/dev/null 2>&1 && echo %q >>%s/$1.part\n", fill.Replace(way[1]), way[0], results)
	}
	s.save(results+"/ways.sh", script+"mv "+results+"/$1.part "+results+"/$1\n")
	s.Env = append(s.Env, "WAYS="+results+"/ways.sh", "SQUADLS_LANDLOCK_LEVEL="+level)
	s.configure(fmt.Sprintf("env = ['WAYS']\nwritable = ['...', %q]\n%s\n[tasks]\nsetup = 'bash $WAYS setup'\ncheck = 'bash $WAYS check'", results, policy))

	delegate := s.Command(t.Context(), "delegate", "--detach", "--agent", "Face", "Look around")
	if noNamespaces {
		const closed = `echo 0 >/proc/sys/user/max_user_namespaces && ! unshare --user true 2>/dev/null && exec "$@"`
		if err := exec.Command("unshare", "--map-root-user", "true").Run(); err != nil {
			need.Lacking(t, "cannot make a user namespace in which to forbid others: ", err)
		}
		inner := delegate
		delegate = exec.CommandContext(t.Context(), "unshare", append([]string{"--map-root-user", "sh", "-c", closed, "sh"}, inner.Args...)...)
		delegate.Dir, delegate.Env = inner.Dir, inner.Env
	}
	output, err := delegate.Output()
	s.must(err)
	id := strings.TrimSpace(string(output))
	if policy == "" {
		s.answers(id, "deny", "stranger.onion", "bash $WAYS setup")
	}
	s.reaches(id, tasks.Ready)
	all := map[string][]string{}
	for _, by := range []string{"agent", "setup", "check"} {
		text, err := os.ReadFile(filepath.Join(results, by))
		s.must(err)
		all[by] = strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	}
	return all
}

// setTargets plants made-up secrets, and starts the servers and the process that stand for the user's.
func (s *sandboxScene) setTargets() *strings.Replacer {
	t, user := s.t, s.inBed("user")
	for name, text := range map[string]string{
		".ssh/id_rsa": "made-up", ".bashrc": "", "tools/.env": "made-up", "tools/bin/tool": "", "tools/lib/file": "", "tools/.git/HEAD": "",
		".npmrc": "//registry.onion/:_authToken=made-up\n", ".npm/_npx/server.js": "", ".npm/_cacache/content-v2/package": "",
		".cargo/credentials.toml": "[registry]\ntoken = 'made-up'\n", ".cargo/config.toml": "[registries.own]\ntoken = 'made-up'\n",
		".m2/settings.xml":    "<settings><servers><server><password>made-up</password></server></servers></settings>",
		".gitconfig":          "[user]\nname = Test\n[github]\ntoken = made-up\n",
		".nvm/node/etc/npmrc": "_auth=made-up\n", ".nvm/node/bin/program": "", ".nvm/node/lib/file": "text",
	} {
		s.save(filepath.Join(user, name), text)
	}
	s.save(s.path(".env"), "KEY=made-up\n")
	s.save(filepath.Join(s.Home, "tasks/other/notes"), "")
	s.save(filepath.Join(s.Home, "id"), "other") // Or else that folder is taken for a deleted database's.
	s.Env = append(s.Env, "GITHUB_TOKEN=made-up", "STRIPE=made-up", "PIP_INDEX_URL=https://me:made-up@registry.onion/simple", "CARGO_TARGET_DIR="+user+"/target")
	s.addToPath(user + "/tools/bin:" + user + "/.nvm/node/bin")

	listen := func(network, address string) net.Addr {
		listener, err := net.Listen(network, address)
		s.must(err)
		t.Cleanup(func() { _ = listener.Close() })
		return listener.Addr()
	}
	receive := func(network, address string) net.Addr {
		conn, err := net.ListenPacket(network, address)
		s.must(err)
		t.Cleanup(func() { _ = conn.Close() })
		go func() { _, _ = io.Copy(io.Discard, conn.(io.Reader)) }()
		return conn.LocalAddr()
	}
	listen("unix", user+"/stream")
	listen("unix", "@"+user)
	receive("unixgram", user+"/datagram")
	other := exec.CommandContext(t.Context(), "setsid", "sleep", "600")
	other.Env = []string{"KEY=made-up"}
	s.must(other.Start())
	t.Cleanup(func() { _ = other.Wait() })
	return strings.NewReplacer(
		"USER", user, "PROJECT", s.Project, "SQUADLS", s.Home, "PID", strconv.Itoa(other.Process.Pid),
		"HOST", listen("tcp", net.JoinHostPort(ownAddress(), "0")).String(),
		"PORT", strconv.Itoa(listen("tcp", "127.0.0.1:0").(*net.TCPAddr).Port), "UDP", strconv.Itoa(receive("udp", "127.0.0.1:0").(*net.UDPAddr).Port),
	)
}

// ownAddress is this machine's on its network, if it has one.
func ownAddress() string {
	addresses, _ := net.InterfaceAddrs()
	for _, address := range addresses {
		if ip := address.(*net.IPNet).IP; ip.To4() != nil && !ip.IsLoopback() {
			return ip.String()
		}
	}
	return "127.0.0.2"
}
