package checkout

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"squadls/internal/fault"
	"squadls/internal/git"
	"squadls/internal/paths"
	"squadls/squads/internal/change"
)

// MaxBundleBytes bounds what travels through a database at a time.
const MaxBundleBytes = 64 << 20

// A Bundle lets another machine make the project as the user sees it.
type Bundle struct {
	Remote    string `json:"remote,omitzero"` // has all that Objects lacks
	Objects   []byte `json:"objects"`         // in git's bundle format
	Commit    string `json:"commit"`          // the user's files
	Head      string `json:"head,omitzero"`   // their latest commit, if any
	Branch    string `json:"branch,omitzero"`
	Refs      string `json:"refs,omitzero"`   // their branches and tags, as in packed-refs
	Subfolder string `json:"subfolder"`       // the workspace, within the repository
	Format    string `json:"format,omitzero"` // of git's objects
	Saved     string `json:"saved,omitzero"`  // see [Checkout.Saved]
	// Extras are the ignored files that the checkout has too, by their path in the repository.
	Extras map[string]change.Version `json:"extras,omitzero"`
}

// Pack makes a bundle, by way of a checkout in dir.
func Pack(ctx context.Context, dir string, src Source) (bundle Bundle, err error) {
	c, err := Create(ctx, dir, src)
	if err != nil {
		return bundle, err
	}
	p, err := locate(ctx, src.Workspace)
	if err != nil {
		return bundle, err
	}
	bundle = Bundle{Head: p.head, Branch: c.Place.Branch, Format: p.objectFormat, Saved: c.Saved, Extras: map[string]change.Version{}}
	bundle.Subfolder, _ = paths.Within(p.top, p.workspace)
	var pushed []string
	if p.head != "" {
		bundle.Remote, pushed = remoteOf(ctx, p.top)
		refs, _ := os.ReadFile(filepath.Join(c.GitDir(), "packed-refs")) // Few builds need them.
		bundle.Refs = string(refs)
	}
	const ref = "refs/base"
	if bundle.Commit, err = c.commit(ctx, ref, c.Base, p.head, "The project when the task began"); err != nil {
		return bundle, err
	}
	extras, err := c.listed(disowned)
	for _, name := range c.keptOutput().Visible {
		delete(extras, name)
	}
	room := int64(MaxBundleBytes)
	for name := range extras {
		if room >= 0 && err == nil {
			bundle.Extras[name], err = c.work().Read(name)
			room -= int64(len(bundle.Extras[name].Data))
		}
	}
	if err == nil {
		bundle.Objects, err = c.bundle(ctx, ref, pushed, room)
	}
	if errors.Is(err, ErrBundleTooLarge) {
		err = fault.TooLarge.Errorf("what your project has beyond its remote, with the ignored files that tasks get, is over %d MiB; push it first, or unset tasks.queue", MaxBundleBytes>>20)
	}
	return bundle, err
}

// remoteOf returns the URL of a project's main remote, and the commits that it is known to have.
func remoteOf(ctx context.Context, top string) (address string, commits []string) {
	user := git.In(top)
	// Without a remote, the bundle holds the whole history.
	listing, _ := user.Line(ctx, "", "remote")
	names := strings.Fields(listing)
	if len(names) == 0 {
		return "", nil
	}
	name := names[max(0, slices.Index(names, "origin"))]
	address, _ = user.Line(ctx, "", "config", "--get", "remote."+name+".url")
	listing, _ = user.Line(ctx, "", "for-each-ref", "--format=%(objectname)", "refs/remotes/"+name+"/")
	if parsed, err := url.Parse(address); err == nil && strings.HasPrefix(parsed.Scheme, "http") {
		parsed.User = nil // Workers have credentials of their own.
		address = parsed.String()
	} else if strings.HasPrefix(address, ".") {
		address = filepath.Join(top, address)
	}
	if commits = strings.Fields(listing); address == "" || len(commits) == 0 {
		return "", nil
	}
	return address, commits
}

