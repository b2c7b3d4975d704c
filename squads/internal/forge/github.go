package forge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"squadls/internal/fault"
	"squadls/internal/git"
	"squadls/internal/lazy"
	"squadls/internal/process"
)

// A GitHub is one repository's pull requests.
type GitHub struct {
	dir        string
	env        []string
	repository string // HOST/OWNER/NAME
	base       string
}

// A PullRequest is one as GitHub has it now. Its URL is empty if there is none.
type PullRequest struct {
	URL   string `json:"url"`
	Draft bool   `json:"isDraft"`
	State string `json:"state"` // OPEN, CLOSED or MERGED
	Fork  bool   `json:"isCrossRepository"`
}

// GitHub returns the repository behind the project's remote.
func (p *Project) GitHub(ctx context.Context) (GitHub, error) {
	remote := p.Base.Remote
	// Either form may be the telling one: insteadOf serves for shorthands and for mirrors.
	for _, url := range []string{p.git.Ask(ctx, "config", "remote."+remote+".url"), p.git.Ask(ctx, "remote", "get-url", "--", remote)} {
		if repository := repositoryAt(url, p.env); repository != "" {
			return GitHub{dir: p.git.Dir, env: p.env, repository: repository, base: p.Base.Branch}, nil
		}
	}
	return GitHub{}, fault.Invalid.Errorf("the project has no GitHub remote: %s is elsewhere (for GitHub Enterprise, set GH_HOST to its host)", remote)
}

var remoteURL = lazy.Regexp(`^(?:\w+://)?(?:[^/]*@)?(?:ssh\.|www\.)?([\w.-]+)(?::\d+/|:/?|/)([\w.-]+/[\w.-]+?)(?:\.git)?/?$`)

// repositoryAt returns HOST/OWNER/NAME, or "" if url is not on GitHub.
func repositoryAt(url string, env []string) string {
	parts := remoteURL().FindStringSubmatch(url)
	if parts == nil {
		return ""
	}
	host := strings.ToLower(parts[1])
	if host != "github.com" && !slices.Contains(env, "GH_HOST="+host) {
		return ""
	}
	return host + "/" + parts[2]
}

// Find returns the newest pull request of a branch.
func (g GitHub) Find(ctx context.Context, branch string) (PullRequest, error) {
	out, err := g.pr(ctx, "", "list", "--head="+branch, "--state=all", "--json=url,isDraft,state,isCrossRepository")
	if err != nil {
		return PullRequest{}, err
	}
	var found []PullRequest
	if err := json.Unmarshal([]byte(out), &found); err != nil {
		return PullRequest{}, fmt.Errorf("cannot read gh's list of pull requests: %w", err)
	}
	for _, pr := range found {
		if !pr.Fork { // Anyone's fork can have a branch of this name.
			return pr, nil
		}
	}
	return PullRequest{}, nil
}

// CreateDraft opens a pull request for a branch that has been pushed.
func (g GitHub) CreateDraft(ctx context.Context, branch, title, body string) (PullRequest, error) {
	url, err := g.pr(ctx, body, "create", "--draft", "--head="+branch, "--base="+g.base, "--title="+title, "--body-file=-")
	return PullRequest{URL: url, Draft: true, State: "OPEN"}, err
}

// Comment adds a comment to a pull request.
func (g GitHub) Comment(ctx context.Context, pr PullRequest, body string) error {
	_, err := g.pr(ctx, body, "comment", pr.URL, "--body-file=-")
	return err
}

// SetDraft makes a pull request a draft, or ready for review, unless it is so.
func (g GitHub) SetDraft(ctx context.Context, pr *PullRequest, draft bool) error {
	if pr.Draft == draft {
		return nil
	}
	if _, err := g.pr(ctx, "", "ready", pr.URL, fmt.Sprint("--undo=", draft)); err != nil {
		return err
	}
	pr.Draft = draft
	return nil
}

// exitLoggedOut is gh's status when it has no token.
const exitLoggedOut = 4

func (g GitHub) pr(ctx context.Context, input string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("gh pr took over %v", patience))
	defer cancel()
	cmd := exec.CommandContext(ctx, "gh", slices.Concat([]string{"pr"}, args, []string{"-R", g.repository})...)
	cmd.Dir, cmd.Stdin = g.dir, strings.NewReader(input)
	cmd.Env = slices.Concat(git.WithoutRepository(g.env), git.NoPrompts, []string{"GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "GH_FORCE_TTY=", "CLICOLOR_FORCE=0"})
	process.Detach(cmd)
	printed, err := process.Output(ctx, cmd, "gh pr")
	out := strings.TrimSuffix(string(printed), "\n")
	if errors.Is(err, exec.ErrNotFound) {
		return "", fault.NotFound.Errorf(`gh, the GitHub CLI, is not on the PATH; install it from https://cli.github.com and run "gh auth login"`)
	}
	if exit, failed := errors.AsType[*exec.ExitError](err); failed && exit.ExitCode() == exitLoggedOut {
		return "", fault.Invalid.Errorf(`gh is not logged in; run "gh auth login"`)
	}
	return out, err
}

var (
	mention = lazy.Regexp(`(^|[^[:alnum:]])@(\w)`)
	closing = lazy.Regexp(`(?i)(close[sd]?|fix(?:e[sd])?|resolve[sd]?)[:\s]*([\w./-]*#\d|GH-\d|\S+/(?:issues|pull)/\d)`)
)

// Inert returns text in which GitHub finds nobody to notify and no issue to close.
func Inert(text string) string {
	return closing().ReplaceAllString(mention().ReplaceAllString(text, "$1@\u200b$2"), "$1 issue $2")
}
