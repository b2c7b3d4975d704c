package policy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"squadls/tools"
)

const (
	maxCommand = 128 << 10 // bytes
	maxFrames  = 2000      // of the parser's stack, which is some 200 levels of nesting
	maxNesting = 32        // of wrappers, function calls and scripts within scripts
	maxEffort  = 8 << 20   // about one for each byte expanded
	stepEffort = 32        // for each statement and each word
)

var errTooInvolved = errors.New("it is too long (over 128 KiB) or too deeply nested to be checked; split it up, and write long files with file_ops")

func (p Policy) shellLimit(_ context.Context, call tools.Call) tools.Verdict {
	if call.Spec.Name != "shell" {
		return tools.Allow()
	}
	var args struct {
		Command    string `json:"command"`
		WorkingDir string `json:"working_dir"`
	}
	err := json.Unmarshal(call.Arguments, &args)
	if err == nil {
		err = p.judgeShell(call.Caller, args.Command, args.WorkingDir)
	}
	switch {
	case err != nil:
		return tools.Block("the command was not run: %w", err)
	case call.Caller.ReadOnly && !p.Sandbox:
		return tools.Ask("no sandbox keeps this command from changing your files")
	}
	return tools.Allow()
}

// judgeShell returns the reason to refuse a command, if there is one.
func (p Policy) judgeShell(caller tools.Caller, command, workingDir string) error {
	if len(command) > maxCommand {
		return errTooInvolved
	}
	err := newJudge(caller, p.ShellDeny, nil).run(command, workingDir)
	if err != nil || len(p.ShellAllow) == 0 {
		return err
	}
	return newJudge(caller, nil, p.ShellAllow).run(command, workingDir)
}

// A judge reads a script from top to bottom, taking every branch, and runs
// nothing. It follows the folder, variables and output as far as the text
// tells them. What it cannot tell is marked by [unknown] or [downloaded].
type judge struct {
	caller      tools.Caller
	deny, allow []string

	vars      map[string]string // the folder is in PWD
	params    []string
	pushed    []string
	functions map[string]*syntax.Stmt

	nesting, effort int
	refusal         error // the first one
}

func newJudge(caller tools.Caller, deny, allow []string) *judge {
	j := &judge{
		caller: caller, deny: deny, allow: allow,
		vars:      map[string]string{"HOME": "/~", "TMPDIR": caller.Scratch},
		functions: map[string]*syntax.Stmt{},
	}
	for _, entry := range caller.Env {
		name, value, _ := strings.Cut(entry, "=")
		j.vars[name] = value
	}
	j.vars["PWD"] = caller.Dir
	return j
}

func (j *judge) run(command, workingDir string) error {
	j.chdir(workingDir)
	j.script(command, "")
	return j.refusal
}

func (j *judge) refuse(format string, args ...any) {
	if j.refusal == nil {
		j.refusal = errors.New(legible.Replace(fmt.Sprintf(format, args...)))
	}
}

// spend reports whether the judging goes on.
func (j *judge) spend(effort int) bool {
	if j.effort += effort; j.effort > maxEffort || j.nesting > maxNesting {
		j.refuse("%v", errTooInvolved)
	}
	return j.refusal == nil
}

// script judges source, and returns its output. So do the methods for its parts.
func (j *judge) script(source, stdin string) string {
	if strings.Contains(source, downloaded) {
		j.refuseDownload()
	}
	if !j.spend(len(source)) {
		return ""
	}
	file, err := syntax.NewParser().Parse(shallowReader{strings.NewReader(source)}, "")
	if errors.Is(err, errTooInvolved) {
		j.refuse("%v", err)
	} else if err != nil {
		j.refuse("it is not valid bash (%.300v); correct it", err)
	}
	if err != nil {
		return ""
	}
	return j.within(file, stdin)
}

// A shallowReader fails when it is read from deep in a stack. It stops the
// parser, which recurses with no limit of its own and reads 1 KiB at a time.
type shallowReader struct{ io.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errTooInvolved
	}
	return r.Reader.Read(p)
}

