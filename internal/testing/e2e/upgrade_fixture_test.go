package e2e

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"squadls/internal/digest"
	"squadls/internal/testing/testbed"
)

var writeUpgrade = flag.Bool("upgrade.write", false, "write the fixtures of the build under test")

const (
	upgradeFixtures = "../../../testdata/upgrade"
	// fixtureFolder stands for the bed's folder in a fixture.
	fixtureFolder = "/FIXTURE"
)

func fixtures(t *testing.T, database string) []string {
	all, err := filepath.Glob(filepath.Join(upgradeFixtures, database, "*.zip"))
	if len(all) == 0 {
		t.Fatal("there is no fixture", err)
	}
	return all
}

// writeFixture names its file after the format that saveDatabase returns, so those of earlier formats stay.
func (s *scene) writeFixture(database string, saveDatabase func(move func(string) string) (format int)) {
	s.dateTheClone()
	s.leaveTasks()
	s.mustRun("worker", "--stop")
	for _, spare := range []string{"home/run", "home/cache", "home/logs", "home/last-good", "home/removed", "home/task-caches", "home/config.toml", "project/.git/hooks", "tmp"} {
		s.must(os.RemoveAll(filepath.Join(s.Dir, spare)))
	}
	for _, folder := range s.workFolders() {
		s.must(os.RemoveAll(filepath.Join(folder, "tmp-home"))) // Each command makes its own again.
	}
	format := saveDatabase(s.relocate(s.Dir, fixtureFolder))
	var archive bytes.Buffer
	packer, folder := zip.NewWriter(&archive), filepath.Join(upgradeFixtures, database)
	s.must(errors.Join(packer.AddFS(os.DirFS(s.Dir)), packer.Close(), os.MkdirAll(folder, 0o750)))
	s.must(os.WriteFile(filepath.Join(folder, fmt.Sprintf("format-%d.zip", format)), archive.Bytes(), 0o600))
}

// dateTheClone makes the project the same clone wherever it is unpacked.
func (s *scene) dateTheClone() {
	s.must(os.Chtimes(s.path(".git/description"), time.Time{}, time.Unix(1e9, 0)))
}

// restore unpacks a fixture, and returns what moves the texts in its database.
func (s *scene) restore(fixture string) (move func(string) string) {
	archive, err := zip.OpenReader(fixture)
	s.must(err)
	defer archive.Close()
	s.must(errors.Join(os.RemoveAll(s.Project), os.CopyFS(s.Dir, archive)))
	s.dateTheClone()
	return s.relocate(fixtureFolder, s.Dir)
}

// encodedValue is one of DBOS's: a JSON object in base64.
var encodedValue = regexp.MustCompile(`\beyJ[A-Za-z0-9+/]+=*`)

// relocate rewrites a bed's files as if it had always been in another folder, and returns what does that to a text.
func (s *scene) relocate(from, to string) (move func(string) string) {
	files, err := testbed.ReadFiles(s.Dir)
	s.must(err)
	// DBOS's name for the workspace is a hash of its path, which on Postgres follows the home's id.
	owner := strings.Replace(files["home/id"], "\n", ":", 1)
	application := func(dir string) string {
		return fmt.Sprintf("squadls-%.6x", sha256.Sum256([]byte(owner+dir+"/project")))
	}
	plain := strings.NewReplacer(from, to, application(from), application(to)).Replace

	for name, text := range files {
		if !strings.HasPrefix(name, "home/squadls.db") && name != "dump.sql" && plain(text) != text {
			s.must(os.WriteFile(filepath.Join(s.Dir, name), []byte(plain(text)), 0o600))
		}
	}
	// So is the name of its pool.
	pool := func(dir string) string { return filepath.Join(s.Home, "pool", digest.Of(dir + "/project")[:12]) }
	if err := os.Rename(pool(from), pool(to)); !errors.Is(err, fs.ErrNotExist) {
		s.must(err)
	}
	return func(text string) string {
		return encodedValue.ReplaceAllStringFunc(plain(text), func(value string) string {
			data, err := base64.StdEncoding.DecodeString(value)
			if err != nil {
				return value
			}
			return base64.StdEncoding.EncodeToString([]byte(plain(string(data))))
		})
	}
}
