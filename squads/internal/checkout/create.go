package checkout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sourcegraph/conc/pool"

	"squadls/squads/internal/change"
)

// A Source says what to copy.
type Source struct {
	Workspace string
	Buffers   map[string][]byte // unsaved files, by their path in the workspace
	Include   []string          // files to treat as tracked although git ignores them, by their path in the workspace
	Copy      []string          // globs or folders of ignored files to bring; they stay out of snapshots
	Skip      string            // a folder never to copy: the squadls home, which may lie in the project
	Protected Protection        // untracked files that only Copy can bring
}

// Create makes a checkout in dir, the task's own folder, in place of any earlier one.
func Create(ctx context.Context, dir string, src Source) (c Checkout, err error) {
	for range maxCopies {
		if c, err = create(ctx, dir, src); !errors.Is(err, errMoved) {
			break
		}
	}
	if err != nil {
		return Checkout{}, fmt.Errorf("cannot copy %s for the task: %w", src.Workspace, err)
	}
	return c, nil
}

// maxCopies bounds how often copying starts over because git was changing the project.
const maxCopies = 5

var errMoved = errors.New("git keeps changing its files; wait until that is done, and revise the task")

func create(ctx context.Context, dir string, src Source) (Checkout, error) {
	p, err := locate(ctx, src.Workspace)
	if err != nil {
		return Checkout{}, err
	}
	if err := errors.Join(Remove(dir), os.MkdirAll(dir, 0o700)); err != nil {
		return Checkout{}, err
	}
	c := p.checkoutIn(dir)
	if err := c.initRepository(p); err != nil {
		return c, err
	}

	files, err := c.survey(ctx, p, src)
	if err != nil {
		return c, err
	}
	if err := c.addTo(disowned, slices.Collect(maps.Keys(files.extra))...); err != nil {
		return c, err
	}
	if err := c.fill(ctx, p, files); err != nil {
		return c, err
	}
	if c.Place, err = p.settled(ctx); err != nil || c.Place.Commit != p.head {
		return c, cmp.Or(err, errMoved) // The copy may be half of one commit and half of another.
	}
	if c.Base, err = c.commitBase(ctx, p); err != nil {
		return c, err
	}
	return c, os.MkdirAll(c.Dir, 0o777)
}

// verbatim is the attributes that keep git from converting any file.
const verbatim = "* -text -eol -filter -ident -working-tree-encoding\n"

// config overrides what a user's global config may set.
const config = `[core]
	repositoryFormatVersion = %d
	bare = false
	fileMode = %t
	autocrlf = false
	fsmonitor = false
	hooksPath = %s
	ignoreStat = false
	trustCtime = true
	checkStat = default
	looseCompression = 1
	sparseCheckout = false
	splitIndex = false
	untrackedCache = false
	precomposeUnicode = true
[commit]
	gpgSign = false
[gc]
	auto = 0
[maintenance]
	auto = false
`

// initRepository writes a new git directory, which is quicker than asking git to.
func (c Checkout) initRepository(p project) error {
	version, extensions := 0, ""
	if p.objectFormat == "sha256" {
		version, extensions = 1, "[extensions]\n\tobjectFormat = sha256\n"
	}
	files := map[string]string{
		"HEAD":                    "ref: refs/heads/task\n",
		"config":                  fmt.Sprintf(config, version, filepath.Separator == '/', os.DevNull) + extensions,
		"info/attributes":         verbatim,
		"objects/info/alternates": c.objectDir() + "\n" + p.objects + "\n",
	}
	exclude, _ := os.ReadFile(p.exclude) // Both files are optional.
	files["info/exclude"] = string(exclude) + "\n" + strings.Join(junk, "\n") + "\n"
	if shallow, err := os.ReadFile(p.shallow); err == nil {
		files["shallow"] = string(shallow)
	}
	gitDir := change.Folder(c.GitDir())
	var errs []error
	for _, dir := range []string{c.Top, filepath.Join(c.objectDir(), "pack"), gitDir.Path("objects/pack"), gitDir.Path("info"), gitDir.Path("objects/info"), gitDir.Path("refs/heads")} {
		errs = append(errs, os.MkdirAll(dir, 0o777))
	}
	for name, content := range files {
		errs = append(errs, os.WriteFile(gitDir.Path(name), []byte(content), 0o666))
	}
	return errors.Join(append(errs, c.linkRepository())...)
}

// linkRepository lets plain git commands in the work tree find the repository.
func (c Checkout) linkRepository() error {
	return replace(c.work().Path(".git"), change.Version{Mode: change.Regular, Data: []byte("gitdir: " + c.GitDir() + "\n")})
}

