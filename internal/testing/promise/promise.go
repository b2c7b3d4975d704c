// Package promise lets tests hold each build to the names and shapes that
// programs outside may rely on.
package promise

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// Keep compares what is offered now, a fact to a line, with testdata/promises/NAME.txt.
// A fact that has gone fails the test for good. A new one fails it until
// "make promises" has added it.
func Keep(t *testing.T, name string, offered []string) {
	t.Helper()
	_, source, _, _ := runtime.Caller(0)
	file := filepath.Join(filepath.Dir(source), "..", "..", "..", "testdata", "promises", name+".txt")
	adding := os.Getenv("SQUADLS_ADD_PROMISES") != ""
	data, err := os.ReadFile(file)
	if err != nil && !adding {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, fact := range promised {
		if !slices.Contains(offered, fact) {
			t.Errorf("programs may rely on this, and it has gone or changed: %s", fact)
		}
	}
	if adding {
		all := slices.Compact(slices.Sorted(slices.Values(append(promised, offered...))))
		if err := os.WriteFile(file, []byte(strings.Join(all, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, fact := range offered {
		if !slices.Contains(promised, fact) {
			t.Errorf(`this is new; if it is to be kept for ever, run "make promises": %s`, fact)
		}
	}
}
