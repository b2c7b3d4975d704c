package policy

import (
	"testing"

	"squadls/tools"
)

func TestGitHub(t *testing.T) {
	caller, err := NewGuard("", "").Under(Settings{ProtectedPaths: []string{".env"}}).Bound(tools.Caller{Dir: t.TempDir(), ReadOnly: true})
	if err != nil {
		t.Fatal(err)
	}
	for want, commands := range map[string][]string{
		"only the developer": {
			"pr merge 1", "gh pr 'merge'", "-R a/b pr merge", "pr --repo=a/b ready", "pr review 1 --approve", "pr review -ab ok",
			"pr create --fill", "pr new", "pr create -d --draft=false", "pr create --title --draft", "pr create -t -d", "pr create -- -d",
			"api -X PUT repos/a/b/pulls/1/merge", "api --method=put /repos/a/b/pulls/1/%6Derge/?x", "api repos/a/b/merges -f base=a",
			"api repos/a/b/pulls -f head=a", "api repos/a/b/pulls/1/reviews -f event=APPROVE",
			"api graphql -f query='mutation{mergePullRequest(input:{}){x}}'", "api graphql -fquery='mutation{a:enablePullRequestAutoMerge}'",
			"api graphql -f query='mutation{markPullRequestReadyForReview}'", "api graphql -f query='mutation{addPullRequestReview(input:{event: APPROVE})}'",
		},
		"sign-in":         {"auth token", "alias set m x", "extension install a/b", "config set pager x", "ssh-key add k", "api user/keys -f key=k"},
		"from a file":     {"api graphql -F query=@q", "api graphql --input q", "api repos/a/b/pulls/1/reviews --input r"},
		"may be an alias": {"co 1", "m", "codespace ssh"},
		"must follow":     {"pr --subject x merge"},
		"own folder":      {"pr checkout 1", "repo clone a/b", "repo sync", "run download 1", "release download", "repo fork --clone"},
		"protected": {
			"issue create --body-file .env", "issue create -F.env", "api x -F a=@sub/.env", "gist create .env", "release upload v1 '.env#a'", "secret set -f .env",
		},
		"outside": {"gist create ../x"},
		"split":   {"pr view 'a"},
		"": {
			"", "--version", "pr list --search merge", "pr view 1 --json mergeable", "-R a/b issue list", "pr create --draft -t merge -b 'pr ready'",
			"pr create -df", "pr review -c -b -a", "issue create --title .env -F notes.md", "search code .env", "config get editor", "status -o x",
			"api repos/{owner}/{repo}/pulls", "api repos/a/b/pulls/1/merge", "api repos/a/b/pulls -F draft=true", "api graphql -f query='{viewer{login}}'",
			"api repos/a/b/issues/1/comments -f body=@.env", "run view 1 --log",
		},
	} {
		for _, command := range commands {
			checkError(t, command, judgeGitHub(caller, command), want)
		}
	}
	caller.ReadOnly = false
	checkError(t, "in a checkout", judgeGitHub(caller, "run download 1 -D logs"), "")
	checkError(t, "in a checkout", judgeGitHub(caller, "release download -O .env"), "protected")
}
