package install

import (
	"path/filepath"
	"testing"
)

func TestFoldersClimbed(t *testing.T) {
	for script, want := range map[string]int{
		`top=$(cd "$here/../../.." && pwd)`:                           3,
		`. "$(dirname "$0")/../words.sh"`:                             1,
		`dirname "$(dirname "$(dirname "${BASH_SOURCE[0]}")")"`:       2,
		`path.join(__dirname, '..', '..', "..", 'lib')`:               3,
		`import words from "../../../lib/words.js"`:                   3,
		`Path(__file__).resolve().parents[3]`:                         3,
		`Path(__file__).resolve().parent.parent`:                      1,
		`SKILL.parent.parent`:                                         2,
		`os.path.dirname(os.path.dirname(os.path.abspath(__file__)))`: 1,
		`print("Wait...", 1..2)`:                                      0,
	} {
		if got := foldersClimbed(script); got != want {
			t.Errorf("%s climbs %d, want %d", script, got, want)
		}
	}
}

func TestASkillKeepsItsPlaceInThePluginOnlyIfItClimbsThere(t *testing.T) {
	w := newWorld(t)
	w.write("kit", files{
		manifest: "{}", "lib/words.py": "", "unused/big.txt": "", "skills/other/SKILL.md": skill("other", ""),
		"skills/Far_Out/SKILL.md": skill("far-out", ""), "skills/Far_Out/scripts/run.py": `top = Path(__file__).parents[3]; load(top / "lib", top / "skills" / "other")`,
		"skills/near/SKILL.md": skill("near", ""), "skills/near/scripts/run.py": `load(Path(__file__).parents[1] / "lib")`,
		".claude/skills/local/SKILL.md": skill("local", ""), ".claude/skills/local/run.sh": `cd "$here/../../../lib"`,
		"skills/versed/SKILL.md": skill("versed", "Read ${CLAUDE_SKILL_DIR}/../../.claude-plugin/plugin.json"),
	})
	w.mustAdd("$WORLD/kit", Options{})
	const top = "claude-plugin-root/"
	for slug, want := range map[string]string{
		"near": "SKILL.md scripts/run.py", "local": "SKILL.md run.sh", "versed": "SKILL.md " + top + manifest,
		"far-out": ".place-in-plugin SKILL.md " + top + manifest + " " + top + "lib/words.py " + top + "skills/Far_Out/SKILL.md " +
			top + "skills/Far_Out/scripts/run.py " + top + "skills/other/SKILL.md scripts/run.py",
	} {
		w.wantNames(filepath.Join(w.homeRoot(), slug), want)
	}
}
