package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists packages, with all below them, in the order that imports must follow.
var layers = [][]string{
	{"cmd"},
	{"server"},
	{"handlers"},
	{"workspace"},
	{"workspace/config"},
	{"squads/tasks"},
	{"squads", "skills", "wiki", "tools/builtin", "tools/custom", "tools/mcp", "tools/policy"},
	{"squads/internal"},
	{"tools"},
	{"internal"},
}

// testSupport is never linked into the product.
var testSupport = []string{"internal/testing/demo", "internal/testing/e2e", "internal/testing/eval", "internal/testing/fakeeditor", "internal/testing/promise", "internal/testing/scripted", "internal/testing/testbed"}

// confined names the only packages that may import each library.
var confined = map[string][]string{
	"go.lsp.dev/":            {"server", "handlers"},
	"github.com/openai/":     {"squads/internal/llm"},
	"github.com/anthropics/": {"squads/internal/llm"},
	"github.com/dbos-inc/":   {"squads/tasks"},
}

func TestImportsPointOneWay(t *testing.T) {
	t.Parallel()
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "squadls/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		from := paths[0]
		if isIn(from, testSupport) {
			continue
		}
		if layerOf(from) < 0 {
			t.Errorf("%s is in no layer", from)
		}
		for _, to := range paths[1:] {
			if strings.HasPrefix(to, "squadls/") && (layerOf(to) < layerOf(from) || isIn(to, testSupport)) {
				t.Errorf("%s must not import %s", from, to)
			}
			for library, importers := range confined {
				if strings.HasPrefix(to, library) && !isIn(from, importers) {
					t.Errorf("%s imports %s, which only %v may", from, to, importers)
				}
			}
		}
	}
}

func isIn(path string, trees []string) bool {
	return slices.ContainsFunc(trees, func(tree string) bool { return strings.HasPrefix(path+"/", "squadls/"+tree+"/") })
}

// layerOf goes by the longest match.
func layerOf(path string) int {
	layer, longest := -1, 0
	for i, trees := range layers {
		for _, tree := range trees {
			if isIn(path, []string{tree}) && len(tree) > longest {
				layer, longest = i, len(tree)
			}
		}
	}
	return layer
}
