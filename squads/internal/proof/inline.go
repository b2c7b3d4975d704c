package proof

import (
	"path"
	"slices"
	"strings"

	"squadls/internal/lazy"
	"squadls/squads/internal/change"
)

// splitInline divides the change to a file of code into that to any tests in it, as Rust has them, and the rest.
func splitInline(f change.File) (tests, code change.File) {
	if path.Ext(f.Path) != ".rs" || !f.Before.HasLines() || !f.After.HasLines() {
		return change.File{}, f
	}
	oldCode, oldTests := cutRustTests(string(f.Before.Data))
	newCode, newTests := cutRustTests(string(f.After.Data))
	switch {
	case oldTests == newTests:
		return change.File{}, f
	case slices.Equal(strings.Fields(oldCode), strings.Fields(newCode)):
		return f, change.File{}
	}
	tests, code = f, f
	tests.After.Data, code.After.Data = []byte(oldCode+"\n"+newTests), []byte(newCode+"\n"+oldTests)
	return tests, code
}

// testAttribute starts an item at the top of a file that only tests use.
var testAttribute = lazy.Regexp(`^#\[(?:cfg\((?:all\()?test\b|(?:\w+::)?(?:rs)?test\b)`)

// cutRustTests goes by rustfmt's layout, in which only an item's first and last lines are not indented.
func cutRustTests(source string) (code, tests string) {
	var outside, inside strings.Builder
	var lead string // the attributes and comments of the next item
	into, inRawString := &outside, false
	for line := range strings.Lines(source) {
		text := strings.TrimRight(line, " \t\r\n")
		switch inCode := into == &outside; {
		case inCode && testAttribute().MatchString(text):
			into = &inside
		case inCode && (strings.HasPrefix(text, "#[") || strings.HasPrefix(text, "///")):
			lead += line
			continue
		}
		into.WriteString(lead + line)
		inRawString = (inRawString || strings.Contains(text, `r#"`)) && !strings.Contains(strings.ReplaceAll(text, `r#"`, ""), `"#`)
		if lead = ""; into == &inside && !inRawString && endsItem(text) {
			into = &outside
		}
	}
	return outside.String() + lead, inside.String()
}

func endsItem(line string) bool {
	isIndented := strings.TrimLeft(line, " \t") != line
	return !isIndented && !strings.Contains(line, `"`) && (strings.HasSuffix(line, "}") || strings.HasSuffix(line, ";"))
}
