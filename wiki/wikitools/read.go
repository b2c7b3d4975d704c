package wikitools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"squadls/internal/fault"
	"squadls/internal/fileguard"
	"squadls/internal/markdown"
	"squadls/internal/paths"
	"squadls/tools"
	"squadls/wiki"
)

const maxReadBytes = 32_000 // in one call of wiki_read

type readArgs struct {
	Path   string `json:"path" jsonschema:"A page's path or link name. Add #Heading for one section."`
	Offset int    `json:"offset,omitempty" jsonschema:"Where to go on in a long page, as the last call said."`
}

// A reading is a page, or a part of one.
type reading struct {
	Path    string `json:"path"`
	Content string `json:"content"`
	Next    int    `json:"next,omitempty"` // the offset of the rest
	Note    string `json:"note,omitempty"`
}

func (r reading) String() string {
	text := r.Content
	if r.Next > 0 {
		text += fmt.Sprintf("\n(There is more: call again with offset %d.)", r.Next)
	}
	if r.Note != "" {
		text += "\n(" + r.Note + ")"
	}
	return text
}

func (s Source) read(ctx context.Context, args readArgs) (reading, error) {
	w, caller := s.Wiki(), tools.CallerFrom(ctx)
	name, heading := splitHeading(args.Path)
	r, err := s.load(w, caller, name)
	if err != nil {
		return reading{}, err
	}
	if heading != "" {
		if r.Content, err = section(r.Content, heading); err != nil {
			return reading{}, fmt.Errorf("%s: %w", r.Path, err)
		}
	}
	if args.Offset < 0 || args.Offset > len(r.Content) {
		return reading{}, fault.Invalid.Errorf("the offset in %s must be from 0 to %d", r.Path, len(r.Content))
	}
	if r.Content = r.Content[args.Offset:]; len(r.Content) > maxReadBytes {
		end := strings.LastIndexByte(r.Content[:maxReadBytes], '\n') + 1
		if end < maxReadBytes/2 {
			end = len(strings.ToValidUTF8(r.Content[:maxReadBytes], ""))
		}
		r.Content, r.Next = r.Content[:end], args.Offset+end
	}
	return r, nil
}

// splitHeading takes apart a path or a link. A file's name may have a "#" too, as in C#.md.
func splitHeading(target string) (name, heading string) {
	if link, ok := markdown.WikiLinkAt(target, 0); ok && strings.HasPrefix(target, "[[") {
		target = target[link.Target.Start:link.Target.End]
	}
	if name, heading, ok := strings.Cut(target, ".md#"); ok {
		return name + ".md", heading
	}
	if strings.HasSuffix(target, ".md") {
		return target, ""
	}
	name, heading, _ = strings.Cut(target, "#")
	return name, heading
}

// load reads a whole page. A task's checkout has the say on the workspace's pages.
func (s Source) load(w *wiki.Wiki, caller tools.Caller, name string) (r reading, err error) {
	page, err := w.Page(name)
	if err != nil {
		// The task may have made a page, beside those that there are.
		folder, _, _ := strings.Cut(path.Clean(name), "/")
		isBeside := func(p *wiki.Page) bool { return strings.HasPrefix(p.Path, folder+"/") && s.isWorkspaces(p) }
		if caller.Task != "" && slices.ContainsFunc(w.Pages(), isBeside) {
			if err := fileguard.Check(caller.Protected, filepath.Join(caller.Dir, name), name); err != nil {
				return reading{}, err
			}
			if text, err := readInCheckout(caller.Dir, name); err == nil {
				return reading{Path: name, Content: text}, nil
			}
		}
		return reading{}, err
	}
	if err := s.check(caller, page.Path, page.File); err != nil {
		return reading{}, err
	}
	r.Path = page.Path
	if caller.Task != "" && s.isWorkspaces(page) {
		if r.Content, err = readInCheckout(caller.Dir, page.Path); err == nil {
			return r, nil
		}
		r.Note = fmt.Sprintf("This is the user's version, since your checkout's cannot be read: %v", err)
	}
	r.Content, err = page.Read()
	return r, err
}

// check refuses a page that is protected, in the wiki or in the caller's folder.
func (s Source) check(caller tools.Caller, name, file string) error {
	err := fileguard.Check(caller.Protected, file, name)
	if err == nil && caller.Protected != nil && s.isWorkspaces(&wiki.Page{Path: name, File: file}) {
		err = fileguard.Check(caller.Protected, filepath.Join(caller.Dir, name), name)
	}
	return err
}

func (s Source) isWorkspaces(page *wiki.Page) bool {
	return filepath.IsLocal(page.Path) && paths.Real(filepath.Join(s.Home, "wiki", page.Path)) != page.File
}

func readInCheckout(dir, name string) (string, error) {
	// A symlink must not make a page of a protected file, such as .env.
	if !wiki.IsMarkdown(paths.Real(filepath.Join(dir, name))) {
		return "", errors.New("it is not Markdown")
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if info, err := root.Stat(name); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() || info.Size() > maxPageBytes {
		return "", fmt.Errorf("it is not a file of at most %d MiB", maxPageBytes>>20)
	}
	file, err := root.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(transform.NewReader(file, encoding.BOMOverride(encoding.UTF8.NewDecoder())))
	return string(text), err
}

// section returns a heading and all that is under it.
func section(text, name string) (string, error) {
	headings := markdown.Parse(text).Headings
	i := slices.IndexFunc(headings, func(h markdown.Heading) bool { return h.Text == name || h.ID == name })
	if i < 0 {
		i = numbered(headings, name, "-", strings.TrimSpace)
	}
	if i < 0 {
		i = numbered(headings, lettersOf(name), "", lettersOf)
	}
	if i < 0 {
		var names []string
		for _, h := range headings {
			names = append(names, h.Text)
		}
		return "", fault.NotFound.Errorf("there is no heading %.200q; leave it out, or choose from %.100q", name, names[:min(len(names), 50)])
	}
	for _, next := range headings[i+1:] {
		if next.Level <= headings[i].Level {
			return text[headings[i].Lines.Start:next.Lines.Start], nil
		}
	}
	return text[headings[i].Lines.Start:], nil
}

// numbered returns the index of the heading with a key, or -1. The second "Usage" is "Usage-1".
func numbered(headings []markdown.Heading, wanted, joiner string, keyOf func(string) string) int {
	repeats := map[string]int{}
	for i, h := range headings {
		key := keyOf(h.Text)
		if key == wanted || repeats[key] > 0 && key+joiner+strconv.Itoa(repeats[key]) == wanted {
			return i
		}
		repeats[key]++
	}
	return -1
}

// lettersOf is the same for a heading and its slug.
func lettersOf(heading string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFC.String(heading))
}
