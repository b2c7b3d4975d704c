package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// allowedImports lists each package of the binary, top down, with the others that it may import. Any may also
// import the leaves in internal. A "~" stands for squads/internal.
var allowedImports = []struct{ from, to string }{
	{"cmd/squadls", "cmd"},
	{"cmd", "server server/acp workspace workspace/config squads/client squads/worker squads/editors squads squads/tasks skills skills/install wiki wiki/search tools/builtin tools/confine tools/mcp tools/policy tools"},
	{"server", "handlers workspace"},
	{"server/acp", "workspace squads/client squads/tasks"},
	{"handlers", "handlers/internal/document workspace workspace/config squads/client squads/editors squads squads/tasks skills wiki wiki/search tools"},
	{"handlers/internal/document", ""},
	{"workspace", "workspace/config squads/client squads/worker squads/settings squads squads/tasks skills skills/install wiki wiki/search wiki/wikitools tools/builtin tools/custom tools/mcp tools/policy tools"},
	{"workspace/config", "squads/settings skills wiki tools/builtin tools/custom tools/mcp tools/policy tools"},

	{"squads/client", "~/contest ~/recheck ~/pullrequest ~/runner ~/workdir ~/proof ~/proposal ~/cleanup ~/taskstore squads/editors squads/settings squads ~/agent ~/external ~/llm ~/checkout ~/change ~/ipc ~/store squads/tasks wiki tools/confine tools/policy tools"},
	{"squads/worker", "~/contest ~/recheck ~/proof ~/pipeline ~/runner ~/workdir ~/cleanup ~/durable ~/taskstore ~/slots squads/settings squads ~/ipc ~/store squads/tasks"},
	{"~/recheck", "~/workdir ~/proposal ~/taskstore squads/settings ~/checkout ~/change ~/store squads/tasks"},
	{"~/contest", "~/proof ~/runner ~/workdir ~/proposal ~/taskstore squads ~/agent ~/checkout ~/change ~/store squads/tasks"},
	{"~/pipeline", "~/proof ~/runner ~/workdir ~/slots squads/settings squads ~/agent ~/checkout ~/change squads/tasks"},
	{"~/pullrequest", "~/workdir ~/proposal ~/taskstore squads/settings squads ~/forge ~/checkout ~/change ~/store squads/tasks"},
	{"~/runner", "~/workdir ~/proposal ~/change ~/taskstore ~/slots squads/settings squads ~/agent ~/external ~/llm ~/checkout ~/store squads/tasks skills tools/builtin tools/confine tools/policy tools"},
	{"~/workdir", "~/proof ~/testreport ~/proposal ~/cleanup ~/taskstore ~/slots squads/settings ~/agent ~/toolchain ~/checkout ~/change ~/store squads/tasks tools/confine tools"},
	{"~/proof", "~/testreport ~/change squads/tasks"},
	{"~/proposal", "~/taskstore squads/editors ~/checkout ~/change ~/store squads/tasks"},
	{"~/cleanup", "~/taskstore squads/settings ~/ipc ~/store squads/tasks tools/confine"},
	{"~/durable", "~/taskstore ~/store squads/tasks"},
	{"~/taskstore", "squads/settings ~/ipc ~/store squads/tasks"},
	{"~/slots", ""},
	{"squads/editors", "~/change ~/ipc squads/tasks"},
	{"squads/settings", "~/llm skills wiki tools/policy tools"},
	{"squads", "~/analysis ~/teamfile ~/store squads/tasks tools"},
	{"~/agent", "~/llm tools"},
	{"~/external", "~/llm tools/confine tools/mcp tools"},
	{"~/llm", "tools"},
	{"~/analysis", "~/toolchain"},
	{"~/toolchain", ""},
	{"~/testreport", ""},
	{"~/teamfile", ""},
	{"~/forge", "~/change"},
	{"~/checkout", "~/mirror ~/toolchain ~/change squads/tasks"},
	{"~/mirror", ""},
	{"~/change", "~/change/lines squads/tasks"},
	{"~/change/lines", ""},
	{"~/ipc", "~/store"},
	{"~/store", "~/store/format4"},
	{"~/store/format4", ""},
	{"squads/tasks", "tools"},

	{"skills/install", "skills tools"},
	{"skills", "skills/internal/skillmd tools"},
	{"skills/internal/skillmd", ""},
	{"wiki/wikitools", "wiki/search wiki tools"},
	{"wiki/search", "wiki"},
	{"wiki", ""},
	{"tools/builtin", "tools"},
	{"tools/custom", "tools"},
	{"tools/mcp", "tools"},
	{"tools/confine", "tools/policy"},
	{"tools/policy", "tools"},
	{"tools", ""},
}

// confinedLibraries names the only packages that may import each of these.
var confinedLibraries = map[string]string{
	"go.lsp.dev/":            "server handlers handlers/internal/document",
	"github.com/openai/":     "~/llm",
	"github.com/anthropics/": "~/llm",
	"charm.land/catwalk/":    "~/llm",
	"github.com/dbos-inc/":   "~/durable",
	"database/sql":           "~/store ~/store/format4 wiki/search",
}

func TestImportsAreAllowed(t *testing.T) {
	t.Parallel()
	listing, err := exec.Command("go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "squadls/cmd/squadls").Output()
	if err != nil {
		t.Fatal(err)
	}
	unused := map[string][]string{}
	for _, allowed := range allowedImports {
		unused[allowed.from] = strings.Fields(allowed.to)
	}
	short := strings.NewReplacer("squadls/squads/internal", "~", "squadls/", "").Replace
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		if !strings.HasPrefix(paths[0], "squadls/") {
			continue
		}
		from := short(paths[0])
		if _, listed := unused[from]; !listed && !isLeaf(from) {
			t.Errorf("%s is linked into the binary, and is not in allowedImports", from)
		}
		for _, path := range paths[1:] {
			if to := short(path); strings.HasPrefix(path, "squadls/") && !isLeaf(to) {
				if !slices.Contains(unused[from], to) {
					t.Errorf("%s must not import %s", from, to)
				}
				unused[from] = slices.DeleteFunc(unused[from], func(other string) bool { return other == to })
			}
			for library, importers := range confinedLibraries {
				if strings.HasPrefix(path, library) && !slices.Contains(strings.Fields(importers), from) {
					t.Errorf("%s imports %s, which only these may: %s", from, path, importers)
				}
			}
		}
	}
	for from, left := range unused {
		if len(left) > 0 {
			t.Errorf("%s no longer imports %v; take that off its list", from, left)
		}
	}
}

func isLeaf(name string) bool {
	return strings.HasPrefix(name, "internal/") && !strings.HasPrefix(name, "internal/testing/")
}
