package main

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const tableHead = `Default settings, and a scripted model that answers at once. Warm and own times are medians.

| Project | Stack | Detected check | Harmless | Harmful | Dependency | First task | Warm task | Own tests | Ratio | Within 1.5× + 1 s |
|---|---|---|---|---|---|--:|--:|--:|--:|---|
`

// unknown fills the cell of what was not found or not tried.
const unknown = "–"

// A result is what a trial found.
type result struct {
	check                         string
	harmless, harmful, dependency score
	first                         time.Duration
	warm, own                     []time.Duration
	faults                        []error
	kept                          []string // folders
}

// note records a step's fault, if it has one, and reports whether it went right.
func (r *result) note(step string, fault error) bool {
	if fault != nil {
		r.faults = append(r.faults, fmt.Errorf("%s: %w", step, fault))
	}
	return fault == nil
}

// comparable reports whether the tasks did the work that the developer's tests did.
// A check that breaks at once, or tests nothing, is fast too.
func (r result) comparable() bool {
	return len(r.warm) > 0 && r.harmless.wrong == 0 && r.harmful.wrong == 0
}

func (r result) fastEnough() bool { return median(r.warm) <= median(r.own)*3/2+time.Second }

func (r result) row(p project) string {
	check, ratio, within := unknown, unknown, unknown
	if r.check != "" {
		check = "`" + strings.NewReplacer("|", `\|`, "\n", "; ").Replace(r.check) + "`"
	}
	if r.comparable() {
		ratio, within = fmt.Sprintf("%.1f×", median(r.warm).Seconds()/median(r.own).Seconds()), "**no**"
		if r.fastEnough() {
			within = "yes"
		}
	}
	return "| " + strings.Join([]string{
		p.name, p.Stack, check, r.harmless.cell("passed"), r.harmful.cell("caught"), r.dependency.cell("added"),
		seconds(r.first), seconds(median(r.warm)), seconds(median(r.own)), ratio, within,
	}, " | ") + " |\n"
}

// notes returns a paragraph for each fault and kept folder. What a fault quotes is indented as code.
func (r result) notes(p project) string {
	var text strings.Builder
	for _, fault := range r.faults {
		headline, quoted, _ := strings.Cut(fault.Error(), "\n")
		fmt.Fprintf(&text, "\n%s, %s\n", p.name, headline)
		if quoted != "" {
			fmt.Fprintf(&text, "\n    %s\n", strings.ReplaceAll(quoted, "\n", "\n    "))
		}
	}
	for _, dir := range r.kept {
		fmt.Fprintf(&text, "\n%s, kept: %s\n", p.name, dir)
	}
	return text.String()
}

// A score counts the tasks of one kind.
type score struct{ tried, wrong int }

func (s *score) add(right bool) {
	if s.tried++; !right {
		s.wrong++
	}
}

func (s score) cell(right string) string {
	switch {
	case s.tried == 0:
		return unknown
	case s.wrong > 0:
		return fmt.Sprintf("**%d of %d wrong**", s.wrong, s.tried)
	}
	return right
}

// median returns zero for no times.
func median(times []time.Duration) time.Duration {
	if len(times) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(times))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func seconds(d time.Duration) string {
	if d == 0 {
		return unknown
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}
