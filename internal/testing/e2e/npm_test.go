//go:build servers

package e2e

import (
	"testing"

	"squadls/internal/sandbox"
	"squadls/internal/testing/need"
)

func TestNpmTestRunsInTheSandbox(t *testing.T) {
	if err := sandbox.Holds(); err != nil {
		need.Lacking(t, err)
	}
	s := newScene(t, `file_edit {"path": "add.js", "old": "a - b", "new": "a + b"}`, map[string]string{
		".npmrc":       "offline=true\nupdate-notifier=false\n",
		"package.json": `{"name": "add", "version": "1.0.0", "scripts": {"test": "node --test"}}`,
		"add.js":       "exports.add = (a, b) => a - b\n",
		"add.test.js": `const assert = require("assert"), fs = require("fs"), os = require("os")
assert.equal(require("./add").add(1, 2), 3)
fs.writeFileSync(os.tmpdir() + "/allowed", "")
assert.throws(() => fs.writeFileSync("../refused", ""), /EACCES/)
`,
	})
	wantText(t, outputOf(t, s.Command(t.Context(), "delegate", "--agent", "Face", "Make the test pass")), "check passed: npm test")
}
