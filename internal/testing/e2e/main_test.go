// Package e2e tests the real binary, with real git and a scripted model.
package e2e

import (
	"os"
	"testing"

	"squadls/internal/testing/testbed"
)

// binary is the path of the squadls under test.
var binary string

func TestMain(m *testing.M) {
	if len(os.Args) >= 3 && os.Args[1] == "act-as-agent" {
		actAsAgent(os.Args[2])
	}
	os.Exit(testbed.Run(m, &binary))
}

// newBed returns a home and a git project that holds files, for one test.
func newBed(t testing.TB, files map[string]string) *testbed.Bed {
	t.Helper()
	bed, err := testbed.New(t.Context(), binary, files)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := bed.Close(); err != nil {
			t.Error(err)
		}
	})
	return bed
}
