package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"

	"squadls/internal/atomicfile"
	"squadls/internal/testing/fakeeditor"
	"squadls/internal/testing/testbed"
)

// BenchmarkSkillReload times a save among 1,000 skills until squadls/didChange,
// beside the first load and a bare fsnotify watch of the same save.
func BenchmarkSkillReload(b *testing.B) {
	files := map[string]string{}
	for i := range 1000 {
		name := fmt.Sprint("skill-", i)
		files[".agents/skills/"+name+"/SKILL.md"] = skillText(name, "One of many") + strings.Repeat("A line of advice, of the usual length.\n", 100)
	}
	bed, err := testbed.New(b.Context(), binary, files)
	must(b, err)
	defer bed.Close()
	server := bed.Command(b.Context(), "serve")
	start := time.Now()
	editor, err := fakeeditor.Launch(server)
	must(b, err)
	defer editor.Close()
	must(b, editor.Initialize(b.Context(), "utf-16", bed.Project))
	awaitReloads := func(count int) {
		_, err := editor.Await(b.Context(), "a reload", func(s fakeeditor.Screen) bool { return reloads(s, "skills") >= count })
		must(b, err)
	}
	awaitReloads(1)
	firstLoad := time.Since(start)

	var ours, bare []time.Duration
	for i := range 200 {
		name := fmt.Sprint("skill-", i*5)
		file := filepath.Join(bed.Project, ".agents/skills", name, "SKILL.md")
		peer, err := fsnotify.NewWatcher()
		must(b, err)
		must(b, peer.Add(filepath.Dir(file)))
		start := time.Now()
		must(b, atomicfile.Write(file, []byte(skillText(name, "Saved")), 0o600))
		for event := range peer.Events {
			if event.Name == file {
				break
			}
		}
		bare = append(bare, time.Since(start))
		awaitReloads(i + 2)
		ours = append(ours, time.Since(start))
		must(b, peer.Close())
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(milliseconds(percentile(ours, 95)), "p95-ms")
	b.ReportMetric(milliseconds(percentile(bare, 95)), "bare-fsnotify-p95-ms")
	b.ReportMetric(float64(percentile(ours, 95))/float64(firstLoad), "p95/first-load")

	// Idleness can only be measured by waiting.
	before := cpuTicks(b, server.Process.Pid)
	time.Sleep(5 * time.Second)
	b.ReportMetric(float64(cpuTicks(b, server.Process.Pid)-before)*10, "idle-cpu-ms/5s")
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func percentile(samples []time.Duration, p int) time.Duration {
	return slices.Sorted(slices.Values(samples))[(len(samples)-1)*p/100]
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// cpuTicks returns a process's user and system time, in hundredths of a second. It needs Linux.
func cpuTicks(b *testing.B, pid int) (ticks int) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	must(b, err)
	for _, field := range strings.Fields(string(stat))[13:15] {
		n, err := strconv.Atoi(field)
		must(b, err)
		ticks += n
	}
	return ticks
}
