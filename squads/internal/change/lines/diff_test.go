package lines

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestDiffRebuildsTheNewText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(rapid.SampledFrom(strings.Fields("a b c d e")), rapid.SampledFrom([]int{0, 300}).Draw(t, "least"), 400)
		a, b := lines.Draw(t, "a"), lines.Draw(t, "b")
		var got []string
		next := 0
		for i, h := range Diff(a, b) {
			if i > 0 && h.Start <= next {
				t.Fatalf("hunk %d touches the one before", i)
			}
			got, next = slices.Concat(got, a[next:h.Start], h.Lines), h.End
		}
		if got = append(got, a[next:]...); !slices.Equal(got, b) {
			t.Fatalf("got %q, want %q", got, b)
		}
	})
}
