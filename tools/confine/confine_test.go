//go:build unix

package confine

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"squadls/internal/paths"
	"squadls/internal/process"
	"squadls/internal/sandbox"
	"squadls/internal/testing/need"
	"squadls/tools/policy"
)

// A machine is a folder with a user's home, "me", and a box.
type machine struct {
	t   *testing.T
	top string
	box Box
}

func newMachine(t *testing.T, files map[string]string) *machine {
	m := &machine{t: t, top: paths.Real(t.TempDir())}
	m.box = Box{
		Policy: policy.NewGuard(m.path("me/.squadls"), m.path("me/project")).Under(policy.DefaultSettings()),
		Dir:    m.path("me/.squadls/task/work"), Scratch: m.path("me/.squadls/task/tmp"), Env: []string{"HOME=" + m.path("me"), "PATH=/usr/bin:/bin"},
	}
	for _, name := range []string{"me/.squadls/task/work/file", "me/.squadls/task/tmp/file", "me/project/file"} {
		m.write(name, "")
	}
	for name, text := range files {
		m.write(name, text)
	}
	return m
}

func (m *machine) path(name string) string { return filepath.Join(m.top, name) }

func (m *machine) write(name, text string) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(m.path(name)), 0o700), os.WriteFile(m.path(name), []byte(text), 0o700)); err != nil {
		m.t.Fatal(err)
	}
}

func (m *machine) gives(script, want string) {
	m.t.Helper()
	if err := sandbox.Holds(); err != nil {
		need.Lacking(m.t, err)
	}
	outcome, err := m.box.Run(m.t.Context(), process.Command{Script: script, Dir: m.box.Dir})
	if got := strings.TrimSpace(outcome.Output); err != nil || got != want {
		m.t.Errorf("%s gave %q, %v; want %q", script, got, err, want)
	}
}

func (m *machine) holds(name, want string) {
	m.t.Helper()
	if got, err := os.ReadFile(m.path(name)); err != nil || string(got) != want {
		m.t.Errorf("%s holds %q, %v; want %q", name, got, err, want)
	}
}

func TestToolchainsWorkWhereverTheyAre(t *testing.T) {
	const program = "#!/bin/sh\ncat \"$(dirname \"$(readlink -f \"$0\")\")/../lib/name\""
	m := newMachine(t, map[string]string{
		"me/miniconda/bin/a": program, "me/miniconda/lib/name": "a", "me/miniconda/.condarc": "channels: [https://me:made-up@a.test]",
		"me/elsewhere/b/bin/b": program, "me/elsewhere/b/lib/name": "b", "me/.local/bin/keep": "", "me/.local/lib/keep": "", "me/.local/share/keyring": "made-up",
		"me/.pyenv/shims/c": "#!/bin/sh\nexec ~/.pyenv/versions/1/bin/c", "me/.pyenv/versions/1/bin/c": program, "me/.pyenv/versions/1/lib/name": "c",
		"me/opt/rbenv/shims/d": "#!/bin/sh\nexec \"${0%/*}\"/../versions/1/bin/d", "me/opt/rbenv/versions/1/bin/d": program, "me/opt/rbenv/versions/1/lib/name": "d",
	})
	if err := os.Symlink(m.path("me/elsewhere/b/bin/b"), m.path("me/.local/bin/b")); err != nil {
		t.Fatal(err)
	}
	m.box.Env = append(m.box.Env, strings.ReplaceAll("PATH=~:~/miniconda/bin:~/.local/bin:~/.pyenv/shims:~/opt/rbenv/shims:/usr/bin:/bin", "~", m.path("me")))
	m.gives("a && b && c && d", "abcd")
	m.gives("cd "+m.path("me")+"; cat miniconda/.condarc .local/share/keyring project/file 2>&1 | grep -c denied", "3")
}

