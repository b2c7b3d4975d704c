package install

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/fault"
	"squadls/internal/git"
	"squadls/internal/process"
	"squadls/internal/shorten"
)

// verbatim outranks a repository's .gitattributes, so that no filter runs.
const verbatim = "* -filter -text -ident -working-tree-encoding\n"

// download fills dir with a repository and, beside it, its files.
func download(ctx context.Context, dir string, env []string, wanted request) (snapshot, error) {
	files, info := filepath.Join(dir, "files"), filepath.Join(dir, "repository", "info")
	if err := errors.Join(os.Mkdir(files, 0o700), os.MkdirAll(info, 0o700), os.WriteFile(filepath.Join(info, "attributes"), []byte(verbatim), 0o600)); err != nil {
		return snapshot{}, err
	}
	g := gitIn(ctx, dir, env)
	if _, err := g.Run(ctx, "", "init", "--quiet", "--template="); err != nil {
		return snapshot{}, err
	}
	source, err := resolve(ctx, g, wanted)
	if err != nil {
		return snapshot{}, err
	}
	fetch := func(flags ...string) error {
		_, err := g.Run(ctx, "", slices.Concat([]string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules"}, flags, []string{"--", wanted.URL, cmp.Or(source.Ref, "HEAD")})...)
		return err
	}
	if err = fetch("--depth=1"); err != nil && strings.Contains(err.Error(), "does not support shallow") {
		err = fetch()
	}
	if err != nil && source.Ref != "" && strings.Contains(err.Error(), "couldn't find remote ref") {
		return snapshot{}, fault.NotFound.Errorf("it has no branch or tag %q; name a commit by its whole hash", source.Ref)
	} else if err != nil {
		return snapshot{}, unreachable(err)
	}
	if err := checkFileCount(ctx, g); err != nil {
		return snapshot{}, err
	}
	if _, err := g.Run(ctx, "", "read-tree", "--reset", "-u", "FETCH_HEAD"); err != nil {
		return snapshot{}, err
	}
	commit, err := g.Line(ctx, "", "rev-parse", "FETCH_HEAD^{commit}")
	source.URL = withoutCredentials(source.URL)
	return snapshot{origin: source, root: files, commit: commit}, err
}

// gitIn keeps the user's credential helpers, URL rewrites and ssh command.
func gitIn(ctx context.Context, dir string, env []string) git.Runner {
	files := filepath.Join(dir, "files")
	g := git.New(files, env).Unattended().
		Config("core.sparseCheckout=false", "protocol.ext.allow=never", "submodule.recurse=false", "gc.auto=0", "maintenance.auto=false").
		Env("LC_ALL=C", "GIT_NO_LAZY_FETCH=1", "GIT_DIR="+filepath.Join(dir, "repository"), "GIT_WORK_TREE="+files)
	if process.Getenv(env, "GIT_SSH_COMMAND")+process.Getenv(env, "GIT_SSH")+g.Ask(ctx, "config", "core.sshCommand") == "" {
		return g.Env("GIT_SSH_COMMAND=ssh -o BatchMode=yes")
	}
	return g
}

// resolve splits the end of a tree URL after the longest branch or tag that starts it.
func resolve(ctx context.Context, g git.Runner, wanted request) (origin, error) {
	source := wanted.origin
	if wanted.refAndPath != "" {
		listing, err := g.Line(ctx, "", "ls-remote", "--heads", "--tags", "--", wanted.URL)
		if err != nil {
			return origin{}, unreachable(err)
		}
		source.Ref, _, _ = strings.Cut(wanted.refAndPath, "/") // A commit, unless a ref matches.
		for line := range strings.Lines(listing) {
			_, full, _ := strings.Cut(strings.TrimSpace(line), "\t")
			for _, ref := range []string{full, strings.TrimPrefix(full, "refs/heads/"), strings.TrimPrefix(full, "refs/tags/")} {
				if len(ref) > len(source.Ref) && strings.HasPrefix(wanted.refAndPath+"/", ref+"/") {
					source.Ref = ref
				}
			}
		}
		source.Subpath = strings.Trim(wanted.refAndPath[len(source.Ref):], "/")
		source.Ref = cmp.Or(wanted.Ref, source.Ref)
	}
	return source, source.check()
}

// checkFileCount stops listing at the limit, since a tiny download can describe a billion files.
func checkFileCount(ctx context.Context, g git.Runner) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd := g.Command(ctx, "ls-tree", "-r", "-t", "FETCH_HEAD")
	listing, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	lines, count := bufio.NewScanner(listing), 0
	for count <= maxRepositoryFiles && lines.Scan() {
		count++
	}
	stop()
	_ = cmd.Wait() // What else is wrong with the tree shows when it is read.
	if count > maxRepositoryFiles {
		return fault.TooLarge.Errorf("the repository has over %d files; clone it yourself, and add the skill's folder", maxRepositoryFiles)
	}
	return lines.Err()
}

func unreachable(err error) error {
	exit, failed := errors.AsType[*exec.ExitError](err)
	if !failed {
		return err
	}
	said := strings.ReplaceAll(strings.TrimSpace(withoutCredentials(string(exit.Stderr))), "\n\n", "\n")
	return fmt.Errorf("git failed; check the address and, for a private repository, that git can reach it without asking for a password\n%s", shorten.Runes(said, 2000))
}
