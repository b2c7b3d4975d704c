package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
)

type editArgs struct {
	Path string `json:"path"`
	Old  string `json:"old" jsonschema:"Exact text to replace: the fewest lines that are unique."`
	New  string `json:"new" jsonschema:"Text to put in its place."`
	All  bool   `json:"all,omitempty" jsonschema:"Replace every match."`
}

func fileEdit(ctx context.Context, args editArgs) (string, error) {
	p, err := locate(ctx, args.Path)
	if err != nil {
		return "", err
	}
	defer p.close()
	if err := p.writable(); err != nil {
		return "", err
	}
	writing.Lock()
	defer writing.Unlock()
	content, err := p.head(maxFileBytes + 1)
	if err != nil {
		return "", err
	}
	if len(content) > maxFileBytes {
		return "", fmt.Errorf("%s was not changed: it is over %d MiB; use the shell", p, maxFileBytes>>20)
	}
	file := decode(content)
	for _, text := range []*string{&args.Old, &args.New} {
		if *text, err = p.restore(*text, file.text); err != nil {
			return "", err
		}
	}
	change := edit
	if isNotebook(p) {
		change = editNotebook
	}
	edited, count, err := change(file.text, plain(args.Old), plain(args.New), args.All)
	if err = cmp.Or(file.admit(args.Old+args.New), err); err != nil {
		return "", fmt.Errorf("%s was not changed: %w", p, err)
	}
	if err := p.replace(file, edited); err != nil {
		return "", err
	}
	if count > 1 {
		return fmt.Sprintf("Edited %s in %d places.", p, count), nil
	}
	return fmt.Sprintf("Edited %s.", p), nil
}

// edit finds old in the plain form of content, and splices the replacement into
// the original bytes, so that everything else stays as it was saved.
func edit(content, old, replacement string, all bool) (edited string, count int, err error) {
	switch old {
	case "":
		return "", 0, errors.New(`"old" is empty. To insert text, put a nearby line in both "old" and "new"; to write a whole file, use file_ops`)
	case replacement:
		return "", 0, errors.New(`"old" and "new" are the same`)
	}
	// A last line with no ending borrows one, since models assume that it has.
	ending, borrowed := lineEnding(content), ""
	if !strings.HasSuffix(content, "\n") && !strings.Contains(plain(content), old) {
		borrowed = ending
	}
	content += borrowed

	text := plain(content)
	if !all && !strings.Contains(text, old) {
		if exactOld, exactReplacement, ok := respaced(text, old, replacement); ok {
			old, replacement = exactOld, exactReplacement
		}
	}
	count = strings.Count(text, old)
	switch {
	case count == 0:
		return "", 0, noMatch(text, old, replacement)
	case !all && strings.Contains(text[strings.Index(text, old)+1:], old):
		return "", 0, severalMatches(text, old)
	case len(text)+count*(len(replacement)-len(old)) > maxFileBytes:
		return "", 0, fmt.Errorf("it would grow past %d MiB", maxFileBytes>>20)
	}
	return strings.TrimSuffix(splice(content, text, old, replacement, ending), borrowed), count, nil
}

// splice replaces each old in text, which is plain(content), within content.
func splice(content, text, old, replacement, ending string) string {
	// Context that old and its replacement share keeps its own line endings.
	before, after := sharedEnds(old, replacement)
	inserted := strings.ReplaceAll(replacement[before:len(replacement)-after], "\n", ending)

	var edited strings.Builder
	rest, hasBOM := strings.CutPrefix(content, bom)
	if hasBOM {
		edited.WriteString(bom)
	}
	// take consumes the original bytes behind the next n bytes of text.
	take := func(n int) string {
		end := 0
		for range n {
			if strings.HasPrefix(rest[end:], "\r\n") {
				end++
			}
			end++
		}
		taken := rest[:end]
		rest, text = rest[end:], text[n:]
		return taken
	}
	for at := strings.Index(text, old); at >= 0; at = strings.Index(text, old) {
		edited.WriteString(take(at + before))
		take(len(old) - before - after)
		edited.WriteString(inserted)
		edited.WriteString(take(after))
	}
	return edited.String() + rest
}

// sharedEnds returns the lengths of the common prefix and suffix, which do not overlap.
func sharedEnds(a, b string) (prefix, suffix int) {
	shortest := min(len(a), len(b))
	for prefix < shortest && a[prefix] == b[prefix] {
		prefix++
	}
	for prefix+suffix < shortest && a[len(a)-1-suffix] == b[len(b)-1-suffix] {
		suffix++
	}
	return prefix, suffix
}
