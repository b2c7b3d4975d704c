package assist

import "testing"

func TestNearest(t *testing.T) {
	known := []string{"model", "models", "providers", "tasks", "max_turns", "name"}
	for word, want := range map[string]string{
		"modle": "model", "Models": "models", "max-turns": "max_turns", "provder": "providers", "nmae": "name",
		"colour": "", "x": "", "": "",
	} {
		if got, _ := Nearest(word, known); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}
