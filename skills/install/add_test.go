package install

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

func TestAdd(t *testing.T) {
	a, b := skill("a", ""), skill("b", "")
	kit := files{"skills/a/SKILL.md": a, "skills/b/SKILL.md": skill("Big Bee", "")}
	const both = "a/SKILL.md b/SKILL.md"
	for name, test := range map[string]struct {
		repository           files
		source               string
		want, note, wantFail string
	}{
		"shorthand":            {want: both},
		"web address":          {source: "https://github.com/acme/kit/?tab=readme#top", want: both},
		"no scheme":            {source: "github.com/acme/kit", want: both},
		"scp form":             {source: "git@github.com:acme/kit", want: both},
		"file URL":             {source: "file://$WORLD/hub/acme/kit", want: both},
		"relative folder":      {source: "../hub/acme/kit/", want: both},
		"bare repository":      {source: "$WORLD/hub/acme/kit/.git", want: both},
		"local SKILL.md":       {source: "../hub/acme/kit/skills/a/SKILL.md", want: "a/SKILL.md"},
		"subpath":              {source: "acme/kit/skills/b", want: "b/SKILL.md"},
		"by slug":              {source: "acme/kit@a", want: "a/SKILL.md"},
		"by name":              {source: "acme/kit@big bee", want: "b/SKILL.md"},
		"one skill":            {repository: files{"SKILL.md": a, "scripts/x": ""}, want: "kit/SKILL.md kit/scripts/x"},
		"folder is no slug":    {repository: files{"My_Skill v2/SKILL.md": a}, want: "my-skill-v2/SKILL.md"},
		"folder has no letter": {repository: files{"__/SKILL.md": a}, want: "a/SKILL.md"},
		"deep":                 {repository: files{"plugins/x/skills/a/SKILL.md": a}, want: "a/SKILL.md"},
		"fixtures":             {repository: files{"skills/a/SKILL.md": a, "test/b/SKILL.md": b}, want: "a/SKILL.md", note: "test/b"},
		"copies for agents":    {repository: files{"skills/a/SKILL.md": a, ".claude/skills/a/SKILL.md": b}, want: "a/SKILL.md", note: ".claude/skills/a, which"},
		"link within":          {repository: files{"a/SKILL.md": a, "a/ref": "-> ../shared", "shared/x": ""}, want: "a/SKILL.md a/ref/x"},
		"link out":             {repository: files{"a/SKILL.md": a, "a/x": "-> $WORLD/.gitconfig"}, want: "a/SKILL.md", note: "a/x"},
		"link loop":            {repository: files{"a/SKILL.md": a, "a/self": "-> ."}, want: "a/SKILL.md", note: "a/self"},
		"link into .git":       {repository: files{"SKILL.md": a, "x": "-> .git/config"}, source: "../hub/acme/kit", want: "kit/SKILL.md"},

		"one of two namesakes": {repository: files{"p/skills/a/SKILL.md": a, "q/skills/a/SKILL.md": b}, source: "acme/kit@a", want: "a/SKILL.md", note: "q/skills/a, which has the same slug as p/skills/a"},

		"SKILL.md links out": {repository: files{"a/SKILL.md": "-> $WORLD/.gitconfig"}, wantFail: "no SKILL.md"},
		"no skill":           {repository: files{"README.md": ""}, wantFail: "no SKILL.md"},
		"one is unusable":    {repository: files{"a/SKILL.md": a, "b/SKILL.md": ""}, wantFail: "b/SKILL.md:1:1"},
		"unknown skill":      {source: "acme/kit@c", wantFail: "only a, b"},
		"unknown repository": {source: "acme/none", wantFail: "git failed"},
		"unknown branch":     {source: "https://github.com/acme/kit/tree/none/skills", wantFail: "no branch or tag"},
		"unknown folder":     {source: "./none", wantFail: "no such folder"},
		"path leads out":     {source: "acme/kit/../..", wantFail: "leads out"},
		"option":             {source: "--upload-pack=true", wantFail: "not a source"},
		"option as a branch": {source: "https://github.com/acme/kit/tree/--quiet", wantFail: "not a branch"},
		"remote helper":      {source: "ext::true", wantFail: "not a source"},
		"blank":              {source: " ", wantFail: "not a source"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			if test.repository == nil {
				test.repository = kit
			}
			w.publish("acme/kit", test.repository)
			report, err := w.add(cmp.Or(test.source, "acme/kit"), Options{})
			if test.wantFail != "" {
				w.wantError(err, test.wantFail)
			} else if err != nil || !strings.Contains(report.String(), test.note) {
				t.Errorf("got %v, %v; want the note %q", report, err, test.note)
			}
			w.wantNames(w.homeRoot(), test.want)
			if left, _ := filepath.Glob(filepath.Join(w.Home, ownPrefix+"*")); len(left) > 0 {
				t.Errorf("left %v behind", left)
			}
		})
	}
}

