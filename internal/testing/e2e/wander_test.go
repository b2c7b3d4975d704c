//go:build unix

package e2e

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"squadls/squads/tasks"
)

var (
	wanderSeeds = flag.Int("wander.seeds", 3, "how many sessions TestWanderingUser plays")
	wanderFirst = flag.Int("wander.first", 0, "the seed of its first")
)

// TestWanderingUser does at random what people do around a task. After each step, every
// line of theirs is where they left it, and the task says truly what is in the project.
// The squad only adds lines, each marked with its function, so the two can be told apart.
func TestWanderingUser(t *testing.T) {
	t.Parallel()
	for seed := *wanderFirst; seed < *wanderFirst+*wanderSeeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			u := newWanderer(t, seed)
			for range 50 {
				step := u.steps()[u.random.IntN(len(u.steps()))]
				t.Log(step.name)
				step.do()
				u.check()
			}
		})
	}
}

type wanderer struct {
	*window
	random *rand.Rand
	id     string
	serial int
	// lines holds the user's own lines of each file as they see it, which is in a buffer if it is open.
	lines  map[string][]string
	opened map[string]bool
}

func newWanderer(t *testing.T, seed int) *wanderer {
	files := map[string]string{}
	for _, name := range []string{"a", "b"} {
		for i := range 3 {
			files[name+".py"] += fmt.Sprintf("def %s%d():\n    start()\n    work_%[1]s%[2]d()\n    return None\n\n", name, i)
		}
	}
	s := newStage(t, nil, files)
	s.patience = 5 * time.Minute
	s.git("branch", "other")
	u := &wanderer{window: s.window(s.Project), random: rand.New(rand.NewPCG(uint64(seed), 0)), lines: map[string][]string{}, opened: map[string]bool{}}
	for name := range files {
		u.lines[name] = ownLines(files[name])
	}
	u.scriptSquad()
	u.id = u.reaches(u.delegate("--agent", "Face", "Work"), tasks.Ready).ID
	return u
}

type wanderStep struct {
	name string
	do   func()
}

func (u *wanderer) steps() []wanderStep {
	return []wanderStep{
		{"open", u.openFile}, {"open", u.openFile}, {"type", u.typeLine}, {"type", u.typeLine}, {"save", u.save}, {"close", u.closeFile},
		{"move", u.moveFile}, {"switch", u.switchBranch}, {"revise", u.revise},
		{"accept a hunk", u.acceptHunk}, {"accept a hunk", u.acceptHunk},
		{"accept", func() { u.try("accept", object{}) }}, {"revert", func() { u.try("revert", object{}) }},
		{"decide in a terminal, and perhaps be killed", u.decideInTerminal}, {"lose the editor", u.loseEditor},
	}
}

func ownLines(text string) []string {
	return slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.Contains(line, "squad_") })
}

func (u *wanderer) anyFile() string {
	names := slices.Sorted(maps.Keys(u.lines))
	return names[u.random.IntN(len(names))]
}

func (u *wanderer) disk(name string) string {
	data, err := os.ReadFile(u.path(name))
	u.must(err)
	return string(data)
}

func (u *wanderer) present(name string) string {
	if u.opened[name] {
		return u.editor.Text(u.path(name))
	}
	return u.disk(name)
}

func (u *wanderer) openFile() {
	if name := u.anyFile(); !u.opened[name] {
		u.open(u.path(name))
		u.opened[name] = true
	}
}

// typeLine adds a line to a function, or a function after one.
func (u *wanderer) typeLine() {
	name := u.anyFile()
	text := u.present(name)
	lines := strings.SplitAfter(text, "\n")
	at := 1 + u.random.IntN(len(lines)-1)
	u.serial++
	typed := fmt.Sprintf("    user_%d()\n", u.serial)
	if lines[at-1] == "\n" {
		typed = fmt.Sprintf("def user%d():\n    start()\n    return None\n\n", u.serial)
	}
	before := strings.Join(lines[:at], "")
	if u.opened[name] {
		u.must(u.editor.Edit(u.path(name), before, before+typed))
	} else {
		u.must(os.WriteFile(u.path(name), []byte(before+typed+text[len(before):]), 0o600))
	}
	u.lines[name] = ownLines(u.present(name))
}

func (u *wanderer) save() {
	if name := u.anyFile(); u.opened[name] {
		u.must(u.editor.Save(u.path(name)))
	}
}

func (u *wanderer) closeFile() {
	if name := u.anyFile(); u.opened[name] {
		u.must(u.editor.Drop(u.path(name)))
		u.forget(name)
	}
}

func (u *wanderer) forget(name string) {
	delete(u.opened, name)
	u.lines[name] = ownLines(u.disk(name))
}

// moveFile moves a file outside the editor, tries to decide, and moves it back.
func (u *wanderer) moveFile() {
	name := u.anyFile()
	u.must(os.Rename(u.path(name), u.path("moved")))
	u.try([]string{"accept", "revert"}[u.random.IntN(2)], object{})
	if _, err := os.Stat(u.path(name)); err == nil {
		u.t.Fatalf("%s came back", name)
	}
	u.must(os.Rename(u.path("moved"), u.path(name)))
}