// Unpack makes the project in dir, and returns the workspace in it. The clones
// of remotes are kept in mirrors. Files that an earlier bundle has left in dir stay, if they are the same.
func (b Bundle) Unpack(ctx context.Context, dir, mirrors string) (workspace string, err error) {
	if err := errors.Join(removeAllBut(filepath.Join(dir, ".git"), []string{"index"}), os.MkdirAll(dir, 0o700)); err != nil {
		return "", err
	}
	if !filepath.IsLocal(b.Subfolder) {
		return "", fault.Invalid.Errorf("%q is not a folder of the project", b.Subfolder)
	}
	g, gitDir := git.In(dir), change.Folder(filepath.Join(dir, ".git"))
	if _, err := g.Run(ctx, "", b.init()...); err != nil {
		return "", err
	}
	if err := gitDir.Write("info/attributes", change.Version{Mode: change.Regular, Data: []byte(verbatim)}); err != nil {
		return "", err
	}
	if err := b.receive(ctx, g, gitDir, mirrors); err != nil {
		return "", err
	}
	steps := [][]string{
		{"-c", "core.symlinks=true", "read-tree", "--reset", "-u", b.Commit},
		{"clean", "-ffdxq"},
	}
	for _, args := range steps {
		if _, err := g.Run(ctx, "", args...); err != nil {
			return "", err
		}
	}
	if err := b.setRefs(ctx, g, gitDir); err != nil {
		return "", err
	}
	// The user's own ignore rules stayed on their machine.
	var excluded strings.Builder
	for name, version := range b.Extras {
		excluded.WriteString("/" + literalPattern.Replace(name) + "\n")
		err = errors.Join(err, change.Folder(dir).Write(name, version))
	}
	workspace = filepath.Join(paths.Real(dir), b.Subfolder)
	return workspace, errors.Join(err, os.MkdirAll(workspace, 0o777),
		gitDir.Write("info/exclude", change.Version{Mode: change.Regular, Data: []byte(excluded.String())}))
}

// setRefs sets those whose objects this machine has.
func (b Bundle) setRefs(ctx context.Context, g git.Runner, gitDir change.Folder) error {
	found, err := g.Run(ctx, b.Refs, "cat-file", "--batch-check=%(objectname) %(rest)")
	var refs []byte
	for line := range bytes.Lines(found) {
		if !bytes.HasSuffix(line, []byte(" missing\n")) {
			refs = append(refs, line...)
		}
	}
	return errors.Join(err, writeRefs(gitDir, refs, b.Branch, cmp.Or(b.Head, b.Commit))) // The checkout borrows objects only from a commit.
}

var literalPattern = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, ` `, `\ `)

func (b Bundle) init() []string {
	args := []string{"init", "--quiet", "--template="}
	if b.Format != "" {
		args = append(args, "--object-format="+b.Format)
	}
	return args
}

// receive takes in the bundle, and fetches the remote only if that is needed for it.
func (b Bundle) receive(ctx context.Context, g git.Runner, gitDir change.Folder, mirrors string) (err error) {
	if b.Remote == "" {
		return unbundle(ctx, g, string(gitDir), b.Objects)
	}
	mirror := git.In(filepath.Join(mirrors, fmt.Sprintf("%.8x", sha256.Sum256([]byte(b.Remote))))).Unattended()
	alternates := change.Version{Mode: change.Regular, Data: []byte(filepath.Join(mirror.Dir, "objects") + "\n")}
	if err := errors.Join(os.MkdirAll(mirror.Dir, 0o700), gitDir.Write("objects/info/alternates", alternates)); err != nil {
		return err
	}
	lock := flock.New(mirror.Dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	if unbundle(ctx, g, string(gitDir), b.Objects) == nil {
		return nil
	}
	if _, err := mirror.Run(ctx, "", append(b.init(), "--bare")...); err != nil {
		return err
	}
	if _, err := mirror.Run(ctx, "", "fetch", "--quiet", "--prune", "--", b.Remote, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"); err != nil {
		return fmt.Errorf("this worker cannot clone %s; give it access: %w", b.Remote, err)
	}
	if err := unbundle(ctx, g, string(gitDir), b.Objects); err != nil {
		return fmt.Errorf(`%s lacks commits that your repository takes it to have; run "git fetch --prune" and revise the task: %w`, b.Remote, err)
	}
	return nil
}
