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

func TestRunnersGoOn(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ project, program, command string }{
		{"python", "pytest", "pytest -x api/test_retry.py"},
		{"python", "python3", "cd unit && python3 -m unittest discover"},
		{"node", "jest", "cd jest && jest retry"},
		{"node", "vitest", "cd vitest && vitest run retry"},
		{"node", "node", "node --test node/retry.test.mjs"},
		{"node", "mocha", "mocha mocha/retry.test.js"},
		{"cargo", "cargo", "cargo test"},
	} {
		t.Run(c.program, func(t *testing.T) {
			t.Parallel()
			require(t, c.program)
			checkGoesOn(t, unpack(t, c.project), c.command)
		})
	}
}
