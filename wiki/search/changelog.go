package search

import (
	"strings"

	"squadls/internal/lazy"
)

var (
	changelogName  = lazy.Regexp(`(?i:(^|/)(change-?_?logs?|release[-_ ]?notes))\b|(^|/)(CHANGES|HISTORY|NEWS)\.`)
	versionHeading = lazy.Regexp(`^#+ \W*(?i:version |release |v)?\d+\.\d+\.\d`)
)

// isChangelog recognises a list of releases, by its path or by its headings.
// It mentions nearly everything, and explains nothing.
func isChangelog(path, text string) bool {
	const enough = 8 // versions
	versions := 0
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "#") && versionHeading().MatchString(line) {
			versions++
		}
	}
	return versions >= enough || changelogName().MatchString(path)
}
