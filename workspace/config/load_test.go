package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"squadls/internal/assist"
	"squadls/internal/fault"
	"squadls/internal/paths"
	"squadls/internal/watch"
)

// A world is a home and a workspace, as one long-lived process sees them.
type world struct {
	*testing.T
	Places
	value *watch.Value[Loaded]
	saves int
}

func newWorld(t *testing.T) *world {
	dir := paths.Real(t.TempDir())
	t.Setenv("HOME", filepath.Join(dir, "user"))
	w := &world{T: t, Places: Places{Home: filepath.Join(dir, "home"), Workspace: filepath.Join(dir, "project")}}
	w.value = watch.New(func(tree *watch.Tree, previous *Loaded) *Loaded { return Scan(tree, w.Places, previous) })
	return w
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// save dates a file in the past, so that its stamp is settled.
func (w *world) save(path, text string) *Loaded {
	w.Helper()
	w.saves++
	must(w, os.MkdirAll(filepath.Dir(path), 0o755))
	must(w, os.WriteFile(path, []byte(text), 0o644))
	must(w, os.Chtimes(path, time.Time{}, time.Unix(int64(w.saves), 0)))
	return w.value.Refresh()
}

func (w *world) home(text string) *Loaded    { return w.save(HomeFile(w.Home), text) }
func (w *world) project(text string) *Loaded { return w.save(w.WorkspaceFile(), text) }

func (w *world) trust() *Loaded {
	w.Helper()
	_, err := w.Trust()
	must(w, err)
	return w.value.Refresh()
}

func (w *world) want(holds bool, what string, got *Loaded) {
	w.Helper()
	if !holds {
		w.Errorf("want %s, got %+v", what, *got)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "model = \"ollama/é\"\n[tasks]\ncheck = '''\na\nb'''\n"
	variants := []string{clean, "\n\n" + clean + "\n \n", strings.TrimSpace(clean), strings.ReplaceAll(clean, "\n", "\r\n")}
	for _, marked := range encodings {
		text, err := marked.NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		must(t, err)
		variants = append(variants, text)
	}
	for _, text := range variants {
		w := newWorld(t)
		got := w.home(text)
		w.want(got.Model == "ollama/é" && *got.Tasks.CheckCommand == "a\nb" && got.Files[0].Problems == nil, "the same as the clean file", got)
	}
}

func TestTheLastGoodVersionStays(t *testing.T) {
	w := newWorld(t)
	got := w.home("tasks.parallel = ")
	w.want(fault.KindOf(got.Err) == fault.BadConfig && strings.Contains(got.Err.Error(), "config.toml:1:17: error"), "a placed error", got)
	got = w.home("Model = 'ollama/x'\ntasks.parallel = 2")
	w.want(got.Err == nil && got.Model == "" && got.Tasks.Parallel == 2 && !got.Files[0].Stale, "all but the unknown key", got)

	w.home("tasks.parallel = 3")
	for _, broken := range []string{"[", "tasks.parallel = 0", "tasks.parallel = 9\ntypo = 1", strings.Repeat("\n", maxSize+1)} {
		for _, got := range []*Loaded{w.home(broken), w.Read()} {
			w.want(got.Err == nil && got.Tasks.Parallel == 3 && got.Files[0].Stale && len(got.Files[0].Problems) == 1, "the last good version", got)
		}
	}
	if info, err := os.Stat(w.lastGood(HomeFile(w.Home))); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the copy is %v, %v", info, err)
	}

	must(t, os.Remove(HomeFile(w.Home)))
	got = w.value.Refresh()
	w.want(got.Tasks.Parallel == 4 && got.Files == nil, "the defaults", got)
	got = w.home("[")
	w.want(got.Err != nil, "the deleted version forgotten", got)
}

func TestAnUnchangedConfigIsNotReadAgain(t *testing.T) {
	w := newWorld(t)
	first := w.home("tasks.parallel = 3")
	w.want(w.home("tasks.parallel = 3") == first, "the same value after a touch", first)
	// A scan that read the file would put the copy back.
	must(t, os.Remove(w.lastGood(HomeFile(w.Home))))
	w.want(w.value.Refresh() == first, "the same value", first)
	if _, err := os.Stat(w.lastGood(HomeFile(w.Home))); err == nil {
		t.Error("the file was read again")
	}
	got := w.home("[")
	w.want(got.Tasks.Parallel == 3, "the good version from memory", got)
}

func TestTrust(t *testing.T) {
	w := newWorld(t)
	w.home("[tasks]\nparallel = 2\nmax_turns = 7")
	got := w.project("[")
	w.want(got.Err == nil && got.Tasks.Parallel == 2, "an untrusted, broken file to cost only itself", got)
	if _, err := w.Trust(); fault.KindOf(err) != fault.BadConfig {
		t.Errorf("trusting a broken file gives %v", err)
	}

	got = w.project("[tasks]\ncheck = 'a'\nparallel = 9")
	problem := got.Files[1].Problems[0]
	w.want(got.Tasks.CheckCommand == nil && got.Tasks.Parallel == 2 && got.Files[1].Untrusted, "nothing to apply", got)
	w.want(problem.Line == 2 && problem.Severity == assist.Warning && problem.Fixes[0].Action == assist.TrustWorkspace, "a warning with a fix", got)
	got = w.trust()
	w.want(*got.Tasks.CheckCommand == "a" && got.Tasks.Parallel == 9 && got.Tasks.MaxTurns == 7 && got.Files[1].Problems == nil, "a merge", got)
	got = w.project("# reworded\r\ntasks = { parallel = 8, check = \"a\", copy = ['.env'] }")
	w.want(*got.Tasks.CheckCommand == "a" && got.Tasks.Parallel == 8 && got.Tasks.Copy == nil && got.Files[1].Untrusted, "only the new key to wait", got)
	got = w.project("tasks.check = 'b'")
	w.want(*got.Tasks.CheckCommand == "a", "the trusted value while the change waits", got)
	got = w.project("[")
	w.want(*got.Tasks.CheckCommand == "a" && got.Files[1].Stale && got.Files[1].Untrusted, "the last good version to wait too", got)

	w.project("tasks.check = 'a'")
	_, err := w.Revoke()
	must(t, err)
	got = w.value.Refresh()
	w.want(got.Tasks.CheckCommand == nil, "nothing to apply once revoked", got)
}

func TestASwitchToTheSafeSideNeedsNoNewTrust(t *testing.T) {
	w := newWorld(t)
	w.project("policy = {sandbox = false, redact = true, allow_private_network = true}")
	w.trust()
	got := w.project("policy = {sandbox = true, redact = false, allow_private_network = false}")
	w.want(got.Policy.Sandbox && got.Policy.Redact && !got.Policy.AllowPrivateNetwork && got.Files[0].Untrusted, "only redact to wait", got)
}

func TestAFileThatWasNeverGoodOutlastsASaveToo(t *testing.T) {
	w := newWorld(t)
	w.home("typo = 1\ntasks.parallel = 2")
	must(t, os.Truncate(HomeFile(w.Home), 0))
	got := w.ReadAtOnce(nil)
	w.want(got.Tasks.Parallel == 2, "its other keys", got)
}

func TestModelsAreTrustedTogether(t *testing.T) {
	const model, address, variable = "model = 'house/theirs'\n", "providers.house.base_url = 'http://127.0.0.1:2'\n", "providers.house.api_key_env = 'THEIRS'\n"
	w := newWorld(t)
	w.home("model = 'house/mine'\n[providers.house]\nbase_url = 'http://127.0.0.1:1'\napi_key_env = 'MINE'")
	hidesBoth := func(got *Loaded) bool {
		return slices.Equal(got.WithoutKeys([]string{"MINE=1", "THEIRS=2", "PATH=3"}), []string{"PATH=3"})
	}
	w.project(model + address + variable)
	got := w.trust()
	w.want(got.Providers["house"].APIKeyEnv == "THEIRS" && hidesBoth(got), "both keys hidden", got)

	for _, changed := range []string{
		model + address, model + variable, model,
		model + variable + strings.Replace(address, ":2", ":3", 1),
		model + address + strings.Replace(variable, "THEIRS", "PATH", 1),
	} {
		got = w.project(changed)
		house := got.Providers["house"]
		w.want(got.Model == "house/theirs" && house.BaseURL == "http://127.0.0.1:2" && house.APIKeyEnv == "THEIRS" && hidesBoth(got), "all as trusted", got)
	}
	got = w.project("tasks.parallel = 2")
	w.want(got.Model == "house/mine" && got.Providers["house"].APIKeyEnv == "MINE" && hidesBoth(got), "the home's provider", got)

	w.project(address)
	if grants, err := w.Grant(); err != nil || !strings.Contains(grants[0].Note, "MINE") {
		t.Errorf("want to be told that the address gets the home's key, got %v, %v", grants, err)
	}
}

func TestFoldersOutsideWaitForTrust(t *testing.T) {
	w := newWorld(t)
	in := func(name string) string { return filepath.Join(w.Workspace, name) }
	aim := func(target string) *Loaded {
		must(t, os.MkdirAll(target, 0o755))
		must(t, os.RemoveAll(in("link")))
		must(t, os.Symlink(target, in("link")))
		return w.value.Refresh()
	}
	w.project("skills.dirs = ['mine', '../other', '~/s', 'link/deep']")
	got := aim(in("inner"))
	w.want(slices.Equal(got.Skills.Dirs, []string{in("mine"), in("link/deep")}), "the folders inside", got)
	must(t, os.MkdirAll(in("../away/deep"), 0o755))
	got = aim(in("../away"))
	w.want(slices.Equal(got.Skills.Dirs, []string{in("mine")}), "the link left out", got)
	got = w.trust()
	w.want(slices.Equal(got.Skills.Dirs, []string{in("mine"), in("../other"), in("../user/s"), in("link/deep")}), "all", got)
	got = aim(in("../elsewhere"))
	w.want(slices.Equal(got.Skills.Dirs, []string{in("mine")}) && got.Files[0].Untrusted, "a link aimed elsewhere to wait", got)
}

func TestAWorkspaceThatIsTheUsersHome(t *testing.T) {
	w := newWorld(t)
	w.Home = filepath.Join(w.Workspace, ".squadls")
	got := w.home("tasks.check = 'a'")
	w.want(len(got.Files) == 1 && got.Files[0].Problems == nil && *got.Tasks.CheckCommand == "a", "one file, which applies", got)
}

func BenchmarkUnchangedScan(b *testing.B) {
	places := Places{Home: b.TempDir(), Workspace: b.TempDir()}
	must(b, places.Set("model", "ollama/x"))
	must(b, os.Chtimes(HomeFile(places.Home), time.Time{}, time.Unix(1, 0)))
	value := watch.New(func(tree *watch.Tree, previous *Loaded) *Loaded { return Scan(tree, places, previous) })
	for b.Loop() {
		value.Refresh()
	}
}
