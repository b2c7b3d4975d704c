package change

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestHunksTakenOneByOneAddUp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		version := func(name string) Version {
			return Version{Mode: Regular, Data: []byte(strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c", "d", ""}), 0, 12).Draw(t, name), "\n"))}
		}
		f := File{"f", version("before"), version("after")}
		var indexes []int
		for i := range f.Hunks() {
			indexes = append(indexes, i)
		}
		var taken []int
		present := f.Before
		for _, i := range rapid.Permutation(indexes).Draw(t, "order") {
			step := File{"f", f.With(taken), f.With(append(taken, i))}
			merged, conflicts := Merge(step, present)
			if len(conflicts) > 0 {
				t.Fatalf("hunk %d conflicts at %v", i, conflicts)
			}
			taken, present = append(taken, i), merged
		}
		if !present.Equal(f.After) {
			t.Fatalf("all hunks give %q, want %q", present.Data, f.After.Data)
		}
	})
}
