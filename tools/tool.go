// Package tools defines the things that agents and people can call, and the
// registry through which every call passes.
package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"squadls/internal/picture"
)

// A Tool is a function with a name and a schema. Make one with [Define] or
// [DefineRaw], and call it through a [Registry].
type Tool struct {
	spec     Spec
	schema   func() schema
	run      func(context.Context, json.RawMessage) (Result, error)
	readOnly *Tool
}

// A Spec describes a tool to models and to hooks.
type Spec struct {
	Name        string // matches [A-Za-z0-9_-]{1,64}
	Description string
	Effect      Effect
	Source      string // where the tool comes from; "builtin" if empty
}

// An Effect is the most that a tool can do.
type Effect int

// The effects. A tool that states none is taken to do anything.
const (
	Execute    Effect = iota // runs programs or reaches the network
	Write                    // changes files or stored data
	Read                     // changes nothing
	Coordinate               // steers a task, and changes no file itself
)

// A Result is the answer to a call. A refused, invalid or failed call is a
// Result too, so that a model can read it and try again.
type Result struct {
	Success bool   `json:"success"`
	Text    string `json:"text"`          // for models and people
	Data    any    `json:"data,omitzero"` // for programs
	// Image, if not nil, is for a model that can see.
	Image *picture.Image `json:"-"`
}

// Define makes a tool whose arguments are the fields of the struct A.
//
// A field is required unless its json tag says omitempty or omitzero. The tag
// jsonschema:"…" describes it, and enum:"a,b" lists a string's values.
//
// What run returns becomes the [Result]: a string is its Text, and a Result is
// kept as it is. Anything else is its Data, and the Text is the value's String
// method or, failing that, its JSON.
//
// Define panics if A has no schema or the name is not valid.
func Define[A, R any](spec Spec, run func(context.Context, A) (R, error)) Tool {
	schema, err := schemaFor[A]()
	if err = errors.Join(err, checkName(spec.Name)); err != nil {
		panic(fmt.Errorf("tool %q: %w", spec.Name, err))
	}
	return newTool(spec, schema, func(ctx context.Context, arguments json.RawMessage) (Result, error) {
		var args A
		if err := json.Unmarshal(arguments, &args); err != nil {
			return Result{}, fmt.Errorf("invalid arguments for %s: %w", spec.Name, err)
		}
		value, err := run(ctx, args)
		if err != nil {
			return Result{}, err
		}
		return resultOf(value)
	})
}

// DefineRaw makes a tool from the JSON Schema of an object. The arguments that
// run receives are valid under that schema.
func DefineRaw(spec Spec, inputSchema json.RawMessage, run func(context.Context, json.RawMessage) (Result, error)) (Tool, error) {
	if err := checkName(spec.Name); err != nil {
		return Tool{}, err
	}
	parsed, err := parseSchema(inputSchema)
	if err != nil {
		return Tool{}, fmt.Errorf("tool %q has an unusable schema: %w", spec.Name, err)
	}
	return newTool(spec, func() schema { return parsed }, run), nil
}

func newTool(spec Spec, schema func() schema, run func(context.Context, json.RawMessage) (Result, error)) Tool {
	spec.Source = cmp.Or(spec.Source, "builtin")
	return Tool{spec: spec, schema: schema, run: run}
}

// Spec describes the tool.
func (t Tool) Spec() Spec { return t.spec }

// OrReadOnly returns the tool with a stand-in of the same name and the effect
// [Read], for callers who may not change anything; see [Registry.ReadOnly].
func (t Tool) OrReadOnly(standIn Tool) Tool {
	t.readOnly = &standIn
	return t
}

func resultOf(value any) (Result, error) {
	switch value := value.(type) {
	case Result:
		return value, nil
	case string:
		return Result{Success: true, Text: value}, nil
	case fmt.Stringer:
		return Result{Success: true, Text: value.String(), Data: value}, nil
	}
	text, err := encode(value)
	if err != nil {
		return Result{}, fmt.Errorf("the tool ran, but its result is not JSON: %w", err)
	}
	return Result{Success: true, Text: string(text), Data: value}, nil
}