func TestAddFindsWhereTheRefEnds(t *testing.T) {
	w := newWorld(t)
	first := w.publish("acme/kit", files{"skills/a/SKILL.md": skill("a", "first")})
	w.git("hub/acme/kit", "tag", "--annotate", "--message=Tag", "feature")
	w.git("hub/acme/kit", "switch", "--quiet", "--create", "feature/x")
	second := w.publish("acme/kit", files{"skills/a/SKILL.md": skill("a", "second")})
	for source, want := range map[string]string{
		"https://github.com/acme/kit/tree/feature/x/skills/a":          second,
		"https://github.com/acme/kit/blob/feature/x/skills/a/SKILL.md": second,
		"https://github.com/acme/kit/tree/refs/heads/feature/x":        second,
		"https://gitlab.com/acme/kit/-/tree/feature/x/skills?ref_type": second,
		"acme/kit#feature":                                        first,
		"git@github.com:acme/kit#feature/x":                       second,
		"https://github.com/acme/kit/.git#feature":                first,
		"https://github.com/acme/kit/tree/feature/skills":         first,
		"https://github.com/acme/kit/tree/" + first + "/skills/a": first,
	} {
		if got := w.mustAdd(source, Options{Force: true}).Skills[0].Commit; got != want {
			t.Errorf("%s gave commit %s, want %s", source, got, want)
		}
	}
}

func TestAddRunsNothingAndRecordsNoSecret(t *testing.T) {
	w := newWorld(t)
	script := "#!/bin/sh\ntouch " + w.path("ran") + "\n"
	w.publish("acme/kit", files{"SKILL.md": skill("kit", ""), "run.sh": script, ".gitattributes": "* filter=lfs eol=crlf\n"})
	w.write("hooks", files{"post-checkout": script, "post-index-change": script, "reference-transaction": script})
	w.git("", "config", "--global", "core.hooksPath", w.path("hooks"))
	w.git("", "config", "--global", "filter.lfs.smudge", w.path("hooks/post-checkout"))
	w.env = append(w.env, "GIT_INDEX_FILE="+w.path("index")) // As inside a git hook.

	dir := w.mustAdd("https://me:secret@github.com/acme/kit", Options{}).Skills[0].Path
	if exists(w.path("ran")) || exists(w.path("index")) {
		t.Error("git ran a hook or a filter, or used the caller's index")
	}
	if info, err := os.Stat(filepath.Join(dir, "run.sh")); err != nil || info.Mode()&0o100 == 0 || w.read(dir)["run.sh"] != script {
		t.Errorf("the script is not an executable copy: %v, %v", info, err)
	}
	if record, err := readRecord(dir); err != nil || record.URL != "https://github.com/acme/kit" {
		t.Errorf("recorded %+v, %v", record, err)
	}
	if _, err := w.add("https://me:secret@github.com/acme/none", Options{}); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("got the error %v", err)
	}
}

func TestAddKeepsWhatIsInstalled(t *testing.T) {
	w := newWorld(t)
	first, second := skill("lint", "first"), skill("lint", "second")
	w.publish("acme/first", files{"lint/SKILL.md": first})
	w.publish("acme/second", files{"lint/SKILL.md": second, "also/SKILL.md": skill("also", "")})
	w.mustAdd("acme/first", Options{})

	_, err := w.add("acme/second", Options{})
	w.wantError(err, "already installed from https://github.com/acme/first")
	w.mustAdd("$WORLD/home/skills/lint", Options{Force: true})
	w.must(os.RemoveAll(w.path("hub/acme/first")))
	_, err = w.add("acme/first", Options{Force: true})
	w.wantError(err, "git failed")
	w.wantFiles(w.homeRoot(), files{"lint/SKILL.md": first})

	w.wantFiles(w.mustAdd("acme/second@lint", Options{Force: true}).Skills[0].Trash, files{"SKILL.md": first})
	w.wantFiles(w.homeRoot(), files{"lint/SKILL.md": second})

	w.write("home/skills", files{"also/SKILL.md": "# Mine"})
	_, err = w.add("acme/second", Options{})
	w.wantError(err, "no record")
}

func TestAddRefusesWhatIsTooLarge(t *testing.T) {
	w := newWorld(t)
	w.write("big", files{"SKILL.md": skill("big", ""), "data": ""})
	w.must(os.Truncate(w.path("big/data"), maxCopyBytes+1))
	_, err := w.add("../big", Options{Project: true})
	w.wantError(err, "over 512 MiB")
	if exists(w.path("project/.squadls")) {
		t.Error("a refused install changed the project")
	}
	w.wantError(awaitOverflow(t.Context(), w.path("big"), 1<<20), "over 1.0 MiB")
}

func TestAddsAtOnce(t *testing.T) {
	w := newWorld(t)
	results := make([]error, 4)
	var adds sync.WaitGroup
	for i := range results {
		name := fmt.Sprint("source", i)
		w.write(name, files{"lint/SKILL.md": skill("lint", name), "lint/" + name: ""})
		adds.Go(func() { _, results[i] = w.add("../"+name, Options{}) })
	}
	adds.Wait()
	winner := slices.Index(results, nil)
	w.wantNames(w.homeRoot(), fmt.Sprint("lint/SKILL.md lint/source", winner))
	for i, err := range results {
		if i != winner {
			w.wantError(err, "already installed")
		}
	}
}

