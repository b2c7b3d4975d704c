package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"squadls/internal/fault"
	"squadls/internal/paths"
	"squadls/internal/process"
)

// The limits on one repository.
const (
	maxFetchTime       = 5 * time.Minute
	maxRepositoryBytes = 2 << 30 // the download and its files together
	maxRepositoryFiles = 200_000
)

// A snapshot is a source's files on disk.
type snapshot struct {
	origin
	root   string // with symlinks resolved; nothing outside it is read
	commit string
}

// fetch downloads a repository into scratch. A local folder is read where it is.
func fetch(ctx context.Context, wanted request, scratch string, env []string) (snapshot, error) {
	if wanted.URL == "" {
		if !isFolder(wanted.Folder) {
			return snapshot{}, fault.NotFound.Errorf("there is no folder %s", wanted.Folder)
		}
		return snapshot{origin: wanted.origin, root: paths.Real(wanted.Folder)}, nil
	}
	dir, err := os.MkdirTemp(scratch, "git-")
	if err != nil {
		return snapshot{}, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, maxFetchTime, fmt.Errorf("the download took over %v; clone it yourself, and add the folder", maxFetchTime))
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	var watchdog sync.WaitGroup
	watchdog.Go(func() { stop(awaitOverflow(ctx, dir, maxRepositoryBytes)) })
	defer watchdog.Wait()
	defer stop(nil)
	return git{dir: paths.Real(dir), env: env, url: wanted.URL}.download(ctx, wanted)
}

// awaitOverflow returns an error once dir holds more than limit bytes, or nil when ctx ends.
func awaitOverflow(ctx context.Context, dir string, limit int64) error {
	for size := int64(0); size <= limit; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(500 * time.Millisecond):
		}
		size = 0
		_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
			if err == nil {
				if info, err := entry.Info(); err == nil {
					size += info.Size()
				}
			}
			return ctx.Err() // Git renames files as it goes, so other errors mean nothing.
		})
	}
	return fault.TooLarge.Errorf("the repository takes over %s; clone it yourself, and add the skill's folder", humanize.IBytes(uint64(limit)))
}

// git works in dir, which holds the repository and, beside it, its files.
type git struct {
	dir, url string
	env      []string
}

// prelude starts every script. The user's credential helpers, URL rewrites and
// ssh command still apply; [process.Run] takes away the terminal and askpass.
const prelude = `
unset GIT_INDEX_FILE GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_COMMON_DIR GIT_NAMESPACE GIT_SHALLOW_FILE GIT_TEMPLATE_DIR
git() {
	command git -c core.hooksPath=/dev/null -c core.fsmonitor=false -c core.sparseCheckout=false -c protocol.ext.allow=never \
		-c submodule.recurse=false -c gc.auto=0 -c maintenance.auto=false "$@"
}
[ -n "$GIT_SSH_COMMAND$GIT_SSH$(git config core.sshCommand)" ] || export GIT_SSH_COMMAND='ssh -o BatchMode=yes'
`

// verbatim outranks a repository's .gitattributes, so that no filter runs.
const verbatim = "* -filter -text -ident -working-tree-encoding\n"

func (g git) download(ctx context.Context, wanted request) (snapshot, error) {
	files, info := filepath.Join(g.dir, "files"), filepath.Join(g.dir, "repository", "info")
	if err := errors.Join(os.Mkdir(files, 0o700), os.MkdirAll(info, 0o700), os.WriteFile(filepath.Join(info, "attributes"), []byte(verbatim), 0o600)); err != nil {
		return snapshot{}, err
	}
	if _, err := g.run(ctx, `git init --quiet --template=`, ""); err != nil {
		return snapshot{}, err
	}
	source, err := g.resolve(ctx, wanted)
	if err != nil {
		return snapshot{}, err
	}
	const fetch = `git fetch --quiet --no-tags --no-recurse-submodules %s -- "$SQUADLS_URL" "$SQUADLS_REF"`
	_, err = g.run(ctx, fmt.Sprintf(fetch, "--depth=1"), source.Ref)
	if err != nil && strings.Contains(err.Error(), "does not support shallow") {
		_, err = g.run(ctx, fmt.Sprintf(fetch, ""), source.Ref)
	}
	if err != nil {
		return snapshot{}, err
	}
	// A tiny download can describe a billion files.
	count, err := g.run(ctx, fmt.Sprintf(`git ls-tree -r -t FETCH_HEAD | head -n %d | wc -l`, maxRepositoryFiles+1), "")
	if err != nil {
		return snapshot{}, err
	}
	if n, _ := strconv.Atoi(count); n > maxRepositoryFiles {
		return snapshot{}, fault.TooLarge.Errorf("the repository has over %d files; clone it yourself, and add the skill's folder", maxRepositoryFiles)
	}
	commit, err := g.run(ctx, `git read-tree --reset -u FETCH_HEAD && git rev-parse 'FETCH_HEAD^{commit}'`, "")
	source.URL = withoutCredentials(source.URL)
	return snapshot{origin: source, root: files, commit: commit}, err
}

// resolve splits the end of a tree URL after the longest branch or tag that starts it.
func (g git) resolve(ctx context.Context, wanted request) (origin, error) {
	source := wanted.origin
	if wanted.refAndPath != "" {
		listing, err := g.run(ctx, `git ls-remote --heads --tags -- "$SQUADLS_URL"`, "")
		if err != nil {
			return origin{}, err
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
	}
	return source, source.check()
}

// run runs a script and returns what it printed. The URL and the ref reach it
// as variables, so the shell never parses them.
func (g git) run(ctx context.Context, script, ref string) (string, error) {
	outcome, err := process.Run(ctx, process.Command{
		Script: prelude + "{ " + script + "; } > ../output",
		Dir:    filepath.Join(g.dir, "files"),
		Env: slices.Concat(g.env, []string{
			"SQUADLS_URL=" + g.url, "SQUADLS_REF=" + cmp.Or(ref, "HEAD"), "LC_ALL=C", "GIT_NO_LAZY_FETCH=1",
			"GIT_DIR=" + filepath.Join(g.dir, "repository"), "GIT_WORK_TREE=" + filepath.Join(g.dir, "files"),
		}),
		MaxOutput: 2000,
	})
	if err != nil {
		return "", cmp.Or(context.Cause(ctx), err)
	}
	if !outcome.OK() {
		said := strings.ReplaceAll(strings.TrimSpace(withoutCredentials(outcome.Output)), "\n\n", "\n")
		return "", fmt.Errorf("git failed; check the address and, for a private repository, that git can reach it without asking for a password\n%s", said)
	}
	output, err := os.ReadFile(filepath.Join(g.dir, "output"))
	return strings.TrimSpace(string(output)), err
}
