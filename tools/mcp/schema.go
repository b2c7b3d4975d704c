package mcp

import (
	"maps"
	"regexp"
	"strings"
)

// usableSchema restates a server's schema so that the validator and model providers take it.
// What cannot be restated is left for the server to check.
func usableSchema(given any) map[string]any {
	schema := map[string]any{"type": "object", "properties": map[string]any{}}
	fields, _ := given.(map[string]any)
	restate(fields)
	maps.Copy(schema, fields)
	if dialect, _ := schema["$schema"].(string); strings.Contains(dialect, "/draft-0") {
		schema["$schema"] = "http://json-schema.org/draft-07/schema#"
	} else {
		delete(schema, "$schema")
	}
	return schema
}

// restate changes a schema, or a list of them, in place. It follows only the keywords
// that hold schemas, since an argument or a default may be named like one.
// It reports whether the schema now takes more than it did.
func restate(node any) (isLooser bool) {
	if list, ok := node.([]any); ok {
		for _, item := range list {
			isLooser = restate(item) || isLooser
		}
	}
	schema, ok := node.(map[string]any)
	if !ok {
		return isLooser
	}
	looser := map[string]bool{} // by keyword
	for keyword, value := range schema {
		switch keyword {
		case "properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies":
			named, _ := value.(map[string]any)
			for _, inner := range named {
				isLooser = restate(inner) || isLooser
			}
		case "items", "prefixItems", "additionalItems", "contains", "additionalProperties", "propertyNames",
			"unevaluatedItems", "unevaluatedProperties", "allOf", "anyOf", "oneOf", "not", "if", "then", "else":
			looser[keyword] = restate(value)
			isLooser = isLooser || looser[keyword]
		}
		if value == nil && keyword != "const" && keyword != "default" {
			delete(schema, keyword)
		}
	}
	restateChoices(schema, looser)
	isLooser = restatePatterns(schema) || isLooser
	restateBound(schema, "exclusiveMinimum", "minimum")
	restateBound(schema, "exclusiveMaximum", "maximum")
	if _, isDraft3 := schema["required"].(bool); isDraft3 {
		delete(schema, "required")
	}
	if schema["type"] == "array" && schema["items"] == nil {
		schema["items"] = map[string]any{} // OpenAI refuses an array without.
	}
	return isLooser
}

// restateChoices takes out the keywords that would refuse good arguments, since a schema in them has become looser.
func restateChoices(schema map[string]any, looser map[string]bool) {
	if looser["not"] {
		delete(schema, "not")
	}
	if looser["if"] {
		delete(schema, "if")
		delete(schema, "then")
		delete(schema, "else")
	}
	if looser["oneOf"] {
		schema["anyOf"] = schema["oneOf"]
		delete(schema, "oneOf")
	}
}

// restatePatterns takes out those that need JavaScript's engine, as a lookahead does. A model still reads them.
func restatePatterns(schema map[string]any) (tookAny bool) {
	if pattern, ok := schema["pattern"].(string); ok && !compiles(pattern) {
		about, _ := schema["description"].(string)
		schema["description"] = strings.TrimSpace(about + " Must match /" + pattern + "/.")
		delete(schema, "pattern")
		tookAny = true
	}
	byPattern, _ := schema["patternProperties"].(map[string]any)
	for pattern := range byPattern {
		if !compiles(pattern) {
			delete(byPattern, pattern)
			delete(schema, "additionalProperties") // It would now judge the names that matched.
			tookAny = true
		}
	}
	return tookAny
}

func compiles(pattern string) bool {
	_, err := regexp.Compile(pattern)
	return err == nil
}

// restateBound turns the flag of draft 4 and OpenAPI into the number of later drafts.
func restateBound(schema map[string]any, exclusive, inclusive string) {
	isExclusive, isFlag := schema[exclusive].(bool)
	if !isFlag {
		return
	}
	delete(schema, exclusive)
	if bound, ok := schema[inclusive]; ok && isExclusive {
		schema[exclusive] = bound
		delete(schema, inclusive)
	}
}
