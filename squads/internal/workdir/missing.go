package workdir

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"squadls/internal/lazy"
	"squadls/internal/paths"
	"squadls/internal/process"
	"squadls/squads/internal/change"
	"squadls/squads/internal/checkout"
	"squadls/squads/settings"
)

var (
	notFound    = lazy.Regexp(`(?i)no such file|not found|NotFound|cannot (?:find|open|import|stat|access)|can't (?:find|open)|could not (?:find|open|read|resolve|load)|no module named|no rule to make|ENOENT|does not exist|failed to (?:read|load|open|resolve)|missing`)
	outwardPath = lazy.Regexp(`(?:\.\./|/)[^\s'"’”:,()\x60]+`)
)

// explainMissing adds to the output of a failed command the files that it missed and the user has, and returns those notes.
func explainMissing(result *process.Outcome, c checkout.Checkout, now settings.Snapshot) (notes []string) {
	const maxNotes = 3
	if result.OK() {
		return nil
	}
	lines := slices.DeleteFunc(strings.Split(result.Output, "\n"), func(line string) bool { return !notFound().MatchString(line) })
	complaints := strings.Join(lines, "\n")
	for _, name := range c.Around.LeftBehind {
		if !isMentioned(name, complaints) || paths.Exists(change.Folder(c.Top).Path(name)) {
			continue
		}
		if inWorkspace, _ := paths.Within(c.Dir, change.Folder(c.Top).Path(name)); now.Policy.Protects(inWorkspace) {
			notes = append(notes, fmt.Sprintf("the copy lacks %s, which is protected; the developer can let tasks have it under [tasks] with: copy = [%q]", name, inWorkspace))
		} else {
			notes = append(notes, fmt.Sprintf("the copy lacks %s, which git ignores; the developer can add the line /%[1]s to %s", name, checkout.IncludeFile))
		}
	}
	for _, mention := range outwardPath().FindAllString(complaints, -1) {
		place := paths.From(c.Dir, strings.TrimRight(mention, "."))
		_, inRegion := paths.Within(c.Region(), place)
		isRelative := inRegion || !filepath.IsAbs(mention)
		name, inProject := paths.Within(c.Top, place)
		if original := filepath.Join(c.Project, name); isRelative && !inProject && paths.Exists(original) && !paths.Exists(place) {
			notes = append(notes, fmt.Sprintf("the copy lacks %s, which is outside the repository, and over three levels up or named by no manifest; "+
				"the developer can name it by its absolute path, and list that in policy.readable", original))
		}
	}
	notes = slices.Compact(notes)
	for _, note := range notes[:min(len(notes), maxNotes)] {
		result.Output += "\nsquadls: " + note
	}
	return notes[:min(len(notes), maxNotes)]
}

// isMentioned looks for a file's name, or a module's, which lacks the extension. A folder must be followed by something in it.
func isMentioned(name, text string) bool {
	base := path.Base(name)
	pattern := regexp.QuoteMeta(base) + `(?:$|[^\w.-]|\.(?:$|\s))`
	switch stem := strings.TrimSuffix(base, path.Ext(base)); {
	case strings.HasSuffix(name, "/"):
		pattern = regexp.QuoteMeta(base) + `[/'"]`
	case stem != "":
		pattern += `|` + regexp.QuoteMeta(stem) + `['"]`
	}
	matched, _ := regexp.MatchString(`(?m)(?:^|[^\w-])(?:`+pattern+`)`, text) // A name that is not UTF-8 is in no text.
	return matched
}
