//go:build servers && unix

package e2e

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"testing/fstest"
)

func TestReleaseUpdatesItself(t *testing.T) {
	s := newScene(t, "", nil)
	installed := filepath.Join(s.Dir, "squadls")
	build := exec.CommandContext(t.Context(), "go", "build", "-ldflags", "-s -w -X squadls/cmd.release=1.1.0", "-o", installed, "squadls/cmd/squadls")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	outputOf(t, build)
	run := func(args ...string) string {
		command := exec.CommandContext(t.Context(), installed, args...)
		command.Dir, command.Env = s.Project, s.Env
		return outputOf(t, command)
	}
	s.must(s.Configure(fmt.Sprintf("[update]\nurl = %q\n", s.serveRelease("1.2.0", "#!/bin/sh\necho the next release\n"))))

	wantText(t, run("tool", "call", "check_update", `{"apply": false}`), "v1.2.0 is available")
	wantText(t, run("version"), "squadls 1.1.0")
	wantText(t, run("tool", "call", "check_update"), "from 1.1.0 to v1.2.0")
	wantText(t, run("version"), "the next release")
}

// serveRelease returns the URL of a feed, on loopback, whose squadls is program.
func (s *scene) serveRelease(version, program string) string {
	var archive bytes.Buffer
	compressor := gzip.NewWriter(&archive)
	files := tar.NewWriter(compressor)
	s.must(errors.Join(files.AddFS(fstest.MapFS{"squadls": {Data: []byte(program)}}), files.Close(), compressor.Close()))
	name := fmt.Sprintf("squadls_%s_%s_%s.tar.gz", version, runtime.GOOS, runtime.GOARCH)
	server := httptest.NewServer(http.FileServerFS(fstest.MapFS{
		name:            {Data: archive.Bytes()},
		"checksums.txt": {Data: fmt.Appendf(nil, "%x  %s\n", sha256.Sum256(archive.Bytes()), name)},
		"latest.json": {Data: fmt.Appendf(nil, `{"tag_name": "v%s", "assets": [{"name": %q, "browser_download_url": %[2]q},
			{"name": "checksums.txt", "browser_download_url": "checksums.txt"}]}`, version, name)},
	}))
	s.t.Cleanup(server.Close)
	return server.URL + "/latest.json"
}
