package process

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Diagnose says why a program cannot start and how to fix that, or returns nil. The
// system's own errors mislead: a script saved with CRLF is "no such file".
func Diagnose(program string) error {
	path, err := exec.LookPath(program)
	switch {
	case err == nil:
		return diagnoseScript(path)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%s is not executable; run chmod +x on it", program)
	case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, exec.ErrNotFound):
		return err
	}
	name, advice := filepath.Base(program), ""
	if strings.Contains(name, " ") || strings.Contains(program, " -") {
		advice = `; give the program and each argument as an item of its own, as in ["npx", "-y", "server"]`
	}
	if name == program {
		return fmt.Errorf("%q is not on the PATH%s", program, advice)
	}
	return fmt.Errorf("%s: no such file%s", program, advice)
}

func diagnoseScript(path string) error {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || runtime.GOOS == "windows" {
		return err
	}
	start := firstBytes(path)
	line, _, _ := strings.Cut(string(start), "\n")
	interpreter, isScript := strings.CutPrefix(line, "#!")
	switch {
	case strings.HasPrefix(line, "\ufeff"):
		return fmt.Errorf("%s starts with a byte order mark; save it without one", path)
	case !isScript && len(start) > 0 && !bytes.Contains(start, []byte{0}):
		return fmt.Errorf("%s needs a first line such as #!/bin/sh", path)
	case isScript && strings.HasSuffix(line, "\r"):
		return fmt.Errorf("%s has CRLF line endings; save it with LF", path)
	}
	if words := strings.Fields(interpreter); isScript && len(words) > 0 && filepath.IsAbs(words[0]) {
		if _, err := os.Stat(words[0]); err != nil {
			return fmt.Errorf("the first line of %s names %s, which is not installed", path, words[0])
		}
	}
	return nil
}

// firstBytes returns none if the file cannot be read, as it may run all the same.
func firstBytes(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	start := make([]byte, 512)
	n, _ := file.Read(start)
	return start[:n]
}
