package builtin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"squadls/tools"
)

// One call returns a page of at most this size, and names the next offset.
const (
	pageLines = 2000
	pageBytes = 50 << 10
)

type fileOpsArgs struct {
	Operation string  `json:"operation" enum:"read,write,list"`
	Path      string  `json:"path" jsonschema:"Relative to the project folder."`
	Content   *string `json:"content,omitempty" jsonschema:"For write: the whole text."`
	Recursive bool    `json:"recursive,omitempty" jsonschema:"For list: include subfolders."`
	Offset    int     `json:"offset,omitempty" jsonschema:"Line to start at, from 1."`
}

type readOnlyArgs struct {
	Operation string `json:"operation" enum:"read,list"`
	Path      string `json:"path" jsonschema:"Relative to the project folder."`
	Recursive bool   `json:"recursive,omitempty" jsonschema:"For list: include subfolders."`
	Offset    int    `json:"offset,omitempty" jsonschema:"Line to start at, from 1."`
}

func fileOps(ctx context.Context, args fileOpsArgs) (tools.Result, error) {
	p, err := locate(ctx, args.Path)
	if err != nil {
		return tools.Result{}, err
	}
	defer p.close()
	switch args.Operation {
	case "read":
		return read(ctx, p, max(args.Offset, 1))
	case "list":
		return textResult(list(ctx, p, args.Recursive, max(args.Offset, 1)))
	}
	if args.Content == nil {
		return tools.Result{}, fmt.Errorf(`nothing was written: give the whole text of %s as "content"`, p)
	}
	return textResult(write(p, *args.Content))
}

func textResult(text string, err error) (tools.Result, error) {
	return tools.Result{Success: true, Text: text}, err
}

func readOnlyFileOps(ctx context.Context, args readOnlyArgs) (tools.Result, error) {
	return fileOps(ctx, fileOpsArgs{Operation: args.Operation, Path: args.Path, Recursive: args.Recursive, Offset: args.Offset})
}

func read(ctx context.Context, p place, offset int) (tools.Result, error) {
	file, err := p.open()
	if err != nil {
		return tools.Result{}, err
	}
	defer func() { _ = file.Close() }()
	if isImage(file) {
		return readImage(p, file)
	}
	if isNotebook(p) {
		if text, ok := notebookText(file); ok {
			return textResult(readLines(ctx, p, strings.NewReader(text), offset))
		}
	}
	defer context.AfterFunc(ctx, func() { _ = file.Close() })() // Ends the skipping of a huge file.
	return textResult(readLines(ctx, p, file, offset))
}

func readLines(ctx context.Context, p place, file io.Reader, offset int) (string, error) {
	reader, isText := textReader(file)
	if !isText {
		return "", fmt.Errorf("%s is a binary file, which cannot be shown", p)
	}
	page := page{offset: offset}
	for {
		line, err := readLine(reader, pageBytes+wordReach+1)
		if errors.Is(err, io.EOF) {
			return page.finish("[the file is empty]")
		}
		if err != nil {
			return "", cmp.Or(ctx.Err(), err)
		}
		if !page.add(string(line)) {
			return page.finish("")
		}
	}
}

func list(ctx context.Context, p place, recursive bool, offset int) (string, error) {
	info, err := p.stat()
	if err != nil {
		return "", err
	}
	if !info.IsDir() {
		return "", fmt.Errorf(`%s is not a folder; use the operation "read"`, p)
	}
	entries := children(p)
	if recursive {
		entries = descendants(p)
	}
	page := page{offset: offset}
	for child, entry := range entries {
		line := child.String()
		if entry.IsDir() {
			line += "/"
		}
		if err := ctx.Err(); err != nil {
			return "", err
		}
		if !page.add(line + "\n") {
			break
		}
	}
	return page.finish("[nothing to list]")
}

// write keeps the encoding, BOM and line endings of a file that it overwrites.
func write(p place, content string) (string, error) {
	if err := p.writable(); err != nil {
		return "", err
	}
	if isNotebook(p) && !json.Valid([]byte(plain(content))) {
		return "", fmt.Errorf("%s was not changed: a notebook is JSON, and is only shown as cells. Change a cell with file_edit, or write the whole JSON", p)
	}
	writing.Lock()
	defer writing.Unlock()
	head, err := p.head(maxFileBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	old := decode(head)
	if content, err = p.restore(content, old.text); err != nil {
		return "", err
	}
	if err := old.admit(content); err != nil {
		return "", fmt.Errorf("%s was not changed: %w", p, err)
	}
	if lineEnding(old.text) == "\r\n" {
		content = strings.ReplaceAll(strings.ReplaceAll(content, "\r\n", "\n"), "\n", "\r\n")
	}
	if strings.HasPrefix(old.text, bom) {
		content = bom + strings.TrimPrefix(content, bom)
	}
	if err := p.replace(old, content); err != nil {
		return "", err
	}
	return fmt.Sprintf("Wrote %s (%d bytes).", p, len(content)), nil
}

// A page collects lines from an offset on, until it is full.
type page struct {
	offset int // of the first line wanted, from 1
	seen   int
	full   bool
	text   strings.Builder
}

// add takes the next line, and reports whether there is room for more.
func (p *page) add(line string) bool {
	p.seen++
	switch {
	case p.seen < p.offset:
	case p.seen == p.offset && len(line) > pageBytes:
		p.text.WriteString(clip(line, 0, pageBytes) + "\n[this line is too long, and was cut]\n")
	case p.seen-p.offset == pageLines || p.text.Len()+len(line) > pageBytes:
		p.full = true
	default:
		p.text.WriteString(line)
	}
	return !p.full
}

func (p *page) finish(ifEmpty string) (string, error) {
	switch {
	case p.seen == 0:
		return ifEmpty, nil
	case p.seen < p.offset:
		return "", fmt.Errorf("offset %d is past the end: the last line is %d", p.offset, p.seen)
	case p.full:
		fmt.Fprintf(&p.text, "[lines %d-%d; for more, call again with offset %d]", p.offset, p.seen-1, p.seen)
	}
	return p.text.String(), nil
}
