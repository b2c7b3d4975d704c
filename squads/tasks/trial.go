package tasks

// A Trial is a run of the project's setup and check in a private copy, with no model. Its JSON is public.
type Trial struct {
	// Detected says what was found in the project, and why, a line each.
	Detected []string `json:"detected"`
	// Setup is the command that installs dependencies, if any, and SetupFailure its output if it failed.
	Setup        string `json:"setup,omitzero"`
	SetupFailure string `json:"setupFailure,omitzero"`
	// Check is missing if none was run.
	Check *Check `json:"check,omitzero"`
	// Verdict says how it went, in a sentence.
	Verdict string `json:"verdict"`
}

// Passed reports whether a check was run, and passed.
func (t Trial) Passed() bool { return t.Check != nil && t.Check.Passed }
