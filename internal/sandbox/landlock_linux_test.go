package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"squadls/internal/testing/need"
)

// folders returns one that commands may write in, and one beside it that holds "file".
func folders(t *testing.T) (inside, outside string) {
	if err := Available(); err != nil {
		need.Lacking(t, err)
	}
	inside, outside = t.TempDir(), t.TempDir()
	if err := os.WriteFile(filepath.Join(outside, "file"), []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	return inside, outside
}

func run(inside, outside, script string) (string, error) {
	var output strings.Builder
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = inside, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + inside, "OUT=" + outside}
	cmd.Stdout, cmd.Stderr = &output, &output
	err := Start(cmd, []string{inside, filepath.Join(outside, "missing")})
	if err == nil {
		err = cmd.Wait()
	}
	return output.String(), err
}

func TestWritesOnlyWhereAllowed(t *testing.T) {
	inside, outside := folders(t)
	for script, allowed := range map[string]bool{
		`mkdir a b; echo x > a/f; ln a/f b/f; mv a/f b/g; : > b/g; mkfifo p; rm -r a b p`: true,
		`cat $OUT/file; ls $OUT`:                                   true,
		`echo > /dev/null; echo > /dev/stdout; echo > /dev/stderr`: true,
		`git init -q repo; git -C repo status; sleep 60 & kill $!`: true,
		`echo x > $OUT/file`:                                       false,
		`echo x > $OUT/new`:                                        false,
		`rm $OUT/file`:                                             false,
		`mkdir $OUT/missing`:                                       false,
		`mv $OUT/file moved`:                                       false,
		`ln $OUT/file hard`:                                        false,
		`ln -s $OUT/file soft; echo x >> soft`:                     false,
	} {
		if output, err := run(inside, outside, script); (err == nil) != allowed {
			t.Errorf("%s: %v, %q; want allowed: %v", script, err, output, allowed)
		}
	}
	if text, err := os.ReadFile(filepath.Join(outside, "file")); string(text) != "mine" {
		t.Errorf("the file outside holds %q, %v", text, err)
	}
}

func TestSignalsStayInside(t *testing.T) {
	inside, outside := folders(t)
	if abi, _ := version(); abi < abiScope {
		need.Lacking(t, "this kernel does not scope signals")
	}
	if _, err := run(inside, outside, fmt.Sprint("kill -0 ", os.Getpid())); err == nil {
		t.Error("the command could signal its parent")
	}
}

func TestParentStaysFree(t *testing.T) {
	inside, outside := folders(t)
	const n = 64
	var starts sync.WaitGroup
	for range n {
		starts.Go(func() {
			if output, err := run(inside, outside, `! touch $OUT/new`); err != nil {
				t.Errorf("%v: %s", err, output)
			}
		})
	}
	starts.Wait()

	// Holding many threads at once reaches every idle one, and some new ones.
	var holding, done sync.WaitGroup
	holding.Add(2 * n)
	for range 2 * n {
		done.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			if err := os.WriteFile(filepath.Join(outside, "file"), nil, 0o600); err != nil {
				t.Error(err)
			}
			holding.Done()
			holding.Wait()
		})
	}
	done.Wait()
}
