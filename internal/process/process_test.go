//go:build unix

package process

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func command(t *testing.T, script string) Command {
	dir := t.TempDir()
	return Command{Script: script, Dir: dir, Timeout: 30 * time.Second, Env: []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1", "EDITOR=sleep 60 #", "GIT_PAGER=sleep 60",
	}}
}

func TestRun(t *testing.T) {
	t.Setenv("INHERITED", "yes")
	for script, want := range map[string]Outcome{
		`sleep 60 & echo ok`:             {Output: "ok\n"},
		`cat; read line || echo none`:    {Output: "none\n"},
		`echo out; echo err >&2; exit 3`: {Output: "out\nerr\n", ExitCode: 3},
		`$EDITOR x; echo a | $GIT_PAGER`: {Output: "a\n"},
		`git init -q && git -c user.name=a -c user.email=a@example.com commit --allow-empty 2>/dev/null`: {ExitCode: 1},
		`(: </dev/tty) 2>/dev/null || echo no tty`:                                                       {Output: "no tty\n"},
		`printf 'a\377b'`:     {Output: "a\uFFFDb"},
		`echo "[$INHERITED]"`: {Output: "[]\n"},
		`kill -9 $$`:          {ExitCode: 137},
	} {
		if got, err := Run(t.Context(), command(t, script)); err != nil || got != want {
			t.Errorf("%s = %#v, %v; want %#v", script, got, err, want)
		}
	}
}

func TestMissingFolder(t *testing.T) {
	if _, err := Run(t.Context(), Command{Script: ":", Dir: filepath.Join(t.TempDir(), "gone")}); err == nil || !strings.Contains(err.Error(), "gone") {
		t.Errorf("got %v, want an error that names the folder", err)
	}
}

func TestGroupEnds(t *testing.T) {
	for _, how := range []string{"exit", "timeout", "cancel"} {
		t.Run(how, func(t *testing.T) {
			// Every process of the command holds the FIFO, so its end proves theirs.
			c := command(t, `trap '' TERM; exec 3>fifo; sleep 600 & echo >&3; wait`)
			fifo := filepath.Join(c.Dir, "fifo")
			if err := syscall.Mkfifo(fifo, 0o600); err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			switch how {
			case "exit":
				c.Script = strings.TrimSuffix(c.Script, "wait")
			case "timeout":
				c.Timeout = time.Second
			}
			gone := make(chan error, 1)
			go func() {
				file, err := os.Open(fifo)
				if err == nil {
					if _, err = file.Read(make([]byte, 1)); how == "cancel" {
						cancel()
					}
					_, rest := io.Copy(io.Discard, file)
					err = errors.Join(err, rest, file.Close())
				}
				gone <- err
			}()
			got, err := Run(ctx, c)
			if got.TimedOut != (how == "timeout") || got.OK() != (how == "exit") || errors.Is(err, context.Canceled) != (how == "cancel") {
				t.Errorf("got %#v, %v", got, err)
			}
			select {
			case err := <-gone:
				if err != nil {
					t.Error(err)
				}
			case <-time.After(30 * time.Second):
				t.Error("a process of the group is still running")
			}
		})
	}
}

func TestExcerptKeepsBothEnds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e := excerpt{limit: rapid.IntRange(30, 60).Draw(t, "limit")}
		text := rapid.StringOfN(rapid.RuneFrom([]rune("a\né語😀")), 0, 600, -1).Draw(t, "text")
		for rest := []byte(text); len(rest) > 0; {
			n, _ := e.Write(rest[:rapid.IntRange(1, len(rest)).Draw(t, "size")])
			rest = rest[n:]
		}
		got := e.String()
		head, tail, cut := strings.Cut(got, gap)
		switch {
		case cut != (utf8.RuneCountInString(text) > e.limit), !cut && got != text:
			t.Fatalf("cut %v: %q", cut, got)
		case utf8.RuneCountInString(got) > e.limit, len(e.head)+len(e.tail) > 12*e.limit:
			t.Fatalf("kept too much: %q", got)
		case cut && (head == "" || tail == "" || !strings.HasPrefix(text, head) || !strings.HasSuffix(text, tail)):
			t.Fatalf("not the ends: %q", got)
		}
	})
}
