package squads

import (
	"fmt"
	"slices"
	"strings"

	"squadls/internal/lazy"
	"squadls/squads/tasks"
)

// Coverage returns what the roster lacks, each with the call that fixes it.
func (s Squad) Coverage() []tasks.Warning {
	warnings := []tasks.Warning{}
	warn := func(kind tasks.WarningKind, format string, args ...any) {
		warnings = append(warnings, tasks.Warning{Kind: kind, Message: fmt.Sprintf(format, args...)})
	}
	if lead := slices.IndexFunc(s.Agents, func(a Agent) bool { return a.Lead }); lead < 0 {
		warn(tasks.LeadWarning, "squad %s has no lead to route its tasks; name one with squad_set_lead", s.Slug)
	} else if a := s.Agents[lead]; !onlyCoordinates(a.Role) {
		warn(tasks.LeadWarning, "the lead, %s, is a %q, but a lead only coordinates and never edits; add a \"Tech Lead\" with squad_add_agent, and name it with squad_set_lead", a.Name, a.Role)
	}
	if !slices.ContainsFunc(s.Agents, func(a Agent) bool { return a.QA }) {
		warn(tasks.QAWarning, "squad %s has no QA to hold a veto; name one with squad_set_qa", s.Slug)
	}
	if !slices.ContainsFunc(s.Agents, func(a Agent) bool { return testingTitle().MatchString(a.Role) }) {
		warn(tasks.TestWarning, "nobody in squad %s is there to test; add a \"Test Engineer\" with squad_add_agent", s.Slug)
	}
	return warnings
}

var (
	testingTitle = lazy.Regexp(`(?i)test|qa|quality`)
	titleWord    = lazy.Regexp(`[\pL\pN]+`)
	// Specialities are endless, so it is the other words that are listed.
	coordinating = strings.Fields("lead leader pm tpm manager coordinator architect director head chief senior sr staff principal owner master captain cto")
	neutral      = strings.Fields("tech technical team squad project product program programme engineering engineer developer dev development software delivery scrum flight of and the")
)

// onlyCoordinates reports whether a title names a rank and no speciality.
func onlyCoordinates(title string) bool {
	words := titleWord().FindAllString(strings.ToLower(title), -1)
	words = slices.DeleteFunc(words, func(word string) bool { return slices.Contains(neutral, word) })
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(coordinating, word) })
}
