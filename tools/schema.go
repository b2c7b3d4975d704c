package tools

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

// A schema describes a tool's arguments, as text for callers and resolved for checking.
type schema struct {
	*jsonschema.Resolved
	text json.RawMessage
}

// validate returns arguments as the tool will receive them, or an error that
// tells a model how to fix its call.
func (t Tool) validate(arguments json.RawMessage) (json.RawMessage, error) {
	if text := string(bytes.TrimSpace(arguments)); text == "" || text == "null" {
		arguments = json.RawMessage("{}")
	}
	var value any
	if err := json.Unmarshal(arguments, &value); err != nil {
		if errors.Is(json.NewDecoder(bytes.NewReader(arguments)).Decode(&value), io.ErrUnexpectedEOF) {
			return nil, fmt.Errorf("%s was not run: its arguments are not valid JSON, because they were cut off. Send the whole call again, in smaller parts if it is long", t.spec.Name)
		}
		return nil, fmt.Errorf("%s was not run: its arguments are not valid JSON (%w). Send one object with this schema: %s", t.spec.Name, err, t.schema().text)
	}
	stripped := stripNulls(value, t.schema().Schema())
	if err := t.schema().Validate(value); err != nil {
		problem := strings.NewReplacer("validating root: ", "", "validating /properties/", "").Replace(err.Error())
		return nil, fmt.Errorf("%s was not run: invalid arguments: %s. Send one object with this schema: %s", t.spec.Name, truncate(problem, maxQuote), t.schema().text)
	}
	if name, found := parroted(value, t.schema().Schema()); found {
		return nil, fmt.Errorf("%s was not run: %q holds the description from the schema. Give a value of your own, or use another tool", t.spec.Name, name)
	}
	if !stripped {
		return arguments, nil
	}
	// The validator needs float64s, which would round large integers.
	decoder := json.NewDecoder(bytes.NewReader(arguments))
	decoder.UseNumber()
	var exact any
	if err := decoder.Decode(&exact); err != nil {
		return nil, err
	}
	stripNulls(exact, t.schema().Schema())
	return encode(exact)
}

// parroted finds an argument that is only its own description, which small models send.
func parroted(value any, schema *jsonschema.Schema) (name string, found bool) {
	fields, _ := value.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		// A description of one word, such as "Title", may well be a value too.
		if about := schema.Properties[name].Description; strings.Contains(about, " ") && fields[name] == about {
			return name, true
		}
	}
	return "", false
}

// stripNulls deletes the nulls that models send for optional fields, except
// where the schema gives null a meaning. It reports whether there were any.
func stripNulls(value any, schema *jsonschema.Schema) (stripped bool) {
	if schema == nil {
		return false
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			stripped = stripNulls(item, schema.Items) || stripped
		}
	case map[string]any:
		for name, property := range schema.Properties {
			field, present := value[name]
			if present && field == nil && !slices.Contains(schema.Required, name) && !slices.Contains(property.Types, "null") {
				delete(value, name)
				stripped = true
			}
			stripped = stripNulls(field, property) || stripped
		}
	}
	return stripped
}

func parseSchema(text json.RawMessage) (schema, error) {
	var parsed jsonschema.Schema
	if err := json.Unmarshal(text, &parsed); err != nil {
		return schema{}, err
	}
	if parsed.Type != "object" {
		return schema{}, errNotObject
	}
	resolved, err := parsed.Resolve(nil)
	return schema{resolved, text}, err
}

var errNotObject = errors.New(`its "type" must be "object"`)

// schemaFor leaves the slow part until first use, since most tools are defined at start-up.
func schemaFor[A any]() (func() schema, error) {
	derived, err := jsonschema.For[A](nil)
	if err != nil {
		return nil, err
	}
	if refine(derived, reflect.TypeFor[A]()); derived.Type != "object" {
		return nil, errNotObject
	}
	return sync.OnceValue(func() schema {
		text, encodeErr := encode(derived)
		resolved, resolveErr := derived.Resolve(nil)
		if err := errors.Join(encodeErr, resolveErr); err != nil {
			panic(err) // The library has refused its own schema.
		}
		return schema{resolved, text}
	}), nil
}

// refine applies enum tags, and keeps to the plain schemas that local model
// servers take: one type for a value, and properties for every struct.
func refine(schema *jsonschema.Schema, t reflect.Type) {
	if schema == nil {
		return
	}
	if len(schema.Types) == 2 && schema.Types[0] == "null" {
		schema.Type, schema.Types = schema.Types[1], nil
	}
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		refine(schema, t.Elem())
	case kind == reflect.Slice || kind == reflect.Array:
		refine(schema.Items, t.Elem())
	case kind == reflect.Map:
		refine(schema.AdditionalProperties, t.Elem())
	case kind == reflect.Struct && schema.Type == "object":
		refineFields(schema, t)
	}
}

func refineFields(schema *jsonschema.Schema, t reflect.Type) {
	if schema.Properties == nil {
		schema.Properties = map[string]*jsonschema.Schema{}
	}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		property := schema.Properties[cmp.Or(name, field.Name)]
		if property == nil {
			continue
		}
		refine(property, field.Type)
		if values, ok := field.Tag.Lookup("enum"); ok {
			for value := range strings.SplitSeq(values, ",") {
				property.Enum = append(property.Enum, value)
			}
		}
	}
}

// encode is json.Marshal with < > & left readable.
func encode(value any) (json.RawMessage, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes()), err
}
