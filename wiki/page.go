package wiki

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"squadls/internal/fault"
	"squadls/internal/markdown"
	"squadls/internal/textfile"
	"squadls/internal/watch"
)

const (
	maxPageBytes = 8 << 20
	tooLarge     = "the page is over 8 MiB, so the wiki skips it; split it into smaller pages"
	// headBytes is how far into a page its title and aliases are looked for.
	headBytes = 16 << 10
)

// A Page is one version of a Markdown file.
type Page struct {
	Path  string // pages/a.md in the home, docs/a.md in the workspace, or else absolute
	File  string // real and absolute
	Stamp watch.Stamp

	key    string  // Path, folded, without a Markdown extension
	buffer *string // if it is open in an editor

	link     string // where it is in its wiki folder, if that is through a symlink
	headOnce sync.Once
	loaded   head
}

// A head is what a page calls itself.
type head struct {
	title string
	names []label // the title, if any, and the aliases
}

type label struct{ text, key string }

func newPage(path, file string) *Page {
	if strings.HasSuffix(file, path) {
		path = file[len(file)-len(path):] // They share their memory.
	}
	return &Page{Path: path, File: file, key: fold(trimExtension(path))}
}

// listedAt returns where a page is in its wiki folder. For a symlink, that is not its File.
func (p *Page) listedAt() string { return cmp.Or(p.link, p.File) }

// Title returns the title in the frontmatter, or the first level 1 heading, or the file's name.
func (p *Page) Title() string {
	if title := p.head().title; title != "" {
		return title
	}
	return p.name()
}

// Read returns the page's text, as an editor would show it.
func (p *Page) Read() (string, error) {
	text, size, err := p.read(maxPageBytes)
	switch {
	case err != nil:
		return "", fmt.Errorf("cannot read the wiki page %s: %w", p.Path, err)
	case size > maxPageBytes:
		return "", fault.TooLarge.Errorf("%s: %s", p.Path, tooLarge)
	}
	return text, nil
}

// read returns up to limit bytes of text, and the whole size. A page that is too large has no text.
func (p *Page) read(limit int64) (text string, size int64, err error) {
	if p.buffer != nil {
		size = int64(len(*p.buffer))
		return (*p.buffer)[:min(size, limit)], size, nil
	}
	file, err := os.Open(p.File)
	if err != nil {
		return "", 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", 0, err
	}
	if size = info.Size(); size > maxPageBytes {
		return "", size, nil
	}
	data := make([]byte, min(size, limit))
	if _, err = io.ReadFull(file, data); size > limit && data[0] < 0xfe { // Half a character would not be UTF-8; UTF-16 starts with such a byte.
		data = bytes.TrimRightFunc(data, func(r rune) bool { return r == utf8.RuneError })
	}
	text, _ = textfile.Decode(data)
	return text, size, err
}

func (p *Page) head() *head {
	p.headOnce.Do(func() {
		text, _, _ := p.read(headBytes) // A page that cannot be read goes by its file's name.
		title, aliases := markdown.Names(text)
		p.loaded.title = title
		for _, name := range append([]string{title}, aliases...) {
			if name != "" {
				p.loaded.names = append(p.loaded.names, label{name, fold(name)})
			}
		}
	})
	return &p.loaded
}

func (p *Page) name() string       { return trimExtension(path.Base(p.Path)) }
func (p *Page) nameKey() string    { return lastSegment(p.key) }
func (p *Page) isAttachment() bool { return !IsMarkdown(p.Path) }

func lastSegment(name string) string { return name[strings.LastIndexByte(name, '/')+1:] }

// IsMarkdown reports whether a file has the extension of a page.
func IsMarkdown(name string) bool {
	extension := filepath.Ext(name)
	return strings.EqualFold(extension, ".md") || strings.EqualFold(extension, ".mdx") || strings.EqualFold(extension, ".markdown")
}

func trimExtension(name string) string {
	if IsMarkdown(name) {
		return strings.TrimSuffix(name, filepath.Ext(name))
	}
	return name
}

// fold makes names equal that differ only in letter case or Unicode normal form.
func fold(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r > 0x7f }) {
		return strings.ToLower(name)
	}
	return norm.NFC.String(cases.Fold().String(norm.NFD.String(name)))
}
