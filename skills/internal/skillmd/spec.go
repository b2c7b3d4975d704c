package skillmd

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// FileName is the name of the file that makes a folder a skill.
const FileName = "SKILL.md"

// The limits of the Agent Skills specification, in characters.
const (
	maxName          = 64
	MaxDescription   = 1024
	maxCompatibility = 500
)

// What the specification advises. For a licence it says only "short".
const (
	advisedLines   = 500
	advisedTokens  = 5000
	advisedLicense = 200
)

// A fieldSpec describes a field for completion and hover.
type fieldSpec struct {
	key, detail, doc string
	isBoolean        bool
}

var fieldSpecs = []fieldSpec{
	{key: "name", detail: "Required. The same as the folder's name",
		doc: "Up to 64 lower-case letters, digits and single hyphens, with no hyphen at either end."},
	{key: "description", detail: "Required. What the skill does, and when to use it",
		doc: "Up to 1,024 characters. Agents choose a skill by this alone, so use the words that a matching task would."},
	{key: "license", detail: "The skill's licence",
		doc: "Keep it short: a name such as `Apache-2.0`, or the name of a file in the skill."},
	{key: "compatibility", detail: "What the skill needs in order to work",
		doc: "Up to 500 characters on products, programs or network access. Most skills leave it out."},
	{key: "metadata", detail: "Further keys, for your own tools",
		doc: "A map from strings to strings. Put numbers in quotes: `version: \"1.0\"`."},
	{key: "allowed-tools", detail: "Tools that may run without approval (experimental)",
		doc: "Separated by spaces, such as `Bash(git:*) Read`. squadls grants nothing for it: its own policy applies."},
	{key: "disable-model-invocation", detail: "Hide the skill from models", isBoolean: true,
		doc: "If `true`, the skill is used only when a person names it, as `$skill-name`. Not in the specification, but widely understood."},
	{key: "user-invocable", detail: "Offer the skill as a slash command", isBoolean: true,
		doc: "Read by other agents. It is not in the specification, and squadls ignores it."},
	{key: "argument-hint", detail: "The arguments to show beside a slash command",
		doc: "Read by other agents. It is not in the specification, and squadls ignores it. Put it in quotes if it starts with `[`."},
}

// otherKeys mean something to other agents, so they are never taken for slips.
var otherKeys = strings.Fields(`agent arguments author authors category confidence context date domain effort
	homepage hooks invocable mode model origin paths shell source tags title tools triggers type version when_to_use`)

// IsSkillFile reports whether path ends in SKILL.md, in any letter case.
func IsSkillFile(path string) bool { return strings.EqualFold(filepath.Base(path), FileName) }

// NameFault says which rule a skill's name breaks, or returns "". Like the
// reference validator, it allows the letters of every script.
func NameFault(name string) string {
	name = norm.NFKC.String(name)
	stray := strings.IndexFunc(name, func(r rune) bool { return r != '-' && !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	switch length := utf8.RuneCountInString(name); {
	case length == 0:
		return "must not be empty"
	case length > maxName:
		return fmt.Sprintf("has %d characters, and the limit is %d", length, maxName)
	case stray >= 0:
		return "may hold only lower-case letters, digits and hyphens"
	case name != strings.ToLower(name):
		return "must be in lower case"
	case name[0] == '-' || name[len(name)-1] == '-':
		return "must not start or end with a hyphen"
	case strings.Contains(name, "--"):
		return "must not have two hyphens in a row"
	}
	return ""
}

// Tokens estimates what text costs a model: four ASCII characters to a token,
// two of other alphabets, and one of Chinese, Japanese or Korean.
func Tokens(text string) int {
	quarters := 0
	for _, r := range text {
		quarters += [...]int{1: 1, 2: 2, 3: 4, 4: 4}[utf8.RuneLen(r)]
	}
	return (quarters + 3) / 4
}
