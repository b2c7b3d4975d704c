//go:build unix

package process

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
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
		if got, err := Run(t.Context(), command(t, script)); err != nil || !reflect.DeepEqual(got, want) {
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
		got, _ := e.text()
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

func TestStreams(t *testing.T) {
	var stdout, all strings.Builder
	c := command(t, `sleep 60 <&0 & head -c 3; echo err >&2`)
	c.Stdin, c.Stdout, c.Tee = strings.Repeat("in ", 1<<20), &stdout, &all
	got, err := Run(t.Context(), c)
	if err != nil || !reflect.DeepEqual(got, Outcome{Output: "err\n"}) || stdout.String() != "in " || all.Len() != len("in err\n") {
		t.Errorf("got %#v, %v, stdout %q, in all %q", got, err, &stdout, &all)
	}
}

func TestCutKeepsWordsWhole(t *testing.T) {
	c := command(t, `yes abcdefghijk | head -n 1000`)
	c.MaxOutput = 200
	got, err := Run(t.Context(), c)
	if rest := strings.ReplaceAll(strings.Replace(got.Output, gap, "", 1), "abcdefghijk", ""); err != nil || !got.Cut || strings.TrimSpace(rest) != "" {
		t.Errorf("got %#v, %v", got, err)
	}
}

func TestProgramIsFoundOnItsOwnPath(t *testing.T) {
	c := command(t, "")
	if err := os.WriteFile(filepath.Join(c.Dir, "greet"), []byte("#!/bin/sh\necho \"$1\""), 0o700); err != nil {
		t.Fatal(err)
	}
	c.Args, c.Env = []string{"greet", "$HOME; *"}, []string{"PATH=" + c.Dir}
	if got, err := Run(t.Context(), c); err != nil || got.Output != "$HOME; *\n" {
		t.Errorf("got %#v, %v", got, err)
	}
	c.Args = []string{"git"}
	if _, err := Run(t.Context(), c); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("got %v for a program that is only on our PATH", err)
	}
}

func TestSplit(t *testing.T) {
	for line, want := range map[string][]string{
		`view #12 repos/{owner}/x`:      {"view", "#12", "repos/{owner}/x"},
		`-f query="q($id: ID!)\n" '' *`: {"-f", `query=q($id: ID!)\n`, "", "*"},
		`a\ b $(c) | 'é d'`:             {"a b", "$(c)", "|", "é d"},
		`"open`:                         nil,
	} {
		if got, err := Split(line); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("Split(%s) = %q, %v; want %q", line, got, err, want)
		}
	}
}
