package search

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"squadls/internal/fileuri"
	"squadls/internal/markdown"
	"squadls/wiki"
)

// These were tuned on testdata/questions.tsv. The bonuses are shares of a word's worth.
const (
	headingCount   = 3   // A word in a heading counts as so many in the text.
	headingBonus   = 0.5 // if the query has all the words of the heading
	exactBonus     = 2   // if the heading is the query, such as an option's name
	phraseBonus    = 0.3 // if the section has the words side by side
	refrainBonus   = 2.5 // if the page has them so again and again
	changelogShare = 0.5 // of its section's score
)

// hits reads the pages that matched, for their best sections and their final order.
func (a analyzer) hits(ctx context.Context, w *wiki.Wiki, q query, matches []match, limit int) []Hit {
	byPath := map[string]Hit{}
	for i, m := range matches {
		page, err := w.Page(m.path)
		if err != nil || ctx.Err() != nil {
			continue
		}
		text, _ := page.Read() // A page that cannot be read is still found by name.
		sections := sectionsOf(text, page.Title())
		best, score := a.bestSection(q, sections)
		if !m.named && isChangelog(page.Path, text) {
			score *= changelogShare
		}
		matches[i].score += score
		s, body := sections[best], textFrom(sections[best:])
		hit := Hit{
			Path: page.Path, URI: fileuri.Path(page.File), Title: page.Title(),
			Line: strings.Count(text[:s.start], "\n") + 1, Snippet: snippet(body, a.bestPassage(q, body).start),
		}
		if best > 0 {
			hit.Heading, hit.Anchor = s.heading, s.anchor()
		}
		byPath[m.path] = hit
	}
	slices.SortFunc(matches, bestFirst)
	hits := []Hit{}
	for _, m := range matches {
		if hit, ok := byPath[m.path]; ok && len(hits) < limit {
			hits = append(hits, hit)
		}
	}
	return hits
}

// A section is a heading and the text up to the next. A page's first is its opening, under its title.
type section struct {
	heading string
	repeats int // how many headings before it are the same
	level   int
	start   int // of the heading's line
	body    string
}

func sectionsOf(text, title string) []section {
	outline := markdown.Parse(text)
	sections, from := []section{{heading: title}}, outline.Body
	seen := map[string]int{}
	for i, h := range outline.Headings {
		before := strings.TrimSpace(text[min(from, h.Lines.Start):h.Lines.Start])
		if from = h.Lines.End; i > 0 || h.Level > 1 || before != "" || h.Text != title {
			sections[len(sections)-1].body = before
			sections = append(sections, section{heading: h.Text, repeats: seen[h.Text], level: h.Level, start: h.Lines.Start})
		}
		seen[h.Text]++
	}
	sections[len(sections)-1].body = strings.TrimSpace(text[from:])
	return sections
}

// anchor numbers a heading that is repeated, as GitHub does.
func (s section) anchor() string {
	if s.repeats == 0 {
		return s.heading
	}
	return s.heading + "-" + strconv.Itoa(s.repeats)
}

// textFrom returns the first text of a section, which may be under a lower heading.
func textFrom(sections []section) string {
	for i, s := range sections {
		if i > 0 && s.level <= sections[0].level {
			break
		}
		if s.body != "" {
			return s.body
		}
	}
	return ""
}

// bestSection scores each section by BM25, with the headings above it as part of its text.
func (a analyzer) bestSection(q query, sections []section) (best int, bestScore float32) {
	const k, b, usualLength, often = 1.2, 0.75, 100, 10
	type outer struct {
		level   int
		heading reading
	}
	var above []outer
	var phrases [maxNeeds]float32 // in the whole page
	for i, s := range sections {
		above = slices.DeleteFunc(above, func(o outer) bool { return o.level >= s.level })
		heading, body := a.read(q, s.heading), a.read(q, s.body)
		var score, inHeading float32
		for j, n := range q {
			count := headingCount * min(heading.counts[j], 1)
			if n.role != filler {
				count += body.counts[j] / (1 - b + b*body.length/usualLength)
			}
			if slices.ContainsFunc(above, func(o outer) bool { return o.heading.counts[j] > 0 }) {
				count++
			}
			score += n.worth * count / (count + k)
			inHeading += n.worth * min(heading.counts[j], 1)
		}
		score += headingBonus * inHeading * heading.asked / max(heading.length, 1)
		if heading.isAll(q) {
			score += exactBonus * inHeading
		}
		for j, n := range q {
			if count := heading.following[j] + body.following[j]; count > 0 {
				phrases[j] += count
				score += phraseBonus * n.worth
			}
		}
		if score > bestScore {
			best, bestScore = i, score
		}
		above = append(above, outer{s.level, heading})
	}
	for j, n := range q {
		bestScore += refrainBonus * n.worth * phrases[j] / (phrases[j] + often)
	}
	return best, bestScore
}

// A reading is how a text meets a query.
type reading struct {
	counts        [maxNeeds]float32 // by need
	length, asked float32           // its words, and those of them that the query has
	following     [maxNeeds]float32 // how often a need is met straight after an earlier one
}

// isAll reports whether a text has all the words of a query, and no others. One word is too little to go by.
func (r reading) isAll(q query) bool {
	for j, n := range q {
		if n.role == wanted && r.counts[j] == 0 {
			return false
		}
	}
	return q.wanted() > 1 && r.asked == r.length
}

func (a analyzer) read(q query, text string) (r reading) {
	const gap = 2 // bytes between neighbours
	last, lastEnd := len(q), 0
	for w := range words(text) {
		term := a.term(text[w.start:w.end])
		need := slices.IndexFunc(q, func(n need) bool { return n.terms[0] == term })
		if need < 0 {
			need = q.find(term)
		}
		if w.kind != compound {
			r.length++
		}
		if need < 0 {
			continue
		}
		if r.counts[need]++; w.kind != compound {
			r.asked++
		}
		if q[need].role == wanted {
			if last < need && w.start-lastEnd <= gap {
				r.following[need]++
			}
			last, lastEnd = need, w.end
		}
	}
	return r
}
