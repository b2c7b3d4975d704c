package agent

import (
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxConventionBytes bounds each file, since it is sent with every request.
const maxConventionBytes = 32 << 10

// A Convention is a file in which a project instructs agents.
type Convention struct {
	Path string
	Text string
	Cut  bool // the file goes on past Text
}

// Conventions reads the AGENTS.md, or else the CLAUDE.md, of each folder from
// top down to the slash-separated folder below it. Links that leave top are not
// followed: a cloned project could aim one at a private file.
func Conventions(top, folder string) ([]Convention, error) {
	root, err := os.OpenRoot(top)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	var found []Convention
	for dir := path.Clean(folder); ; dir = path.Dir(dir) {
		if convention, ok := conventionIn(root.FS(), dir); ok {
			found = append(found, convention)
		}
		if dir == path.Dir(dir) {
			slices.Reverse(found)
			return found, nil
		}
	}
}

func conventionIn(files fs.FS, dir string) (Convention, bool) {
	entries, _ := fs.ReadDir(files, dir) // A folder that is not there has no conventions.
	for _, name := range []string{"AGENTS.md", "CLAUDE.md"} {
		for _, entry := range entries {
			if !strings.EqualFold(entry.Name(), name) {
				continue
			}
			if convention, err := readConvention(files, path.Join(dir, entry.Name())); err == nil && convention.Text != "" {
				return convention, true
			}
		}
	}
	return Convention{}, false
}

func readConvention(files fs.FS, name string) (Convention, error) {
	file, err := files.Open(name)
	if err != nil {
		return Convention{}, err
	}
	defer file.Close()
	decoded := transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	data, err := io.ReadAll(io.LimitReader(decoded, maxConventionBytes+1))
	text := strings.ToValidUTF8(string(data[:min(len(data), maxConventionBytes)]), "")
	return Convention{
		Path: name,
		Text: strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")),
		Cut:  len(data) > maxConventionBytes,
	}, err
}
