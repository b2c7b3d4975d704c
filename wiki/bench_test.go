package wiki

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"squadls/internal/watch"
)

func BenchmarkTenThousandPages(b *testing.B) {
	const pages = 10_000
	content := files{}
	for i := range pages {
		paragraph := fmt.Sprintf("%s[[page-%d#Details]] [x](../d%d/page-%[2]d.md#details).\n\n", strings.Repeat("Some *plain* words here. ", 15), (i+1)%pages, (i+1)%100)
		content[fmt.Sprintf("docs/d%d/page-%d.md", i%100, i)] = fmt.Sprintf("# Topic %d\n\n%s## Details\n\n%s", i, paragraph, strings.Repeat(paragraph, 4))
	}
	f := newFixture(b, content)
	doc, offset := f.cursor("docs/d1/page-1.md", content["docs/d1/page-1.md"]+"[[pgae-77]] [[page-5‸5]]")
	typed := func() *Wiki { return f.With(map[string]string{doc.File: doc.Text}) }
	fresh := func() *Wiki {
		return watch.New(func(tree *watch.Tree, _ *Wiki) *Wiki {
			return Scan(tree, Places{Workspace: f.dir, Dirs: []string{f.file("docs")}}, nil)
		}).Current()
	}
	f.Warm(b.Context())
	for _, bench := range []struct {
		name string
		run  func()
	}{
		{"FirstHover", func() { fresh().Explain(doc, offset) }},
		{"ScanAndWarm", func() { fresh().Warm(b.Context()) }},
		{"Hover", func() { typed().Explain(doc, offset) }},
		{"Complete", func() { typed().Complete(doc, offset) }},
		{"Check", func() { typed().Check(doc) }},
		{"MoveSourceFile", func() { typed().Rename(b.Context(), []Move{{f.file("server.go"), f.file("serve.go")}}, nil) }},
		{"References", func() { typed().References(b.Context(), doc, offset, nil) }},
	} {
		b.Run(bench.name, func(b *testing.B) {
			for b.Loop() {
				bench.run()
			}
		})
	}
	b.Run("Retained", func(b *testing.B) {
		for b.Loop() {
			before, w := liveBytes(), fresh()
			w.Warm(b.Context())
			b.ReportMetric((liveBytes()-before)/1e6, "MB")
			runtime.KeepAlive(w)
		}
	})
}

func liveBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