// fill copies the files, while git indexes those that have arrived. If there is a
// HEAD to borrow from, that stores no objects.
func (c Checkout) fill(ctx context.Context, p project, files *survey) error {
	args := []string{"update-index", "--add"}
	if p.head != "" {
		args = append(args, "--info-only")
	}
	names, copied := io.Pipe()
	all := pool.New().WithErrors().WithFirstError()
	all.Go(func() error {
		_, err := c.writer(c.agentsIndex()).Feed(ctx, names, append(args, "-z", "--stdin")...)
		names.CloseWithError(err)
		return err
	})
	all.Go(func() error {
		defer copied.Close()
		return c.copyAll(ctx, files, copied)
	})
	if p.head != "" && len(files.base) <= maxOwnedFiles && files.bytes <= maxOwnedBytes {
		all.Go(func() error {
			c.ownObjects(ctx, p.head)
			return nil
		})
	}
	return all.Wait()
}

// Up to this size, it costs little not to depend on the user's objects.
const (
	maxOwnedFiles = 1000
	maxOwnedBytes = 16 << 20
)

// ownObjects copies the files of a commit, which the user may rewrite and prune, or move
// away with their project. If that fails, as in a partial clone, they are only borrowed.
func (c Checkout) ownObjects(ctx context.Context, commit string) {
	_, _ = c.reader(c.baseIndex()).Run(ctx, commit+"^{tree}\n", "pack-objects", "--quiet", "--revs", "--window=0", "--compression=1", filepath.Join(c.objectDir(), "pack", "pack"))
}

// commitBase records the indexed files as a commit on top of the user's HEAD.
func (c Checkout) commitBase(ctx context.Context, p project) (Tree, error) {
	index := c.agentsIndex()
	if p.head != "" {
		if err := c.storeUnborrowed(ctx, index, p.head); err != nil {
			return "", err
		}
	}
	tree, err := writeTree(ctx, c.writer(index))
	if err != nil {
		return "", err
	}
	if _, err := c.commit(ctx, "refs/heads/task", tree, p.head, "The project when the task began"); err != nil {
		return "", err
	}
	if err := copyIndex(index, index+".new"); err != nil {
		return "", err
	}
	return tree, os.Rename(index+".new", c.baseIndex())
}

// commit points a ref at a new commit. commit-tree would need to see the parent,
// and to know who the user is.
func (c Checkout) commit(ctx context.Context, ref string, tree Tree, parent, message string) (string, error) {
	if parent != "" {
		parent = "parent " + parent + "\n"
	}
	who := fmt.Sprintf("squadls <squadls@localhost> %d +0000", time.Now().Unix())
	id, err := c.writer(c.baseIndex()).Line(ctx, fmt.Sprintf("tree %s\n%sauthor %s\ncommitter %[3]s\n\n%s\n", tree, parent, who, message),
		"hash-object", "-t", "commit", "-w", "--stdin")
	if err != nil {
		return "", err
	}
	return id, os.WriteFile(filepath.Join(c.GitDir(), ref), []byte(id+"\n"), 0o666)
}

// storeUnborrowed stores the indexed files that differ from head. What head
// reaches is safe from the user's garbage collection, unless they rewrite it.
func (c Checkout) storeUnborrowed(ctx context.Context, index, head string) error {
	differing, err := c.reader(index).Records(ctx, "diff-index", "--cached", "--name-only", "--diff-filter=d", "-z", head, "--")
	if err != nil {
		return err
	}
	// Only an index that lacks the files makes git read them again.
	return updateIndex(ctx, c.writer(index+".unborrowed"), differing, "--add")
}

// copyIndex keeps the index's time, by which git knows to distrust the entries
// of files written in the same second. An index that is missing stays so.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return copyFile(from, to, 0o666, info.ModTime())
}

// Fork copies the checkout as it stands, with its dependencies and build output, into dir.
func (c Checkout) Fork(dir string) (Checkout, error) {
	if err := Remove(dir); err != nil {
		return c, err
	}
	if err := os.CopyFS(dir, os.DirFS(filepath.Dir(c.Top))); err != nil {
		return c, err
	}
	fork := c.At(dir, c.Project)
	alternates := filepath.Join(fork.GitDir(), "objects", "info", "alternates")
	borrowed, err := os.ReadFile(alternates)
	if err != nil {
		return c, err
	}
	return fork, errors.Join(os.WriteFile(alternates, append([]byte(fork.objectDir()+"\n"), borrowed...), 0o666), fork.linkRepository())
}