func TestAddCancelledDuringTheDownload(t *testing.T) {
	w := newWorld(t)
	ctx, cancel := context.WithCancel(t.Context())
	host := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done() // Only once git has been stopped.
	}))
	defer host.Close()
	_, err := w.Add(ctx, host.URL+"/kit.git", Options{Env: append(w.env, "GIT_ALLOW_PROTOCOL=http")})
	w.wantError(err, "canceled")
	w.wantNames(w.Home, "skills.lock")
}

func TestAddAProjectToItself(t *testing.T) {
	w := newWorld(t)
	w.write("project", files{"SKILL.md": skill("project", "")})
	w.mustAdd(".", Options{Project: true})
	w.wantUpdate(false, UpToDate)
	w.wantNames(w.projectRoot(), "project/README.md project/SKILL.md")
}

func TestSlugsAreSafeAndStable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		slug := slugify(rapid.String().Draw(t, "name"))
		if slug != "" && checkSlug(slug) != nil || slugify(slug) != slug {
			t.Fatalf("got %q, then %q", slug, slugify(slug))
		}
	})
}

func TestNoSkillOfASourceIsPassedOverInSilence(t *testing.T) {
	w := newWorld(t)
	w.write("private", files{"SKILL.md": skill("private", "Mine")})
	w.publish("acme/kit", files{
		"skills/1/2/3/4/5/6/deep/SKILL.md": skill("deep", "D"),
		"skills/file/SKILL.md":             "-> $WORLD/private/SKILL.md",
		"skills/folder":                    "-> $WORLD/private",
	})
	report := w.mustAdd("acme/kit", Options{})
	w.wantNames(w.homeRoot(), "deep/SKILL.md")
	if want := "lead out of the source or nowhere: skills/file/SKILL.md, skills/folder."; !strings.HasSuffix(report.String(), want) {
		t.Errorf("got:\n%s\nwant it to end in %q", report, want)
	}
	_, err := w.Remove(t.Context(), "deep")
	w.must(err)
}

func TestAddBringsWhatASkillLinksTo(t *testing.T) {
	const kept = " [e](../../.env) [f](../../../../.gitconfig) [g](../../shared) [h](../../none.md) `[i](../../other.md)` [j](../../out.md)"
	w := newWorld(t)
	w.publish("acme/kit", files{
		"skills/a/SKILL.md": skill("a", "[b](../../shared/my%20rules.md#x) [c](../b/SKILL.md)"+kept), "skills/b/SKILL.md": skill("b", ""),
		"skills/a/more/d.md": "[a](../SKILL.md) [b]\r\n\r\n[b]: <../../../shared/my rules.md>\r\n",
		"shared/my rules.md": "rules", "other.md": "", ".env": "", "out.md": "-> $WORLD/.gitconfig",
	})
	w.mustAdd("acme/kit@a", Options{})
	w.wantFiles(w.homeRoot(), files{
		"a/SKILL.md":  skill("a", "[b](claude-plugin-root/shared/my%20rules.md#x) [c](claude-plugin-root/skills/b/SKILL.md)"+kept),
		"a/more/d.md": "[a](../SKILL.md) [b]\r\n\r\n[b]: <../claude-plugin-root/shared/my%20rules.md>\r\n",
		"a/claude-plugin-root/shared/my rules.md": "rules", "a/claude-plugin-root/skills/b/SKILL.md": skill("b", ""),
	})
	if report, err := w.Update(t.Context(), []string{"a"}, Options{Env: w.env}); err != nil || report.Skills[0].Status != UpToDate {
		t.Errorf("an update gave %v, %v", report, err)
	}
}

func TestAddBringsWhatPathsOutOfASkillName(t *testing.T) {
	const kept = " `../../package.json` `../b/none.md` {baseDir}/../../../../.gitconfig"
	w := newWorld(t)
	w.publish("acme/kit", files{
		"skills/a":                    "-> ../plugins/p/skills/a",
		"plugins/p/skills/a/SKILL.md": skill("a", "${CLAUDE_SKILL_DIR}/../../bin/run.sh. `../b/x.md` {baseDir}/scan.sh"+kept),
		"plugins/p/skills/b/x.md":     "x", "plugins/p/package.json": "{}", "plugins/p/bin/run.sh": "run", "plugins/p/bin/lib.sh": "lib",
		"plugins/p/scan.sh": "scan",
	})
	w.mustAdd("acme/kit", Options{})
	w.wantFiles(w.homeRoot(), files{
		"a/SKILL.md":                         skill("a", "${CLAUDE_PLUGIN_ROOT}/bin/run.sh. `claude-plugin-root/skills/b/x.md` ${CLAUDE_PLUGIN_ROOT}/scan.sh"+kept),
		"a/claude-plugin-root/scan.sh":       "scan",
		"a/claude-plugin-root/skills/b/x.md": "x", "a/claude-plugin-root/bin/run.sh": "run", "a/claude-plugin-root/bin/lib.sh": "lib",
	})
}
