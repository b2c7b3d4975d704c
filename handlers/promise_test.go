package handlers

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"squadls/internal/testing/promise"
)

func TestPromisedProtocol(t *testing.T) {
	var facts []string
	named := shapes{}
	describe := func(what string, shape reflect.Type) {
		if shape.Kind() != reflect.Struct || named.of(shape) == shape.Name() {
			facts = append(facts, what+" is "+named.of(shape))
			return
		}
		facts = append(facts, named.facts(what, shape)...)
	}
	for _, m := range methods {
		describe(m.name+" params", m.params)
		describe(m.name+" result", m.result)
	}
	for _, n := range sent {
		describe(n.name+" params", n.params)
	}
	for name, c := range commands {
		describe(name+" argument", c.argument)
	}
	describe(toolsInvoke+" params", reflect.TypeFor[invokeParams]())
	describe("initializationOptions", reflect.TypeFor[initializationOptions]())
	for name, fields := range named {
		for _, field := range fields {
			facts = append(facts, name+" has "+field)
		}
	}
	for _, kind := range errorKinds(t) {
		facts = append(facts, "error kind "+kind[0])
	}
	for state := range strings.SplitSeq(states(t), " | ") {
		facts = append(facts, "state "+state)
	}
	promise.Keep(t, "protocol", facts)
}

// facts gives each field of a struct a line, at any depth, so that adding one changes no other.
func (s shapes) facts(what string, t reflect.Type) (facts []string) {
	described := s.fields(t)
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		i := slices.IndexFunc(described, func(d string) bool { return strings.HasPrefix(d, name+":") || strings.HasPrefix(d, name+"?:") })
		if i < 0 {
			continue
		}
		inner := field.Type
		for inner.Kind() == reflect.Slice || inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		if label, _, inPlace := strings.Cut(described[i], ": {"); inPlace && strings.HasPrefix(inner.PkgPath(), "squadls") {
			facts = append(facts, s.facts(what+"."+label, inner)...)
		} else {
			facts = append(facts, what+" has "+described[i])
		}
	}
	return facts
}