// within judges the statements and words that node holds.
func (j *judge) within(node syntax.Node, stdin string) string {
	var out strings.Builder
	syntax.Walk(node, func(child syntax.Node) bool {
		if child == node {
			return true
		}
		switch child := child.(type) {
		case *syntax.Stmt:
			out.WriteString(j.statement(child, stdin))
		case *syntax.Word:
			j.text(child, stdin)
		case *syntax.Assign:
			j.assign(child, stdin)
		case *syntax.WordIter:
			j.loopOver(child, stdin)
		default:
			return true
		}
		return false
	})
	j.spend(out.Len())
	return out.String()
}

// apart judges what runs in a subshell, whose changes of folder do not last.
func (j *judge) apart(judge func() string) string {
	defer func(dir string, params []string) { j.vars["PWD"], j.params = dir, params }(j.vars["PWD"], j.params)
	return judge()
}

func (j *judge) statement(stmt *syntax.Stmt, stdin string) (out string) {
	for _, redirect := range stmt.Redirs {
		switch target := j.text(redirect.Word, stdin); {
		case redirect.Hdoc != nil:
			stdin = j.document(redirect, stdin)
		case redirect.Op == syntax.WordHdoc:
			stdin = target
		case redirect.Op == syntax.RdrIn:
			stdin = opaque(target)
		}
	}
	if stmt.Cmd == nil || !j.spend(stepEffort+len(stdin)) {
		return ""
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		var words []string
		for _, word := range cmd.Args {
			words = append(words, j.fields(word, stdin)...)
		}
		for _, assign := range cmd.Assigns {
			j.assign(assign, stdin)
		}
		out = j.command(words, stdin)
	case *syntax.BinaryCmd:
		if cmd.Op != syntax.Pipe && cmd.Op != syntax.PipeAll {
			// Only the last output is kept, or a long chain would be copied again and again.
			first, second := j.statement(cmd.X, stdin), j.statement(cmd.Y, stdin)
			if strings.Contains(first, downloaded) {
				return downloaded
			}
			return second
		}
		piped := j.apart(func() string { return j.statement(cmd.X, stdin) })
		out = j.apart(func() string { return j.statement(cmd.Y, piped) })
	case *syntax.Subshell:
		out = j.apart(func() string { return j.within(cmd, stdin) })
	case *syntax.FuncDecl:
		j.apart(func() string { return j.withParams([]string{unknown}, cmd.Body, "") })
		if cmd.Name != nil {
			j.functions[cmd.Name.Value] = cmd.Body
		}
	default:
		out = j.within(cmd, stdin)
	}
	j.spend(len(out))
	return out
}

func (j *judge) withParams(params []string, body *syntax.Stmt, stdin string) string {
	defer func(outer []string) { j.params = outer }(j.params)
	j.params = params
	return j.statement(body, stdin)
}

func (j *judge) assign(assign *syntax.Assign, stdin string) {
	value := j.text(assign.Value, stdin)
	if assign.Index != nil || assign.Array != nil {
		j.within(&syntax.Assign{Index: assign.Index, Array: assign.Array}, stdin)
		value = unknown
	}
	if assign.Name == nil || assign.Naked {
		return
	}
	if assign.Append {
		value = j.variable(assign.Name.Value) + value
	}
	j.vars[assign.Name.Value] = value
}

// loopOver gives a loop's variable the value that would be worst to delete.
func (j *judge) loopOver(loop *syntax.WordIter, stdin string) {
	const neverEmpty = unknown + unknown
	worst := neverEmpty
	if len(loop.Items) == 0 { // It loops over the parameters.
		worst = unknown
	}
	for _, word := range loop.Items {
		for _, item := range j.fields(word, stdin) {
			if !j.mayDelete(item) {
				worst = item
			} else if worst == neverEmpty && (item == "" || item == unknown) {
				worst = unknown
			}
		}
	}
	j.vars[loop.Name.Value] = worst
}
