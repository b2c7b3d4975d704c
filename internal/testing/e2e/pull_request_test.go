//go:build servers

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestGitHubPullRequests plays scenarios with the real gh, a mock API and a local remote.
func TestGitHubPullRequests(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("gh"); err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for name, story := range map[string]string{"life": pullRequestLife, "refusals": pullRequestRefusals, "dependent": pullRequestDependent} {
		if err := os.WriteFile(filepath.Join(dir, name+".txtar"), []byte(withRemote+story), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	testscript.Run(t, testscript.Params{
		Dir:   dir,
		Setup: setUpGitHub,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"squadls":   command((*scenario).squadls),
			"delegate":  command((*scenario).delegate),
			"await":     command((*scenario).await),
			"remember":  command((*scenario).remember),
			"untouched": command((*scenario).untouched),
			// "github" prints what the mock has been told to do since it was last asked.
			"github": func(ts *testscript.TestScript, _ bool, _ []string) {
				mock := ts.Value(mockGitHubKey{}).(*mockGitHub)
				mock.mu.Lock()
				defer mock.mu.Unlock()
				_, err := fmt.Fprint(ts.Stdout(), mock.log.String())
				ts.Check(err)
				mock.log.Reset()
			},
		},
	})
}

const withRemote = `
exec git config --global user.name Developer
exec git config --global user.email developer@example.com
exec git init --bare -b main $REMOTE
exec git branch -M main
exec git remote add origin https://github.com/example/api.git
exec git config url.$REMOTE.pushInsteadOf https://github.com/example/api.git
exec git push -u origin main
`

const pullRequestDependent = `
# A change that needs an uncommitted file merges cleanly, and is refused all the same.
cp $WORK/helper.sh helper.sh
delegate 'Use the helper' --agent Face
await ready
remember
! squadls task pr $ID
stderr 'depends on your uncommitted or unpushed work'
exec git -C $REMOTE branch
! stdout squad/
untouched

exec git add helper.sh
exec git commit -m Helper
exec git push
squadls task pr $ID
stdout 'is ready for review'

# Nor is half a change offered as the whole.
delegate 'Add two files' --agent 'B.A. Baracus'
await ready
squadls task accept $ID one.txt
squadls task revise $ID 'Look again'
! squadls task pr $ID
stderr 'you accepted part of it before a revision'

-- model/B.A. Baracus --
shell {"command": "echo 1 > one.txt; echo 2 > two.txt"}
-- config.toml --
[tasks]
check = "sh -c '. ./main.sh'"
-- helper.sh --
true
-- project/main.sh --
true
-- model/Face --
file_ops {"operation": "write", "path": "main.sh", "content": "sh helper.sh\n"}
`

const pullRequestLife = `
# Neither unpushed commits nor uncommitted work go along.
cp $WORK/typed private.txt
exec git add private.txt
exec git commit -m Private
cp $WORK/typed limit.txt
delegate 'Raise the limit, fixes #7'
await ready
remember
squadls task pr $ID
stdout 'https://github.com/example/api/pull/1'
untouched
env BRANCH=squad/$ID-raise-the-limit-fixes-issue
exec git -C $REMOTE log --format='%an: %s' --name-only main..$BRANCH
stdout '\ADeveloper: Raise the limit, fixes issue #7\n\nlimit.txt\n\z'
exec git -C $REMOTE show $BRANCH:limit.txt
stdout '\Alimit = 5\ndebug = no\n\z'
github
stdout '(?s)\APullRequestCreate .*draft:true.*CommentCreate .*Tests:.* proved: .*Baracus approved.*PullRequestReadyForReview '
! stdout '@everyone|[^\\]<img'

# Asking again changes nothing.
squadls task pr $ID --json
stdout '"draft": false'
github
! stdout .

# The pull request is a draft again before a vetoed revision arrives.
squadls task revise $ID 'Higher' --detach
await vetoed
squadls task pr $ID
stdout 'B.A. Baracus did not approve'
github
stdout '(?s)\AConvertPullRequestToDraft \(limit = 5\).*CommentCreate \(limit = 500\).*A flood'
! stdout 'PullRequestCreate|ReadyForReview'
exec git -C $REMOTE rev-list --count main..$BRANCH
stdout '^1$'

# A colleague's push stays, and is not promoted.
exec git clone --branch $BRANCH $REMOTE $WORK/colleague
exec git -C $WORK/colleague commit --allow-empty -m Theirs
exec git -C $WORK/colleague push
squadls task revise $ID 'Lower' --detach
await ready
! squadls task pr $ID
stderr 'someone else has pushed'
exec git -C $REMOTE log -1 $BRANCH
stdout Theirs
github
! stdout .

-- config.toml --
[tasks]
max_revisions = 0
check = "! grep -q 3 limit.txt"
-- project/limit.txt --
limit = 3
debug = no
-- typed --
limit = 3
debug = yes
-- model/Hannibal --
squad_route {"agent": "Face", "task": "Change it"}
say Raised it for @everyone <img src=x>
squad_route {"agent": "Face", "task": "Change it"}
say Raised it more.
squad_route {"agent": "Face", "task": "Change it"}
-- model/Face --
file_edit {"path": "limit.txt", "old": "= 3", "new": "= 5"}
say Now 5.
file_edit {"path": "limit.txt", "old": "= 5", "new": "= 500"}
say Now 500.
file_edit {"path": "limit.txt", "old": "= 500", "new": "= 9"}
say Now 9.
-- model/B.A. Baracus.review --
submit_review {"approved": true, "comments": "Fine, @everyone"}
submit_review {"approved": false, "comments": "A flood"}
`

const pullRequestRefusals = `
cp $WORK/typed limit.txt
delegate 'Raise the limit'
await ready
! squadls task pr $ID
stderr 'limit.txt conflicts with origin/main: it depends on your uncommitted'

env GH_TOKEN=
! squadls task pr $ID
stderr 'gh is not logged in'

exec sh -c 'mkdir $WORK/bin && ln -s "$(command -v git)" $WORK/bin'
! exec env PATH=$WORK/bin $SQUADLS task pr $ID
stderr 'gh, the GitHub CLI, is not on the PATH'

exec git remote set-url origin $REMOTE
! squadls task pr $ID
stderr 'no GitHub remote'

exec git -C $REMOTE branch
! stdout squad
github
! stdout .

-- project/limit.txt --
limit = 3
-- typed --
limit = 4
-- model/Hannibal --
squad_route {"agent": "Face", "task": "Change it"}
-- model/Face --
file_edit {"path": "limit.txt", "old": "= 4", "new": "= 5"}
`

func setUpGitHub(env *testscript.Env) error {
	if err := setUpScenario(env, nil); err != nil {
		return err
	}
	dir := env.Getenv("BED")
	socket := filepath.Join(dir, "gh.sock")
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return err
	}
	mock := &mockGitHub{remote: filepath.Join(dir, "remote.git")}
	server := &http.Server{Handler: mock, ReadHeaderTimeout: time.Minute}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) })
	env.Defer(func() {
		_ = server.Close()
		serving.Wait()
	})
	env.Values[mockGitHubKey{}] = mock
	config := filepath.Join(dir, "gh")
	env.Vars = append(env.Vars, "REMOTE="+mock.remote, "GIT_ALLOW_PROTOCOL=file", "GH_CONFIG_DIR="+config, "GH_TOKEN=dummy", "GH_TELEMETRY=false")
	return errors.Join(os.Mkdir(config, 0o700),
		os.WriteFile(filepath.Join(config, "config.yml"), []byte("version: \"1\"\nhttp_unix_socket: "+socket+"\n"), 0o600))
}

