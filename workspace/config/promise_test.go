package config

import (
	"testing"

	"squadls/internal/testing/promise"
)

func TestPromisedKeys(t *testing.T) {
	var facts []string
	for _, k := range keys {
		facts = append(facts, k.name+" is "+string(k.kind))
		for _, value := range k.allowed {
			facts = append(facts, k.name+" can be "+value)
		}
	}
	promise.Keep(t, "config", facts)
}
