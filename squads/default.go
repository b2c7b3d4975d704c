package squads

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"squadls/internal/fault"
	"squadls/squads/internal/store"
)

// ForTask returns the squad that takes a task in a project: the one named, or
// else the project's oldest. A project with none gets the default squad.
func ForTask(ctx context.Context, q store.Queries, project, slug string) (Squad, error) {
	all, err := store.Squads[Squad](ctx, q)
	if err != nil {
		return Squad{}, err
	}
	var others []string
	for _, squad := range all {
		if squad.ProjectPath != project {
			continue
		}
		if slug == "" || strings.EqualFold(squad.Slug, slug) {
			return squad, nil
		}
		others = append(others, squad.Slug)
	}
	if slug != "" {
		return Squad{}, fault.NotFound.Errorf("this project has no squad %q (it has: %s); name no squad to use its default",
			slug, cmp.Or(strings.Join(others, ", "), "none yet"))
	}
	squad := defaultSquad(project, all)
	return squad, q.AddSquad(ctx, squad.Slug, squad)
}

func defaultSquad(project string, existing []Squad) Squad {
	agents := []Agent{
		{Role: "Tech Lead", Tier: "high", Lead: true, Charter: "Routes each task to the right specialist, and keeps changes in scope and in keeping with the project's design."},
		{Role: "Software Engineer", Tier: "medium", Charter: "Builds features, fixes bugs, refactors and documents, with the tests that go with each change."},
		{Role: "Test Engineer", Tier: "medium", QA: true, Charter: "Writes and repairs tests, and looks for the input that breaks a change."},
	}
	universe := leastUsedUniverse(existing)
	for i := range agents {
		agents[i].Name = universe.characters[i]
	}
	name := filepath.Base(project)
	return Squad{Slug: freeSlug(name, existing), Name: name, ProjectPath: project, Universe: universe.name, Agents: agents}
}

var (
	accents     = regexp.MustCompile(`\p{Mn}`)
	slugLetters = regexp.MustCompile(`[a-z0-9]+`)
)

// freeSlug makes a slug from a name, numbered if another squad has it.
func freeSlug(name string, existing []Squad) string {
	plain := accents.ReplaceAllString(norm.NFD.String(strings.ToLower(name)), "")
	stem := cmp.Or(strings.Join(slugLetters.FindAllString(plain, -1), "-"), "squad")
	slug := stem
	for n := 2; slices.ContainsFunc(existing, func(s Squad) bool { return s.Slug == slug }); n++ {
		slug = fmt.Sprintf("%s-%d", stem, n)
	}
	return slug
}
