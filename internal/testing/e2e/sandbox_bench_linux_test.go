package e2e

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"squadls/internal/testing/testbed"
)

// BenchmarkSandbox runs the same commands with the sandbox and without, in turns.
func BenchmarkSandbox(b *testing.B) {
	const rounds, commands, packages = 5, 20, 100
	var wanted []string
	for i := range packages {
		wanted = append(wanted, fmt.Sprint("p", i))
	}
	var script string
	for i := range commands {
		script += shells(fmt.Sprint("echo ", i))
	}
	script += shells("npm install --no-audit --cache $TMPDIR/cache --no-save "+strings.Join(wanted, " ")) + "say Done.\n"
	s := newStage(b, map[string]string{"Face": strings.Repeat(script, 2*rounds)}, map[string]string{".gitignore": "node_modules\n"})
	s.save(s.Dir+"/user/.npmrc", "strict-ssl=false\nupdate-notifier=false\nregistry="+serveRegistry(b)+"\n")

	short, install := map[bool][]time.Duration{}, map[bool][]time.Duration{}
	for round := range 2 * rounds {
		on := round%2 == 0
		s.must(s.Configure(testbed.ScriptedConfig(s.model.URL()) + fmt.Sprintln("[policy]\nsandbox =", on)))
		s.mustRun("delegate", "--agent", "Face", "Install")
		requests := s.model.Requests()[round*(commands+2):]
		for i := range commands {
			short[on] = append(short[on], requests[i+1].Time.Sub(requests[i].Replied))
		}
		wantText(b, requests[commands+1].Body, fmt.Sprint("added ", packages, " packages"))
		install[on] = append(install[on], requests[commands+1].Time.Sub(requests[commands].Replied))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(milliseconds(percentile(short[false], 50)), "bare-ms")
	b.ReportMetric(milliseconds(percentile(short[true], 50)-percentile(short[false], 50)), "more-ms")
	b.ReportMetric(milliseconds(percentile(install[false], 50)), "bare-install-ms")
	b.ReportMetric(float64(percentile(install[true], 50))/float64(percentile(install[false], 50)), "install/bare")
}

// serveRegistry has a package of 30 files under any name. It is not on loopback, which would bypass the proxy.
func serveRegistry(b *testing.B) (url string) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, isArchive := strings.CutSuffix(r.URL.Path[1:], ".tgz")
		manifest := fmt.Sprintf(`{"name":%q,"version":"1.0.0","dist":{"tarball":"https://%s/%[1]s.tgz"}}`, name, r.Host)
		if !isArchive {
			fmt.Fprintf(w, `{"name":%q,"dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":%s}}`, name, manifest)
			return
		}
		var archive bytes.Buffer
		zipped, _ := gzip.NewWriterLevel(&archive, gzip.BestSpeed)
		files := tar.NewWriter(zipped)
		for i, path, text := 0, "package.json", manifest; i < 30; i, path, text = i+1, fmt.Sprint(i, ".js"), strings.Repeat("// A line.\n", 400) {
			_ = files.WriteHeader(&tar.Header{Name: "package/" + path, Mode: 0o644, Size: int64(len(text)), ModTime: time.Unix(1e9, 0)})
			_, _ = io.WriteString(files, text)
		}
		_, _ = files.Close(), zipped.Close()
		_, _ = archive.WriteTo(w)
	}))
	listener, err := net.Listen("tcp", net.JoinHostPort(ownAddress(), "0"))
	if err != nil {
		b.Fatal(err)
	}
	_ = server.Listener.Close()
	server.Listener = listener
	server.StartTLS()
	b.Cleanup(server.Close)
	return server.URL
}
