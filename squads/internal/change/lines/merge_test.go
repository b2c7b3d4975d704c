package lines

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// merged returns the result of a merge, or false if it has a conflict.
func merged(base, ours, theirs []string) (text []string, clean bool) {
	regions, _ := Merge(base, ours, theirs)
	taken := 0
	for _, r := range regions {
		if r.Conflict {
			return nil, false
		}
		text, taken = slices.Concat(text, ours[taken:r.Ours.Start], theirs[r.Theirs.Start:r.Theirs.End]), r.Ours.End
	}
	return append(text, ours[taken:]...), true
}

func TestMerge(t *testing.T) {
	const (
		save, load, wipe = "def save():|  db.write()", "def load():|  db.read()", "def wipe():|  db.drop()"
		a, b, c          = "func a() {|\tone()|\treturn nil|}", "func b() {|\ttwo()|\treturn nil|}", "func c() {|\tthree()|\treturn nil|}"
		conflict         = ""
	)
	of := func(blocks ...string) string { return strings.Join(blocks, "||") }
	edit := func(block, old, replacement string) string { return strings.Replace(block, old, replacement, 1) }
	for name, c := range map[string]struct{ base, one, other, want string }{
		"a line and a function appended":      {save, save + "|  db.commit()", of(save, load), conflict},
		"the new function ends as the old":    {save, save + "|  db.commit()", of(save, "def again():|  db.write()"), conflict},
		"the new function ends with the line": {save, save + "|  db.commit()", of(save, load+"|  db.commit()"), conflict},
		"appended after a blank line":         {of(save, load), of(save, "  db.commit()|"+load), of(save+"|"+wipe, load), conflict},
		"decorated, and moved":                {of(wipe, load), of("@admin|"+wipe, load), of(load, wipe), conflict},
		"decorated, and another put above":    {wipe, "@admin|" + wipe, of("@admin|"+load, wipe), conflict},
		"decorated in place of a blank line":  {of(save, "|"+wipe, load), of(save, "@admin|"+wipe, load), of(save, "|"+load), conflict},
		"decorated, and renamed":              {of(save, wipe), of(save, "@admin|"+wipe), of(save, edit(wipe, "wipe", "list")), conflict},
		"decorated, and given an argument":    {of(save, wipe), of(save, "@admin|"+wipe), of(save, edit(wipe, "()", "(all)")), of(save, "@admin|"+edit(wipe, "()", "(all)"))},
		"appended, and indented":              {save, save + "|  db.commit()", "def save():|  if dirty:|    db.write()", conflict},
		"a shared decorator, and a deletion":  {of("@user|"+wipe, "@user|"+load), of("@admin|"+wipe, "@user|"+load), "@user|" + load, conflict},
		"a line inside braces, and one below": {a, edit(a, "|}", "|\tlast()|}"), of(a, b), of(edit(a, "|}", "|\tlast()|}"), b)},
		"an ending, and a function below":     {of(a, c), of(edit(a, "nil", "err"), c), of(a, b, c), of(edit(a, "nil", "err"), b, c)},
		"an ending, and a deletion below":     {of(a, b, c), of(edit(a, "nil", "err"), b, c), of(a, c), of(edit(a, "nil", "err"), c)},
		"an ending, and its function deleted": {of(a, b, c), of(a, edit(b, "nil", "err"), c), of(a, c), conflict},
		"a comment that a copy took over": {
			"/**| * One.| * @api| */||f1 {|  a|  b|  c|  d|}", "/**| * One.| * @public| */||f1 {|  a|  b|  c|  d|}",
			"/**| * Two.| * @api| */||f2 {|  a|  b|  c|  d|}||/**| * One.| * @api| */||f1 {|  f2|}", conflict,
		},
		"an ending that either could own": {of(a, c), of(edit(a, "nil", "err"), c), of(edit(a, "one()", "one()|\tmore()"), b, c), conflict},
	} {
		for _, sides := range [][2]string{{c.one, c.other}, {c.other, c.one}} {
			got, _ := merged(strings.Split(c.base, "|"), strings.Split(sides[0], "|"), strings.Split(sides[1], "|"))
			if strings.Join(got, "|") != c.want {
				t.Errorf("%s: got %q, want %q", name, strings.Join(got, "|"), c.want)
			}
		}
	}
}

var rounds = flag.Int("rounds", 5000, "how many merges TestEveryLineStaysInItsBlock tries")

// A block is a function. Most of its lines also stand in others, as in real code.
type block struct {
	id          int
	above, body []string
}

// A language writes a block.
type language func(block) []string

var languages = map[string]language{
	"braces": func(b block) []string {
		return slices.Concat(b.above, []string{fmt.Sprintf("func f%d() {", b.id)}, prefixed("\t", b.body), []string{"}", ""})
	},
	"indented": func(b block) []string {
		return slices.Concat(b.above, []string{fmt.Sprintf("def f%d():", b.id)}, prefixed("    ", b.body), []string{"", ""})
	},
	"dense": func(b block) []string {
		return slices.Concat(b.above, []string{fmt.Sprintf("def f%d():", b.id)}, prefixed("  ", b.body))
	},
	"sections": func(b block) []string {
		return slices.Concat(b.above, []string{fmt.Sprintf("[f%d]", b.id)}, b.body, []string{""})
	},
}

