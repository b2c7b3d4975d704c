package proposal

import (
	"testing"

	"squadls/squads/internal/change"
)

func TestMergeDropsTheRequestComment(t *testing.T) {
	file := func(text string) change.Version { return change.Version{Mode: change.Regular, Data: []byte(text)} }
	commented, plain, want := file("# squad: raise\nlimit = 3\n"), file("limit = 3\n"), file("limit = 5\n")
	in := Input{Comments: []change.File{{Path: "a", Before: commented, After: plain}}}
	for _, base := range []change.Version{commented, plain} {
		got, conflicts := in.Merge(change.File{Path: "a", Before: commented, After: want}, base)
		if len(conflicts) > 0 || !got.Equal(want) {
			t.Errorf("onto %q: got %q, with conflicts %v", base.Data, got.Data, conflicts)
		}
	}
}
