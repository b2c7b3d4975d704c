// Package need lets a test do without what a developer's machine may lack, but not in CI.
package need

import (
	"os"
	"testing"
)

// Lacking skips a test that cannot run here. With SQUADLS_NO_SKIPS set, it fails it.
func Lacking(t testing.TB, reason ...any) {
	t.Helper()
	if os.Getenv("SQUADLS_NO_SKIPS") != "" {
		t.Fatal(reason...)
	}
	t.Skip(reason...)
}
