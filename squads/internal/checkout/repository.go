package checkout

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"squadls/internal/git"
	"squadls/internal/paths"
	"squadls/squads/internal/change"
)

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
		"HEAD":                    "ref: " + ownBranch + "\n",
		"config":                  fmt.Sprintf(config, version, filepath.Separator == '/', os.DevNull) + extensions,
		"info/attributes":         verbatim,
		"objects/info/alternates": "../../objects\n" + p.objects + "\n",
		// The paths are relative, since a checkout can be moved.
		"../objects/info/alternates": "../base/objects\n",
	}
	exclude, _ := os.ReadFile(p.exclude) // Both files are optional.
	files["info/exclude"] = string(exclude) + "\n" + strings.Join(junk, "\n") + "\n"
	if shallow, err := os.ReadFile(p.shallow); err == nil {
		files["shallow"] = string(shallow)
	}
	gitDir := change.Folder(c.GitDir())
	var errs []error
	for _, dir := range []string{filepath.Join(c.objectDir(), "pack"), filepath.Join(c.objectDir(), "info"), filepath.Join(c.baseObjects(), "pack"), gitDir.Path("objects/pack"), gitDir.Path("info"), gitDir.Path("objects/info"), gitDir.Path("refs/heads")} {
		errs = append(errs, os.MkdirAll(dir, 0o777))
	}
	for name, content := range files {
		errs = append(errs, os.WriteFile(gitDir.Path(name), []byte(content), 0o666))
	}
	return errors.Join(errs...)
}

// ownBranch is the checkout's if the user has no commit to be on.
const ownBranch = "refs/heads/task"

// refsOf lists a repository's branches and tags, in the format of packed-refs.
func refsOf(ctx context.Context, top string) ([]byte, error) {
	return git.In(top).Run(ctx, "", "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes")
}

// setRefs makes HEAD and the refs those of the user. The index has the base, so their uncommitted work shows as staged.
func (c Checkout) setRefs(ctx context.Context, refs []byte) error {
	if c.Place.Commit == "" {
		_, err := c.commit(ctx, ownBranch, c.Base, "", "The project when the task began")
		return err
	}
	return writeRefs(change.Folder(c.GitDir()), refs, c.Place.Branch, c.Place.Commit)
}

// writeRefs leaves HEAD detached unless the refs have the branch at that commit.
func writeRefs(gitDir change.Folder, refs []byte, branch, commit string) error {
	head := commit
	if ref := "refs/heads/" + branch; bytes.Contains(refs, []byte(commit+" "+ref+"\n")) {
		head = "ref: " + ref
	}
	return errors.Join(os.WriteFile(gitDir.Path("packed-refs"), refs, 0o666), os.WriteFile(gitDir.Path("HEAD"), []byte(head+"\n"), 0o666))
}

// linkRepository lets plain git commands in the work tree find the repository.
func (c Checkout) linkRepository() error {
	gitDir, _ := paths.Within(c.Top, c.GitDir())
	return replace(c.work().Path(".git"), change.Version{Mode: change.Regular, Data: []byte("gitdir: " + gitDir + "\n")})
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
