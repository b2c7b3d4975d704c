//go:build servers

package main

import "testing"

func TestPythonAndTypeScriptProblems(t *testing.T) { checkProblems(t, "^(python|typescript)-") }
