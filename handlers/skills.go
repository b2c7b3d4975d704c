package handlers

import (
	"context"
	"strings"

	"squadls/internal/assist"
	"squadls/skills"
)

var skillAssistant = assistant{
	serves:  func(s subject) bool { return skills.IsSkillFile(s.path) },
	check:   func(s subject) []assist.Problem { return skills.Check(s.path, s.content) },
	explain: func(s subject, offset int) (assist.Note, bool) { return skills.Explain(s.path, s.content, offset) },
	complete: func(s subject, offset int) ([]assist.Completion, bool) {
		return skills.Complete(s.path, s.content, offset), false
	},
	define: func(s subject, offset int) (assist.Place, bool) {
		for _, link := range skills.Links(s.path, s.content) {
			if link.Span.Holds(offset) {
				return assist.Place{File: link.Path}, true
			}
		}
		return assist.Place{}, false
	},
	links: func(s subject) []assist.Link { return skills.Links(s.path, s.content) },
}

// mentionAssistant completes $skill-name in a squad: comment, in any file.
var mentionAssistant = assistant{
	serves: func(subject) bool { return true },
	complete: func(s subject, offset int) ([]assist.Completion, bool) {
		line := s.text.Lines(assist.Span{Start: offset, End: offset})
		if !strings.Contains(s.content[line.Start:offset], "$") || !s.inSquadComment(line, offset) {
			return nil, false
		}
		return s.workspace.Skills().CompleteMention(s.content, offset), false
	},
}

// inSquadComment looks for the marker on the cursor's line, and on those that the line may continue.
func (f *file) inSquadComment(line assist.Span, offset int) bool {
	const maxContinuationLines = 10
	for range maxContinuationLines {
		if directive, ok := f.directive(line); ok {
			return directive.ToSquad && directive.Span.Holds(offset)
		}
		if line.Start == 0 {
			break
		}
		line = f.text.Lines(assist.Span{Start: line.Start - 1, End: line.Start - 1})
	}
	return false
}

type skillList struct {
	Skills []skills.Skill `json:"skills"`
}

func listSkills(_ context.Context, c call, _ scope) (skillList, error) {
	return skillList{orEmpty(c.workspace.Skills().List())}, nil
}

type readSkillParams struct {
	scope
	Slug string `json:"slug"`
}

func readSkill(_ context.Context, c call, params readSkillParams) (skills.Detail, error) {
	return c.workspace.Skills().Read(params.Slug)
}
