package markdown

import (
	"runtime"
	"strings"
	"testing"
)

func TestDeepListsTakeLinearMemory(t *testing.T) {
	var page strings.Builder
	for depth := range 200 {
		page.WriteString(strings.Repeat("  ", depth) + "- a\n")
	}
	page.WriteString(strings.Repeat("\n", 40_000) + "[[end]]")

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	outline := Parse(page.String())
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > 100*uint64(page.Len()) || len(outline.WikiLinks) != 1 {
		t.Errorf("%d bytes took %d, and gave the links %v", page.Len(), used, outline.WikiLinks)
	}
}
