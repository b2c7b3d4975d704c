//go:build servers

package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"squadls/internal/sandbox"
	"squadls/internal/testing/need"
	"squadls/squads/tasks"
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
	wantText(t, outputOf(t, s.Command(t.Context(), "delegate", "--agent", "Face", "Make the test pass")), "proved: add.test.js fails without this change")
}

func TestNpmInstallsWhatAnAuthorHasOnlyDeclared(t *testing.T) {
	s := newScene(t, `file_edit {"path": "package.json", "old": "file:one", "new": "file:two"}`, map[string]string{
		".npmrc":           "offline=true\nupdate-notifier=false\n",
		".gitignore":       "node_modules\npackage-lock.json\n",
		"package.json":     `{"name": "add", "version": "1.0.0", "scripts": {"test": "node --test"}, "dependencies": {"number": "file:one"}}`,
		"one/package.json": `{"name": "number", "version": "1.0.0"}`,
		"two/package.json": `{"name": "number", "version": "2.0.0"}`,
		"number.test.js":   `require("assert").equal(require("number/package.json").version, "1.0.0")`,
	})
	install := exec.Command("npm", "install")
	install.Dir, install.Env = s.Project, s.Env
	outputOf(t, install)
	task := s.reaches(s.delegate("--agent", "Face", "Upgrade it"), tasks.Vetoed)
	if len(task.Files) != 1 || !strings.Contains(task.Check.Output, "2.0.0") {
		t.Errorf("the diff has %+v, and the check printed:\n%s", task.Files, task.Check.Output)
	}
}