func (u *wanderer) switchBranch() {
	u.git("checkout", "--quiet", "other")
	before := u.show(u.id).Files
	u.try([]string{"accept", "revert"}[u.random.IntN(2)], object{})
	if after := u.show(u.id).Files; !slices.Equal(before, after) {
		u.t.Fatalf("on another branch, %+v became %+v", before, after)
	}
	u.git("checkout", "--quiet", "main")
}

// scriptSquad has Face add a line to two functions.
func (u *wanderer) scriptSquad() {
	var script []string
	for range 2 {
		u.serial++
		file, n := []string{"a", "b"}[u.random.IntN(2)], u.random.IntN(3)
		work := fmt.Sprintf("    work_%s%d()\\n", file, n)
		script = append(script, fmt.Sprintf(`file_edit {"path":"%s.py","old":"%s","new":"%[2]s    squad_%d_of_%[1]s%[4]d()\n"}`, file, work, u.serial, n))
	}
	u.model.Append("Face", strings.Join(script, " &&& ")+"\nsay Added two lines.")
}

func (u *wanderer) revise() {
	if u.show(u.id).State == tasks.Ready {
		u.scriptSquad()
		u.onTask("revise", object{"id": u.id, "text": "More"})
		u.reaches(u.id, tasks.Ready)
	}
}

// try makes a decision in the editor. It may be refused, but never for a fault of ours.
func (u *wanderer) try(verb string, params object) {
	params["id"] = u.id
	if err := u.editor.Call(u.ctx, "squadls/tasks/"+verb, params, nil); err != nil {
		if u.t.Log(err); !strings.Contains(err.Error(), "nothing was applied") && !strings.Contains(err.Error(), ": it is ") {
			u.t.Fatal("that is no refusal")
		}
	}
}

func (u *wanderer) acceptHunk() {
	u.try("accept", object{"hunks": []object{{"path": u.anyFile(), "index": u.random.IntN(2)}}})
}

func (u *wanderer) decideInTerminal() {
	u.sync()
	before := map[string]string{}
	for name := range u.opened {
		before[name] = u.disk(name)
	}
	decision := u.Command(u.ctx, "task", []string{"accept", "revert"}[u.random.IntN(2)], u.id)
	u.must(decision.Start())
	killer := time.AfterFunc(time.Duration(u.random.Int64N(int64(150*time.Millisecond))), func() { _ = decision.Process.Kill() })
	_ = decision.Wait() // It may be refused, or killed.
	killer.Stop()
	u.show(u.id)
	for name := range before {
		if u.disk(name) != before[name] { // The editor reloads it.
			u.must(u.editor.Drop(u.path(name)))
			u.open(u.path(name))
		}
	}
}

func (u *wanderer) loseEditor() {
	u.must(u.server.Process.Kill())
	_ = u.editor.Wait()
	for name := range u.opened {
		u.forget(name)
	}
	u.show(u.id)
	u.window = u.scene.window(u.Project)
}

func (u *wanderer) check() {
	u.sync()
	inProject := map[string]bool{}
	for name, want := range u.lines {
		text, function := u.present(name), ""
		if got := ownLines(text); !slices.Equal(got, want) {
			u.t.Fatalf("the user's lines of %s are\n%s\nwant\n%s", name, strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
		for line := range strings.Lines(text) {
			if head, ok := strings.CutPrefix(line, "def "); ok {
				function = strings.TrimSuffix(head, ":\n")
			} else if strings.Contains(line, "squad_") {
				if inProject[line] || !strings.HasSuffix(line, "_of_"+function+"\n") {
					u.t.Fatalf("%q is doubled or astray in\n%s", line, text)
				}
				inProject[line] = true
			}
		}
	}
	var lie string
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(time.Millisecond) { // The editor's server may be reconciling.
		if lie = u.lieOf(u.show(u.id), inProject); lie == "" {
			return
		} else if time.Now().After(deadline) {
			u.t.Fatalf("%s\n%s\n%s\n%v", lie, u.mustRun("task", "show", u.id, "--json"), u.mustRun("task", "diff", u.id), inProject)
		}
	}
}

func (u *wanderer) lieOf(task tasks.Task, inProject map[string]bool) string {
	if !task.HasAccepted() && len(inProject) > 0 {
		return "nothing is said to be accepted"
	}
	var diff tasks.Diff
	u.call("squadls/tasks/diff", object{"id": u.id}, &diff)
	for _, f := range diff.Files {
		lines := strings.SplitAfter(*f.After, "\n")
		for i, h := range f.Hunks {
			vague := slices.Contains(task.AcceptedEarlier, f.Path) || slices.ContainsFunc(task.Files, func(other tasks.File) bool {
				return other.Path == f.Path && other.PartlyAccepted && !slices.ContainsFunc(f.Hunks, func(h tasks.Hunk) bool { return h.Accepted })
			})
			for _, line := range lines[h.AfterLine-1:][:h.AfterCount] {
				if h.Accepted != inProject[line] && (h.Accepted || !vague) {
					return fmt.Sprintf("hunk %d of %s is said to be accepted: %v", i, f.Path, h.Accepted)
				}
			}
		}
	}
	return ""
}
