// Package teamfile reads and writes a team as a .squad folder of Markdown files.
package teamfile

// A Team is everything in a .squad folder that squadls uses.
type Team struct {
	Name      string
	Members   []Member
	Routes    []Route
	Decisions []Entry // oldest first
}

// A Member is a row of the roster, with the files that belong to it.
type Member struct {
	Name, Role   string
	Charter      string // the charter file's text
	Tier         string // in lower case; medium if not stated
	Lead, QA     bool
	Housekeeping bool    // takes no tasks, like Scribe and Ralph
	History      []Entry // oldest first
}

// A Route says who should take a kind of work.
type Route struct{ Work, Agent, Examples string }

// An Entry is a decision, or a note in a member's history.
type Entry struct {
	Date          string // YYYY-MM-DD or ""
	Author        string
	Section       string // in a history only: learnings, decisions or context
	Summary, Body string
}
