//go:build editors

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestHelixFromDelegateToAccept(t *testing.T) {
	s := newStory(t)
	h := s.helix("client.js")
	h.press("/Backoff\r k")
	h.see("Double the delay.")
	h.picture("helix-hover")
	h.escape("Double the delay.")

	h.insert("2GO", "// squad: Back off between attempts")
	h.choose("Delegate to squad: Back off")
	h.see("Should the delay grow?")
	h.picture("helix-question")
	h.choose("Answer task", "Double it")
	// A message that came after the next key would stay on the screen.
	h.until("the veto's diagnostic and its message", func(screen string) bool { return strings.Count(screen, "was vetoed") == 2 })
	h.picture("helix-veto")

	// The task is there again after a restart, this time with no message.
	h.press(":lsp-stop squadls\r")
	h.seeNo("was vetoed")
	h.press(":lsp-restart squadls\r")
	h.see("was vetoed")

	h.insert("geo", "// squad: Five is enough")
	h.choose("Revise task")
	h.see("is ready")
	s.wantPrompt("Five is enough")

	h.press("%stimeout = 10\r")
	h.insert("c", "timeout = 20")
	h.press("2G")
	h.choose("Review task")
	h.see("review.md", "five times at most")
	h.awaitOpened("review.md")
	h.picture("helix-review")
	h.press("ge")
	h.see("+const retries = 5;")
	h.choose("Accept task")
	h.see("Accepted task")
	h.press("gg")
	h.see("**accepted.**")
	s.wantDisk("client.js", storyStart)
	h.quit(":write-quit-all\r")
	s.wantDisk("client.js", storyEnd)
}

func TestHelixRunsTheCheck(t *testing.T) {
	h := newCheckScene(t).helix("limits.js")
	h.insert("O", "retries = 300")
	h.press(":lsp-workspace-command squadls.check\r")
	h.see("fails in a private copy", "too many: [see](command:x)")
	h.picture("helix-check")
	h.quit(":quit-all!\r")
}

func TestHelixRecipeKeepsTheDefaultServers(t *testing.T) {
	s := newScene(t, "", nil)
	servers := func(language string) (names []string) {
		hx := exec.CommandContext(t.Context(), "hx", "--health", language)
		hx.Dir, hx.Env = s.Project, append(slices.Clone(s.Env), "NO_COLOR=1")
		report, err := hx.Output()
		s.must(err)
		list, _, _ := strings.Cut(string(report), "debug adapter")
		for _, match := range regexp.MustCompile(`(?m)^  \S+ ([\w-]+):`).FindAllStringSubmatch(list, -1) {
			names = append(names, match[1])
		}
		return names
	}
	defaults := map[string][]string{}
	for _, match := range regexp.MustCompile(`(?m)^name = "(.+)"`).FindAllStringSubmatch(s.helixRecipe(), -1) {
		defaults[match[1]] = servers(match[1])
	}
	if len(defaults["markdown"]) == 0 || len(defaults["toml"]) == 0 {
		t.Fatalf("the recipe or the report lacks Markdown or TOML: %v", defaults)
	}
	s.installHelixRecipe()
	for language, want := range defaults {
		if got := servers(language); !slices.Equal(got, append(want, "squadls")) {
			t.Errorf("%s has the servers %v, want %v and then squadls", language, got, want)
		}
	}
}

func (s *scene) helixRecipe() string {
	s.t.Helper()
	recipe, err := os.ReadFile("../../../editors/helix/languages.toml")
	s.must(err)
	return string(recipe)
}

func (s *scene) installHelixRecipe() {
	s.t.Helper()
	s.write(filepath.Join(s.Dir, "user/.config/helix/languages.toml"), s.helixRecipe())
}

// A helix is a terminal that runs Helix.
type helix struct {
	*terminal
	log string
}

// helix opens a file, and waits until squadls has it.
func (s *scene) helix(file string) helix {
	s.t.Helper()
	s.installHelixRecipe()
	log := filepath.Join(s.Dir, "helix.log")
	s.write(log, "")
	h := helix{s.terminal("hx", "-v", "--log", log, file), log}
	h.awaitOpened(file)
	return h
}

// awaitOpened waits until squadls has a file, whose name is a pattern. Only Helix's log says so.
func (h helix) awaitOpened(file string) {
	h.t.Helper()
	sent := regexp.MustCompile(`squadls -> .*didOpen.*/` + file + `"`)
	h.until("squadls to get "+file, func(string) bool {
		text, err := os.ReadFile(h.log)
		h.must(err)
		return sent.Match(text)
	})
}

// escape waits for its effect, since a key right after Escape would be read as Alt and that key.
func (h helix) escape(gone string) {
	h.t.Helper()
	h.press("\x1b")
	h.seeNo(gone)
}

func (h helix) insert(keys, text string) {
	h.t.Helper()
	h.press(keys + text)
	h.see(" INS ", text)
	h.escape(" INS ")
}

// choose runs the code action whose title has all the parts.
func (h helix) choose(parts ...string) {
	h.t.Helper()
	h.press(" a")
	offered := regexp.MustCompile(`(?m)^.*((to|with) squad:|Explain with|(See|Take) attempt|(Answer|Review|Accept|accept|Revise|Steer|Discard|Cancel|plan of|up on) task \w+).*`)
	var index int
	h.until("an action with "+strings.Join(parts, " and "), func(screen string) bool {
		index = slices.IndexFunc(offered.FindAllString(screen, -1), func(title string) bool {
			return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(title, part) })
		})
		return index >= 0
	})
	h.picture("helix-menu")
	h.press(strings.Repeat("\t", index) + "\r")
}