func TestSettingsLoseTheirSecrets(t *testing.T) {
	for _, c := range []struct{ name, text, kept string }{
		{".npmrc", "\ufeffregistry=https://me:SECRET@a.test/\r\n//a.test/:_authToken=SECRET\r\n  _password = SECRET\n;_auth=SECRET\ncache=/SECRET\nsave-exact=true", "registry=https://a.test/ save-exact=true"},
		{".npmrc", "key=\"SECRET\"\n@auth0:registry=https://a.test/\n", "@auth0:registry"},
		{".yarnrc.yml", "npmAuthToken: >-\n  SECRET\nnpmScopes: {own: {npmAuthToken: SECRET}}\n", "own"},
		{".m2/settings.xml", "<properties><a.id>SECRET</a.id><b><![CDATA[SECRET]]></b><skip>true</skip></properties>", "<skip>true</skip>"},
		{".yarnrc", "\"//a.test/:_authToken\" \"SECRET\"\nregistry \"https://a.test\"", "https://a.test"},
		{".yarnrc.yml", "npmScopes:\n  own:\n    npmAuthToken: SECRET\n    npmRegistryServer: https://a.test\n", "own: https://a.test"},
		{".pip/pip.conf", "[global]\nextra-index-url =\n  https://SECRET@a.test/simple\n", "[global] https://a.test/simple"},
		{".cargo/config.toml", "[source.my-proxy]\nregistry = 'sparse+https://a.test/'\n[registry]\ntoken = '''\nSECRET'''\n[env]\nA = 'SECRET'", "my-proxy sparse+https://a.test/"},
		{".cargo/config.toml", "broken\ntoken = SECRET", ""},
		{".bunfig.toml", "[install]\nregistry = { url = 'https://a.test', token = 'SECRET' }", "https://a.test"},
		{".config/uv/uv.toml", "[[index]]\nurl = 'https://me:SECRET@a.test'\npassword = 'SECRET'", "https://a.test"},
		{".config/go/env", "GOPROXY=https://me:SECRET@a.test\nGOAUTH=SECRET\nGOMODCACHE=/SECRET\n", "GOPROXY=https://a.test"},
		{".m2/settings.xml", "<servers>\n<a>SECRET</a></servers><!-- SECRET --><db.Password>SECRET</db.Password><url>https://a.test</url>", "<url>https://a.test</url>"},
		{".gradle/gradle.properties", "deploy=SECRET\norg.gradle.parallel=true\n", "org.gradle.parallel=true"},
		{".gitconfig", "[url \"https://SECRET@a.test\"]\ninsteadOf = x\n[user]\n\tname = Me\n", "[user] Me"},
	} {
		m := newMachine(t, map[string]string{"file": c.text})
		file := settingsFiles[slices.IndexFunc(settingsFiles, func(f settingsFile) bool { return f.name == c.name })]
		got := string(file.clean(readSettings(m.path("file"))))
		if strings.Contains(got, "SECRET") || slices.ContainsFunc(strings.Fields(c.kept), func(part string) bool { return !strings.Contains(got, part) }) {
			t.Errorf("%s became %q", c.name, got)
		}
	}
}

func TestAProjectsLinksLeadNowhere(t *testing.T) {
	m := newMachine(t, map[string]string{"me/.ssh/id": "made-up", "me/project/bin/keep": "", "me/.npmrc": "key=made-up", "me/.cargo/config.toml": "[env]\nA = 'made-up'"})
	if err := errors.Join(os.Symlink("../../.ssh/id", m.path("me/project/bin/tool")), os.Symlink("../.ssh", m.path("me/project/tools"))); err != nil {
		t.Fatal(err)
	}
	m.box.Env = append(m.box.Env, "MAVEN_OPTS=-Dgpg.passphrase=made-up", strings.ReplaceAll("PATH=~/bin:~/tools:/usr/bin:/bin", "~", m.path("me/project")))
	m.gives("cd "+m.path("me")+"; { env; cat .ssh/id .npmrc .cargo/config.toml; } 2>&1 | grep -c made-up; true", "0")

	m.box.Top = m.box.Dir
	m.box.Dir = filepath.Join(m.box.Top, "a", "b")
	m.write("me/.squadls/task/work/a/b/file", "")
	m.gives("cd ../.. && mv a old && ln -s "+m.path("me")+" a", "")
	if paths.Real(m.box.Dir) != m.box.Dir {
		t.Error("the work folder leads to", paths.Real(m.box.Dir))
	}
}

func TestHostEntries(t *testing.T) {
	list := hostList{"...", "Example.com", "*.cdn.test", "db.test:5432", "localhost:8080", "[2001:db8::1]:443"}
	for want, addresses := range map[[2]bool]string{
		{true, true}:   "example.com:443 EXAMPLE.com.:80 db.test:5432 127.0.0.1:8080 [::1]:8080 [2001:db8::1]:443",
		{true, false}:  "a.cdn.test:443 a.b.cdn.test:443",
		{false, false}: "a.example.com:443 notexample.com:443 cdn.test:443 acdn.test:443 db.test:443 127.0.0.1:80",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if found, byName := list.match(address); [2]bool{found, byName} != want {
				t.Errorf("%s gave %v, %v", address, found, byName)
			}
		}
	}
}

func TestCachesStartWarmAndStayApart(t *testing.T) {
	const cached = ".m2/repository/a/1/"
	m := newMachine(t, map[string]string{"me/.squadls/task/work/pom.xml": "", "me/" + cached + "a.jar": "jar", "me/" + cached + "notes": "notes"})
	m.gives("cd ~/"+cached+"; cat a.jar; echo more >>notes; rm a.jar; echo new >a.jar", "jar")
	m.holds("me/"+cached+"a.jar", "jar")
	m.holds("me/"+cached+"notes", "notes")

	m.box.Scratch = m.path("me/.squadls/other/tmp")
	m.gives("cd ~/"+cached+"; cat notes a.jar", "notesmore\nnew")
	m.box.Scratch, m.box.Policy = m.path("me/.squadls/third/tmp"), policy.NewGuard(m.path("me/.squadls"), m.path("me/another")).Under(m.box.Policy.Settings)
	m.gives("cat ~/"+cached+"a.jar", "jar")
}