func prefixed(prefix string, text []string) (all []string) {
	for _, line := range text {
		all = append(all, prefix+line)
	}
	return all
}

// write starts with a block that has each common line. One that stood only once would
// rightly be followed into another block, as when a function is renamed.
func (l language) write(blocks []block) (text []string) {
	first := block{above: []string{"@route", "@cached"}, body: []string{"db.open()", "return nil", "only()"}}
	for _, b := range append([]block{first}, blocks...) {
		text = append(text, l(b)...)
	}
	return text
}

// An author edits blocks, and marks each line that it writes with the block that it is for.
type author struct {
	*rand.Rand
	name           string
	lastID, serial int
}

func (a *author) mark(id int) string {
	a.serial++
	return fmt.Sprintf("%s%d_of_f%d_", a.name, a.serial, id)
}

func (a *author) newBlock() block {
	a.lastID++
	b := block{id: a.lastID, above: []string{"@route", "@cached"}[:a.IntN(5)/2]}
	for range 1 + a.IntN(3) {
		b.body = append(b.body, []string{a.mark(b.id), "db.open()", "return nil"}[a.IntN(3)])
	}
	return b
}

func (a *author) edit(blocks []block) []block {
	blocks = slices.Clone(blocks)
	for range 1 + a.IntN(2) {
		i := a.IntN(len(blocks))
		b := blocks[i]
		b.above, b.body = slices.Clone(b.above), slices.Clone(b.body)
		switch a.IntN(9) {
		case 0:
			b.body = slices.Insert(b.body, a.IntN(len(b.body)+1), a.mark(b.id))
		case 1:
			b.body[a.IntN(len(b.body))] += " + " + a.mark(b.id)
		case 2:
			b.body[a.IntN(len(b.body))] = a.mark(b.id)
		case 3:
			b.above = slices.Insert(b.above, a.IntN(len(b.above)+1), "@"+a.mark(b.id))
		case 4:
			if len(b.above) > 0 {
				b.above[0] = "@" + a.mark(b.id)
			}
		case 5:
			blocks = slices.Insert(blocks, a.IntN(len(blocks)+1), a.newBlock())
			continue
		case 6:
			blocks = slices.Delete(blocks, i, i+1)
			continue
		case 7:
			blocks = slices.Delete(blocks, i, i+1)
			blocks = slices.Insert(blocks, a.IntN(len(blocks)+1), b)
			continue
		case 8:
			b = a.newBlock()
		}
		blocks[i] = b
	}
	return blocks
}

// strayLine returns the first marked line that is not in its block. A line that
// starts with @ belongs to the head below it, and any other to the head above.
func strayLine(text []string) string {
	isHead := func(line string) bool { return strings.Contains(line, " f") || strings.HasPrefix(line, "[f") }
	for i, line := range text {
		_, id, marked := strings.Cut(line, "_of_")
		if id, _, _ = strings.Cut(id, "_"); !marked {
			continue
		}
		step := -1
		if strings.HasPrefix(line, "@") {
			step = 1
		}
		for i >= 0 && i < len(text) && !isHead(text[i]) && text[i] != "}" && strings.HasPrefix(text[i], "@") == (step == 1) {
			i += step
		}
		if i < 0 || i == len(text) || !strings.Contains(text[i], id+"(") && text[i] != "["+id+"]" {
			return line
		}
	}
	return ""
}

func TestEveryLineStaysInItsBlock(t *testing.T) {
	for name, language := range languages {
		t.Run(name, func(t *testing.T) {
			clean := 0
			for seed := range *rounds {
				random := rand.New(rand.NewPCG(uint64(seed), 0))
				founder := author{Rand: random, name: "base"}
				var blocks []block
				for range 3 + random.IntN(4) {
					blocks = append(blocks, founder.newBlock())
				}
				base := language.write(blocks)
				ours := language.write((&author{Rand: random, name: "user", lastID: 100}).edit(blocks))
				theirs := language.write((&author{Rand: random, name: "squad", lastID: 200}).edit(blocks))
				got, ok := merged(base, ours, theirs)
				if !ok {
					continue
				}
				clean++
				wrong := strayLine(got)
				for _, line := range slices.Concat(ours, theirs) {
					if strings.Contains(line, "_of_") && !slices.Contains(base, line) && !slices.Contains(got, line) {
						wrong = line
					}
				}
				if wrong != "" {
					t.Fatalf("seed %d: %q is lost or astray\nbase   %q\nours   %q\ntheirs %q\nmerged %q", seed, wrong, strings.Join(base, "|"), strings.Join(ours, "|"), strings.Join(theirs, "|"), strings.Join(got, "|"))
				}
			}
			// Refusing everything would misplace nothing.
			if t.Logf("%d of %d merged", clean, *rounds); clean < *rounds*2/5 {
				t.Error("too few")
			}
		})
	}
}
