package cmd

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"squadls/internal/assist"
	"squadls/internal/lazy"
	"squadls/internal/paths"
	"squadls/internal/textfile"
	"squadls/squads/editors"
	"squadls/squads/tasks"
)

// A fileList holds each value of --file.
type fileList []string

func (l *fileList) String() string { return strings.Join(*l, " ") }
func (l *fileList) Type() string   { return "string" }

func (l *fileList) Set(value string) error {
	*l = append(*l, value)
	return nil
}

func (l *fileList) addFlag(command *cobra.Command) {
	command.Flags().Var(l, "file", "code, another text file or an image to go with it, as `F[:L1-L2]`; can be repeated")
}

// fileAndLines also takes GitHub's F#L1-L2, and a compiler's F:LINE:COLUMN.
var fileAndLines = lazy.Regexp(`^(.+?)(?::L?|#L)(\d{1,9})(?:-L?(\d{1,9})|:\d+)?:?$`)

func (a *app) attachments(files fileList) (all []tasks.Attachment, err error) {
	for _, argument := range files {
		var file tasks.Attachment
		if file.Path, err = a.absolute(argument); err != nil {
			return nil, err
		}
		// A name can end in a time of day.
		if match := fileAndLines().FindStringSubmatch(argument); match != nil && !paths.Exists(file.Path) {
			file.Line, _ = strconv.Atoi(match[2]) // The pattern admits only small numbers.
			if file.EndLine = file.Line; match[3] != "" {
				file.EndLine, _ = strconv.Atoi(match[3])
			}
			if file.Line < 1 || file.EndLine < file.Line {
				return nil, usagef("--file %s: lines count from 1, and the first comes before the last", argument)
			}
			if file.Path, err = a.absolute(match[1]); err != nil {
				return nil, err
			}
		}
		all = append(all, file)
	}
	return all, nil
}

// addFiles makes the first text file in the workspace a request's selection, and attaches the others.
func (a *app) addFiles(ctx context.Context, request *tasks.Request, files fileList) (err error) {
	if request.Attachments, err = a.attachments(files); err != nil {
		return err
	}
	for i, file := range request.Attachments {
		if saved, isCode := a.readCode(file.Path); isCode {
			request.Attachments = slices.Delete(request.Attachments, i, i+1)
			request.Selection, err = a.selection(ctx, file, saved)
			break
		}
	}
	return err
}

// readCode reads a text file of the project. What is wrong with any other is said when it is attached.
func (a *app) readCode(path string) (saved []byte, isCode bool) {
	name, inside := paths.Within(a.workspace.Root(), paths.Real(path))
	info, err := os.Stat(path)
	if err != nil || !inside || !info.Mode().IsRegular() || info.Size() > tasks.MaxAttachmentBytes ||
		strings.HasPrefix(name, ".git/") || a.workspace.Policy().Protects(filepath.Base(path)) {
		return nil, false
	}
	saved, err = os.ReadFile(path)
	_, isText := textfile.Text(saved)
	return saved, err == nil && isText
}

func (a *app) selection(ctx context.Context, file tasks.Attachment, saved []byte) (*tasks.Selection, error) {
	path := paths.Real(file.Path)
	text := editors.Text(ctx, a.options.Home, path, saved)
	selection := &tasks.Selection{Path: path, Text: text, Span: assist.Span{End: len(text)}}
	lines, offset := 0, 0
	for line := range strings.Lines(text) {
		if lines++; lines == file.Line {
			selection.Span.Start = offset
		}
		if offset += len(line); lines == file.EndLine {
			selection.Span.End = offset
		}
	}
	if file.Line > lines {
		return nil, fmt.Errorf("--file %s:%d: the file ends at line %d", nearby(path), file.Line, lines)
	}
	return selection, nil
}

// message returns what is said to a task that has been delegated.
func (a *app) message(words []string, files fileList) (message tasks.Revision, err error) {
	if message.Text, err = textOf(words); err == nil {
		message.Attachments, err = a.attachments(files)
	}
	return message, err
}