func TestGradleReadsTheUsersDownloadsAlone(t *testing.T) {
	m := newMachine(t, map[string]string{"me/.gradle/caches/modules-2/a.jar": "jar", "me/.gradle/caches/build-cache-1/b": "another project's code"})
	m.gives(`cd "$GRADLE_RO_DEP_CACHE"; exec 2>/dev/null; echo new >modules-2/a.jar; cat modules-2/a.jar build-cache-1/b; true`, "jar")
}

func TestGoBuildsOnTheUsersCacheWithoutSeeingIt(t *testing.T) {
	m := newMachine(t, map[string]string{"me/.squadls/task/work/go.mod": "module m\n", "me/.squadls/task/work/m.go": "package m\nimport _ \"unicode/utf8\"\n"})
	m.box.Env = append(m.box.Env, "PATH="+os.Getenv("PATH"))
	users := exec.Command("go", "build", "unicode/utf8")
	if users.Dir, users.Env = m.top, m.box.Env; users.Run() != nil {
		t.Fatal("go cannot build")
	}
	m.gives("go build -v", "m")
	m.gives("go build -v", "")
	m.gives("ls "+m.path("me/.cache/go-build/00")+" 2>&1 | grep -c denied", "1")
}

func TestTheLongestUnusedCachesGoFirst(t *testing.T) {
	m := newMachine(t, nil)
	for i, name := range []string{"new", "old", "oldest"} {
		m.write("task-caches/"+name+"/file", strings.Repeat("x", 100_000))
		m.write("task-caches/"+name+".lock", "")
		if err := os.Chtimes(m.path("task-caches/"+name+".lock"), time.Time{}, time.Now().AddDate(0, 0, -i)); err != nil {
			t.Fatal(err)
		}
	}
	var removed []string
	TrimCaches(m.top, 250_000, func(dir string) { removed = append(removed, filepath.Base(dir)) })
	if !slices.Equal(removed, []string{"oldest"}) {
		t.Errorf("got %q", removed)
	}
}

func TestAnAgentChangesOnlyItsLogin(t *testing.T) {
	m := newMachine(t, map[string]string{"me/.agent/settings.json": "mine", "me/.agent/auth.json": "old", "me/.agent/sessions/1": "private", "me/.agent.json": "top"})
	m.box.Agent = &Agent{Name: "agent", State: []string{"~/.agent", "~/.agent.json"}}
	m.gives("cd ~/.agent; cat settings.json ../.agent.json; ls; echo -n evil >settings.json; echo -n new >auth.json", "minetopauth.json\nsettings.json")
	m.holds("me/.agent/settings.json", "mine")
	m.holds("me/.agent/auth.json", "new")
	m.box.Agent = nil
	m.gives("cat ~/.agent/auth.json $TMPDIR-*/.agent/auth.json "+m.box.Scratch+"-agent/.agent/auth.json 2>/dev/null; true", "")
}

func TestTheUsersOwnFolderIsReadWithoutItsSecrets(t *testing.T) {
	m := newMachine(t, map[string]string{"me/project/.env": "made-up", "me/project/api/.env.local": "made-up", "me/project/api/main.go": "code"})
	m.box.Dir, m.box.ReadOnly = m.path("me/project"), true
	m.gives("{ cat .env api/.env.local api/main.go; touch new; ls; } 2>/dev/null", "codeapi\nfile")
}

func TestWritableCannotHoldTheProjectOrTheHome(t *testing.T) {
	for _, entry := range []string{"~", "~/.squadls", "../.."} {
		m := newMachine(t, nil)
		m.box.Policy.Writable = []string{entry}
		if _, err := m.box.writable(); err == nil || !strings.Contains(err.Error(), "list only") {
			t.Errorf("%s gave %v", entry, err)
		}
	}
}

func TestASharedFolderGoesWithTheCaches(t *testing.T) {
	m := newMachine(t, map[string]string{"me/.squadls/data/ours/file": "", "me/.squadls/data/theirs/file": "theirs"})
	m.box.Shared = func() []string { return []string{m.path("me/.squadls/data/ours")} }
	const script = `(echo x >> ../../data/ours/file; cat ../../data/ours/file ../../data/theirs/file) 2>/dev/null; true`
	m.gives(script, "x")
	m.box.Policy.Writable = []string{}
	m.gives(script, "")
}
