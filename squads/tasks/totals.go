package tasks

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Totals adds up the model calls of many tasks.
type Totals struct {
	Total Tally `json:"total"`
	// Days are local, written as 2026-12-31, and in order. Models and Projects have the dearest first.
	Days     []Subtotal `json:"days"`
	Models   []Subtotal `json:"models"`
	Projects []Subtotal `json:"projects"`
	// CostNote names the models whose price is unknown, and says how to give one.
	CostNote string `json:"costNote,omitzero"`
}

// A Subtotal is that of one day, model or project.
type Subtotal struct {
	Name string `json:"name"`
	Tally
}

// A Totaller makes [Totals], from one task at a time.
type Totaller struct {
	// Since is the start of the first day that counts. Its zone says where days end.
	Since time.Time

	total                  Tally
	days, models, projects subtotals
}

// Add counts a task.
func (t *Totaller) Add(r Record) {
	for _, entry := range r.fullLedger() {
		if entry.Time.Before(t.Since) {
			continue
		}
		t.total.add(entry.Tally)
		t.days.add(entry.Time.In(t.Since.Location()).Format(time.DateOnly), entry.Tally)
		t.models.add(entry.Model, entry.Tally)
		t.projects.add(r.Workspace, entry.Tally)
	}
}

// Totals returns the sums so far. Its lists are never null.
func (t *Totaller) Totals() Totals {
	byName := func(a, b Subtotal) int { return strings.Compare(a.Name, b.Name) }
	byCost := func(a, b Subtotal) int { return cmp.Or(cmp.Compare(b.Cost, a.Cost), byName(a, b)) }
	var unpriced []string
	for model, tally := range t.models {
		if tally.Unpriced {
			unpriced = append(unpriced, model)
		}
	}
	return Totals{
		Total: t.total.worded(), CostNote: costNote(unpriced),
		Days: t.days.sorted(byName), Models: t.models.sorted(byCost), Projects: t.projects.sorted(byCost),
	}
}

type subtotals map[string]Tally

func (s *subtotals) add(name string, more Tally) {
	if *s == nil {
		*s = subtotals{}
	}
	sum := (*s)[name]
	sum.add(more)
	(*s)[name] = sum
}

func (s subtotals) sorted(order func(a, b Subtotal) int) []Subtotal {
	list := []Subtotal{}
	for name, tally := range s {
		list = append(list, Subtotal{name, tally.worded()})
	}
	slices.SortFunc(list, order)
	return list
}
