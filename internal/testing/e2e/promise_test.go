package e2e

import (
	"encoding/json"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"squadls/internal/testing/promise"
	"squadls/squads/tasks"
)

// TestPromisedGoAPI holds the packages that the user docs show.
func TestPromisedGoAPI(t *testing.T) {
	t.Parallel()
	listing, err := exec.Command("go", "list", "-export", "-deps", "-f", "{{.ImportPath}} {{.Name}} {{.Export}}", "squadls/cmd").Output()
	if err != nil {
		t.Fatal(err)
	}
	exports := map[string]string{}
	for line := range strings.Lines(string(listing)) {
		fields := strings.SplitN(strings.TrimSpace(line), " ", 3)
		if len(fields) == 3 {
			exports[fields[0]] = fields[2]
		}
	}
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	var facts []string
	for _, path := range []string{"squadls/cmd", "squadls/tools"} {
		pkg, err := packages.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				facts = append(facts, factsOf(strings.TrimPrefix(path, "squadls/")+"."+name, object)...)
			}
		}
	}
	// No other program could name an internal package's type.
	promise.Keep(t, "go", slices.DeleteFunc(facts, func(fact string) bool { return strings.Contains(fact, "process.") }))
}

func typeOf(t types.Type) string { return types.TypeString(unnamed(t), (*types.Package).Name) }

// unnamed drops the names of parameters and results, on which no program relies.
func unnamed(t types.Type) types.Type {
	switch t := t.(type) {
	case *types.Signature:
		bare := func(tuple *types.Tuple) *types.Tuple {
			var variables []*types.Var
			for variable := range tuple.Variables() {
				variables = append(variables, types.NewParam(token.NoPos, nil, "", unnamed(variable.Type())))
			}
			return types.NewTuple(variables...)
		}
		var generic []*types.TypeParam // Copies, as one cannot belong to two signatures.
		for parameter := range t.TypeParams().TypeParams() {
			generic = append(generic, types.NewTypeParam(parameter.Obj(), parameter.Constraint()))
		}
		return types.NewSignatureType(nil, nil, generic, bare(t.Params()), bare(t.Results()), t.Variadic())
	case *types.Interface:
		var methods []*types.Func
		for method := range t.Methods() {
			methods = append(methods, types.NewFunc(token.NoPos, method.Pkg(), method.Name(), unnamed(method.Type()).(*types.Signature)))
		}
		return types.NewInterfaceType(methods, nil)
	}
	return t
}

func factsOf(name string, object types.Object) (facts []string) {
	if constant, ok := object.(*types.Const); ok {
		return []string{fmt.Sprintf("%s %s = %s", name, typeOf(object.Type()), constant.Val())}
	}
	if _, ok := object.(*types.Var); ok {
		return []string{name + " is a variable of " + typeOf(object.Type())}
	}
	if _, ok := object.(*types.TypeName); !ok {
		return []string{name + " " + typeOf(object.Type())}
	}
	structure, ok := object.Type().Underlying().(*types.Struct)
	if !ok {
		facts = append(facts, name+" is "+typeOf(object.Type().Underlying()))
	} else {
		facts = append(facts, name+" is a struct")
		for field := range structure.Fields() {
			if field.Exported() {
				facts = append(facts, name+"."+field.Name()+" "+typeOf(field.Type()))
			}
		}
	}
	ofValue := types.NewMethodSet(object.Type())
	for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
		fact := name + "." + method.Obj().Name() + " " + typeOf(method.Type())
		if ofValue.Lookup(nil, method.Obj().Name()) == nil {
			fact += ", of a pointer"
		}
		if method.Obj().Exported() {
			facts = append(facts, fact)
		}
	}
	return facts
}

type toolSchema struct {
	Type           string
	Enum, Required []string
	Properties     map[string]toolSchema
	Items          *toolSchema
}

// facts describes the fields of an object, at any depth.
func (s toolSchema) facts(what string) []string {
	facts := []string{fmt.Sprint(what, " requires ", slices.Sorted(slices.Values(s.Required)))}
	for name, field := range s.Properties {
		kind := field.Type
		for ; field.Items != nil; field = *field.Items {
			kind += " of " + field.Items.Type
		}
		facts = append(facts, what+" takes "+name+" as "+kind)
		for _, value := range field.Enum {
			facts = append(facts, what+" takes "+name+" = "+value)
		}
		if field.Properties != nil {
			facts = append(facts, field.facts(what+"."+name)...)
		}
	}
	return facts
}

// TestPromisedTools takes the role tools from what a model is sent, since a person is not offered them.
func TestPromisedTools(t *testing.T) {
	s := newScene(t, raiseRetries, nil)
	w := s.editing()
	w.onTask("delegate", object{"instruction": "Raise"})
	w.awaitTask(tasks.Ready)

	var facts []string
	var listed struct {
		Tools []struct {
			Name        string
			InputSchema toolSchema
		}
	}
	w.call("squadls/tools/list", nil, &listed)
	for _, tool := range listed.Tools {
		facts = append(facts, tool.InputSchema.facts(tool.Name)...)
	}
	for _, request := range s.model.Requests() {
		var body struct {
			Tools []struct {
				Function struct {
					Name       string
					Parameters toolSchema
				}
			}
		}
		s.must(json.Unmarshal([]byte(request.Body), &body))
		for _, tool := range body.Tools {
			if slices.Contains(tasks.RoleTools, tool.Function.Name) {
				facts = append(facts, tool.Function.Parameters.facts("in a task, "+tool.Function.Name)...)
			}
		}
	}
	promise.Keep(t, "tools", facts)
}

func TestPromisedPluginCommands(t *testing.T) {
	t.Parallel()
	var facts []string
	// Each source is a pattern for the part of a file that declares names, and one for a name in that.
	for _, source := range []struct{ files, part, name, fact string }{
		{"vscode/package.json", `(?s)\n    "commands": \[.*?\n    \]`, `"command": "(.+)"`, "VS Code command "},
		{"vscode/package.json", `"squadls\.\w+": \{`, `"(.+)"`, "VS Code setting "},
		{"nvim/lua/squadls/command.lua", `(?m)^  \w+ = \{`, `(\w+)`, "Neovim :Squad "},
		{"nvim/lua/squadls/config.lua", `(?s)local types = .*?\n}`, `\n  (\w+)`, "Neovim setting "},
		{"nvim/lua/squadls/*.lua", `emit\('\w+'`, `'(\w+)'`, "Neovim event "},
		{"nvim/plugin/squadls.lua", `'.*\n.*set\('n', \('<Plug>`, `([a-z]{2,})[ ']`, "Neovim <Plug> in Normal mode for "},
		{"nvim/plugin/squadls.lua", `'.*\n.*set\('x', \('<Plug>`, `'([a-z]{2,})'`, "Neovim <Plug> in Visual mode for "},
		{"nvim/doc/tags", `(?m)^squadls\.\w+\(\)`, `(.+)`, "Neovim "},
	} {
		files, _ := filepath.Glob("../../../editors/" + source.files) // If there is none, its facts have gone.
		for _, file := range files {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			for _, part := range regexp.MustCompile(source.part).FindAllString(string(text), -1) {
				for _, match := range regexp.MustCompile(source.name).FindAllStringSubmatch(part, -1) {
					facts = append(facts, source.fact+match[1])
				}
			}
		}
	}
	promise.Keep(t, "plugins", facts)
}