type mockGitHubKey struct{}

// A mockGitHub holds at most one pull request. It logs each mutation, with the
// first line of limit.txt that the branch has at that moment.
type mockGitHub struct {
	remote string

	mu     sync.Mutex
	branch string
	draft  bool
	log    strings.Builder
}

var graphQLOperation = regexp.MustCompile(`(query|mutation) (\w+)`)

func (m *mockGitHub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Query     string
		Variables struct{ Input map[string]any }
	}
	err := json.NewDecoder(r.Body).Decode(&request)
	operation := graphQLOperation.FindStringSubmatch(request.Query)
	if err != nil || operation == nil {
		http.NotFound(w, r)
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	data := m.answer(operation[2], request.Variables.Input)
	if operation[1] == "mutation" {
		file, _ := exec.Command("git", "--git-dir", m.remote, "show", m.branch+":limit.txt").Output()
		line, _, _ := strings.Cut(string(file), "\n")
		fmt.Fprintf(&m.log, "%s (%s) %v\n", operation[2], line, request.Variables.Input)
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"data": %s}`, data)
}

func (m *mockGitHub) answer(operation string, input map[string]any) string {
	const url = "https://github.com/example/api/pull/1"
	pr := ""
	if m.branch != "" {
		pr = fmt.Sprintf(`{"id": "PR", "number": 1, "url": %q, "state": "OPEN", "isDraft": %t}`, url, m.draft)
	}
	switch operation {
	case "RepositoryInfo":
		return `{"repository": {"id": "R", "name": "api", "owner": {"login": "example"}, "viewerPermission": "WRITE", "defaultBranchRef": {"name": "main"}}}`
	case "PullRequestList", "PullRequestForBranch":
		return `{"repository": {"pullRequests": {"nodes": [` + pr + `]}}}`
	case "PullRequestByNumber":
		return `{"repository": {"pullRequest": ` + pr + `}}`
	case "PullRequestCreate":
		m.branch, m.draft = fmt.Sprint(input["headRefName"]), input["draft"] == true
		return fmt.Sprintf(`{"createPullRequest": {"pullRequest": {"id": "PR", "url": %q}}}`, url)
	case "PullRequestReadyForReview":
		m.draft = false
	case "ConvertPullRequestToDraft":
		m.draft = true
	}
	return "{}"
}
