package proof

import (
	"path"
	"slices"
	"strings"

	"squadls/internal/lazy"
	"squadls/squads/internal/change"
)

// A manifest says how to build the code, and also how to check it.

var (
	manifests = lazy.Regexp(`(?i)^(?:package\.json|pyproject\.toml|setup\.(?:cfg|py)|Cargo\.toml|pom\.xml|.*\.gradle(?:\.kts)?|gradle\.properties|CMakeLists\.txt|CMakePresets\.json|.*\.cmake|` +
		`(?:GNU)?makefile|.*\.mk|\.?justfile|Taskfile\.ya?ml|vite\.config\..*|maven\.config)$`)
	checkWords  = lazy.Regexp(`(?i)test|check|lint|addopts|strict`)
	hidingWords = lazy.Regexp(`(?i)skip|ignore|exclude|\bexit\b|\|\|`)
)

func isManifest(name string) bool { return manifests().MatchString(path.Base(name)) }

// splitManifest divides the change to a manifest into the hunks that are about the check, and the rest.
func splitManifest(f change.File) (check, code change.File) {
	isJSON := path.Ext(f.Path) == ".json" // Some of its hunks alone may leave a comma out of place.
	before, after := strings.Split(string(f.Before.Data), "\n"), strings.Split(string(f.After.Data), "\n")
	part := func(lines []string, first, count int) string {
		return strings.Join(lines[min(first-1, len(lines)):min(first-1+count, len(lines))], "\n")
	}
	var ofCheck, ofCode []int
	for i, h := range f.Hunks() {
		old, next := part(before, h.BeforeLine, h.BeforeCount), part(after, h.AfterLine, h.AfterCount)
		added := wordsOnlyIn(next, old)
		isRecipe := strings.HasPrefix(old, "\t") && strings.Contains(strings.ToLower(f.Path), "makefile")
		takesAway := wordsOnlyIn(old, next) != "" && (isRecipe || checkWords().MatchString(old))
		if takesAway || hidingWords().MatchString(added) || !isJSON && checkWords().MatchString(added) {
			ofCheck = append(ofCheck, i)
		} else {
			ofCode = append(ofCode, i)
		}
	}
	switch {
	case len(ofCheck) == 0:
		return change.File{}, f
	case len(ofCode) == 0 || isJSON:
		return f, change.File{}
	}
	check, code = f, f
	check.After, code.After = f.With(ofCheck), f.With(ofCode)
	return check, code
}

func wordsOnlyIn(text, other string) string {
	words := func(s string) []string {
		return strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune(" \t\r\n\",", r) })
	}
	known := map[string]bool{}
	for _, word := range words(other) {
		known[word] = true
	}
	return strings.Join(slices.DeleteFunc(words(text), func(word string) bool { return known[word] }), " ")
}
