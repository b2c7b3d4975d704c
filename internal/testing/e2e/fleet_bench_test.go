//go:build servers

package e2e

import (
	"testing"
	"time"
)

// BenchmarkFleet times a batch on one worker and then on three. Each task waits for five replies in a row.
func BenchmarkFleet(b *testing.B) {
	const batch = 24
	f := newBench(b, raiseRetries, 2*time.Second, "").withFleet("")
	w := f.editing()
	f.addWorker()
	one := w.finishAll(batch)
	f.addWorker()
	f.addWorker()
	three := w.finishAll(batch)
	b.ReportMetric(one.Seconds(), "one-s")
	b.ReportMetric(three.Seconds(), "three-s")
	b.ReportMetric(float64(one)/float64(three), "one/three")
}

// BenchmarkAdoption times a worker's death until another asks the model for its task.
func BenchmarkAdoption(b *testing.B) {
	f := newBench(b, `shell {"command":"echo once >> count"}`+"\n!hold never", 0, "").withFleet("")
	first := f.addWorker()
	f.delegate("--agent", "Face", "Count")
	f.must(f.model.AwaitHeld(b.Context(), "never"))
	f.addWorker()
	start := time.Now()
	f.must(first.Process.Kill())
	f.until("the task goes on", func() bool { return f.countRequests("Face") == 3 })
	b.ReportMetric(time.Since(start).Seconds(), "s")
	b.ReportMetric(time.Since(start).Seconds()/15, "of-target")
}
