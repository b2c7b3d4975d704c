//go:build replay

package change

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var (
	clones = flag.String("clones", "", "a folder of git repositories")
	keep   = flag.String("keep", "", "a folder for the merges that a person should read")
)

// maxReplayed keeps any one repository from outweighing the others.
const maxReplayed = 1000

// TestReplayMerges merges again each text file that both parents of a commit had
// changed, with Merge and with git merge-file, and counts the results against the commit.
func TestReplayMerges(t *testing.T) {
	repositories, _ := filepath.Glob(filepath.Join(*clones, "*"))
	counts, total := map[string]int{}, 0
	for _, dir := range repositories {
		replayed := 0
		for commit := range strings.FieldsSeq(string(git(dir, "rev-list", "--min-parents=2", "--max-parents=2", "HEAD"))) {
			for name, versions := range twoSided(dir, commit) {
				outcome, ours, gits := replay(t, versions)
				counts[outcome]++
				replayed++
				if *keep != "" {
					files := tree{"base": versions[0], "first": versions[1], "second": versions[2], "committed": versions[3], "squadls": ours, "git": gits}
					for file, v := range files {
						if !strings.HasSuffix(outcome, "both as committed") && !strings.HasPrefix(outcome, "both conflict") {
							must(t, Folder(*keep).Write(fmt.Sprintf("%s/%s-%.8s-%s/%s", outcome, filepath.Base(dir), commit, strings.ReplaceAll(name, "/", "-"), file), v))
						}
					}
				}
			}
			if replayed >= maxReplayed {
				break
			}
		}
		t.Logf("%5d  %s", replayed, filepath.Base(dir))
		total += replayed
	}
	for _, outcome := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%5d  %s", counts[outcome], outcome)
	}
	if t.Logf("%5d  in all", total); total == 0 {
		t.Error("no merges were found in", *clones)
	}
}

// git prints nothing if it fails, as it does on a snapshot's missing objects.
func git(dir string, args ...string) []byte {
	out, err := exec.Command("git", append([]string{"-C", dir}, args...)...).Output()
	if err != nil {
		return nil
	}
	return out
}

// twoSided returns each such file at the merge base, in both parents, and as committed.
func twoSided(dir, commit string) map[string][4]Version {
	bases := strings.Fields(string(git(dir, "merge-base", "--all", commit+"^1", commit+"^2")))
	if len(bases) != 1 {
		return nil
	}
	modified := func(parent string) []string {
		return strings.Split(string(git(dir, "diff-tree", "-r", "-z", "--name-only", "--diff-filter=M", bases[0], parent)), "\x00")
	}
	files, first := map[string][4]Version{}, modified(commit+"^1")
	if len(first) == 1 {
		return nil
	}
	for _, name := range modified(commit + "^2") {
		if name == "" || !slices.Contains(first, name) {
			continue
		}
		var versions [4]Version
		for i, revision := range []string{bases[0], commit + "^1", commit + "^2", commit} {
			versions[i] = Version{Mode: Regular, Data: git(dir, "cat-file", "blob", revision+":"+name)}
		}
		unusable := func(v Version) bool { return len(v.Data) == 0 || bytes.Contains(v.Data, []byte{0}) }
		if !slices.ContainsFunc(versions[:], unusable) && !versions[1].Equal(versions[2]) {
			files[name] = versions
		}
	}
	return files
}

func replay(t *testing.T, versions [4]Version) (outcome string, ours, gits Version) {
	base, first, second, committed := versions[0], versions[1], versions[2], versions[3]
	dir := tree{"base": base, "first": first, "second": second}.create(t, "")
	defer os.RemoveAll(dir)
	out, err := exec.Command("git", "-C", dir, "merge-file", "--stdout", "first", "base", "second").Output()
	_, gitConflicts := errors.AsType[*exec.ExitError](err)
	if !gitConflicts {
		must(t, err)
	}
	gits = Version{Mode: Regular, Data: out}
	_, conflicts := Merge(File{"f", base, second}, first)
	ours, _ = Mark(File{"f", base, second}, first, "second")
	judge := func(v Version) string {
		if v.Equal(committed) {
			return "as committed"
		}
		return "not as committed"
	}
	switch {
	case len(conflicts) > 0 && gitConflicts:
		outcome = "both conflict"
	case len(conflicts) > 0:
		outcome = "only git merges, " + judge(gits)
	case gitConflicts:
		outcome = "only squadls merges, " + judge(ours)
	case ours.Equal(gits):
		outcome = "the same merge, both " + judge(ours)
	default:
		outcome = "different merges, squadls " + judge(ours) + ", git " + judge(gits)
	}
	return outcome, ours, gits
}
