package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"squadls/internal/shorten"
	"squadls/squads/tasks"
)

// maxQuoted is how many characters of a command's output a fault shows.
const maxQuoted = 3000

// An outcome is a task that has stopped.
type outcome struct {
	tasks.Task
	events []tasks.Event
	took   time.Duration
}

// passed returns a fault unless the task is ready and checked, with a diff of these files at most.
func (o outcome) passed(files ...string) error {
	if err := o.checked(files); err != nil {
		return err
	}
	if !o.Check.Passed {
		return o.fault("the check failed\n%s", end(o.Check.Output))
	}
	if o.State != tasks.Ready {
		return o.fault("the check passed, but the task is %s", o.State)
	}
	return nil
}

// caught returns a fault unless the change to a file, and only that, made the check fail.
func (o outcome) caught(file string) error {
	switch err := o.checked([]string{file}); {
	case err != nil:
		return err
	case o.Check.Passed:
		return o.fault("the check passed\n%s", end(o.Check.Output))
	case o.State != tasks.Vetoed || o.Warns(tasks.CheckWarning):
		return o.fault("the check failed, but not for the change; the task is %s", o.State)
	}
	return nil
}

// unaided returns a fault if the task asked something, or a call of the engineer's failed.
func (o outcome) unaided() error {
	for _, event := range o.events {
		if event.Kind == tasks.QuestionEvent {
			return o.fault("it asked, and was denied\n%s", event.Text)
		}
		if event.Kind == tasks.ToolErrorEvent && event.Agent == engineer {
			return o.fault("the engineer's call failed\n%s", event.Text)
		}
	}
	return nil
}

// checked returns a fault unless the task came to its check unaided, having changed no other files.
func (o outcome) checked(files []string) error {
	if err := o.unaided(); err != nil {
		return err
	}
	var others []string
	for _, file := range o.Files {
		if !slices.Contains(files, file.Path) {
			others = append(others, file.Path)
		}
	}
	switch {
	case others != nil:
		return o.fault("the diff has other files\n%s", shorten.List(others))
	case len(o.Files) == 0:
		return o.fault("the diff is empty")
	case o.Check == nil:
		return o.fault("no check ran")
	}
	return nil
}

// fault adds the task's warnings, which often say why.
func (o outcome) fault(format string, args ...any) error {
	lines := []string{fmt.Sprintf(format, args...)}
	for _, warning := range o.Warnings {
		lines = append(lines, "warning: "+warning.Message)
	}
	return errors.New(strings.Join(lines, "\n"))
}

// end returns the last part of an output, where test runners sum up.
func end(output string) string {
	runes := []rune(output)
	return string(runes[max(0, len(runes)-maxQuoted):])
}
