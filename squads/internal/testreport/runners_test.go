//go:build runners

package testreport

import (
	"os/exec"
	"testing"

	"squadls/internal/testing/need"
)

func require(t *testing.T, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			need.Lacking(t, err)
		}
	}
}
