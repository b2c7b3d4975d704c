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

		"decorated, and commented out":     {of(wipe, load), of("@admin|"+wipe, load), of("# def wipe():|#   db.drop()", load), conflict},
		"appended, and commented out":      {save, save + "|  db.commit()", "def save():|  // db.write()", conflict},
		"commented out by a word":          {"cd build|del cache", "cd build|del logs|del cache", "REM cd build|REM del cache", conflict},
		"commented out, and edited":        {"cd build|del cache", "cd build|del logs|del cache", "; cd build now|; del cache now", conflict},
		"explained, and commented in":      {"# cd build|# del cache", "# cd build|# or|# del cache", "cd build|del cache", conflict},
		"added between commented parts":    {"  one()|||  two()", "  one()||  more()||  two()", "  # one()|||  # two()", conflict},
		"added inside a new comment":       {a, edit(a, "one()", "one()|\tmore()"), "/*|" + a + "|*/", conflict},
		"added inside a former comment":    {"'''|" + a + "|'''", "'''|" + edit(a, "one()", "one()|\tor") + "|'''", a, conflict},
		"appended to a new comment":        {save, save + "|  db.commit()", "/* " + save + " */", conflict},
		"appended to a second comment":     {"a|b|c|d", "a|b|c|d|e", "/*|a|*/|/* b|c|d */", conflict},
		"appended in a former comment":     {"/* a|b|c */", "/* a|b|c|d */", "a|b|c", conflict},
		"added where a comment grew":       {"/*|a|*/|b|c|d|e", "/*|a|*/|b|c|new|d|e", "/*|a|b|c|d|*/|e", conflict},
		"below a mark that is no comment":  {"a|b|c", "/*|a|b|c", "a|b|new|c", "/*|a|b|new|c"},
		"between two closing quotes moved": {`one"""|a|b|c|two"""`, `one|"""|a|b|c|two|"""`, `one"""|a|b|new|c|two"""`, `one|"""|a|b|new|c|two|"""`},
		"edited beside a commented line":   {"one()|two()", "one()|two(2)", "# one()|two()", "# one()|two(2)"},
		"edited below a new comment":       {of(a, b), of(a, edit(b, "two()", "two(2)")), of("/*|"+a+"|*/", b), of("/*|"+a+"|*/", edit(b, "two()", "two(2)"))},

		"a string, and the next line":     {`f:|  say("hello world")`, `f:|  say("good day")`, `f:|  say("hello world")|  log()`, `f:|  say("good day")|  log()`},
		"a value, and the next key":       {`'k': 'old text',`, `'k': 'new',`, `'k': 'old text',|'l': 1,`, `'k': 'new',|'l': 1,`},
		"a key, and a note on it":         {`"old": 1,`, `"new": 1,`, `# note|"old": 1,`, conflict},
		"a string that names a block":     {`it("adds up"):|  run()`, `it("fails"):|  run()`, `@slow|it("adds up"):|  run()`, conflict},
		"a string that names a section":   {`[remote "old fork"]|url`, `[remote "new"]|url`, `[remote "old fork"]|prune|url`, conflict},
		"a string in a replaced function": {`def f():|  go()|  say("a b")||g:|  go()`, `def h():|  go()|  say("c")||g:|  go()`, `def f():|  go()|  say("a b")|  log()||g:|  go()`, conflict},
		"Enter at the end, and a block":   {save, save + "|", of(save, load), of(save, load) + "|"},
		"Enter at the end, and a line":    {save, save + "|  ", save + "|  db.commit()", save + "|  db.commit()|  "},
		"one line in two functions":       {of(save, load), of(save+"|  log()", load), of(save, load+"|  log()"), of(save+"|  log()", load+"|  log()")},
		"one line twice in a function":    {save, save + "|  log()", edit(save, ":", ":|  log()"), conflict},
		"one line in and after a branch":  {"f:|  if x:|    y|  z", "f:|  if x:|    y|    log()|  z", "f:|  if x:|    y|  z|  log()", conflict},
		"one block in two places":         {of(save, load), of(save+"|  if x:|    y", load), of(save, load+"|  if x:|    y"), conflict},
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
	off         comment // how it is commented out, if it is
}

// A comment turns some lines off.
type comment func([]string) []string

var comments = []comment{
	func(text []string) []string { return prefixed("# ", text) },
	func(text []string) []string { return prefixed("REM ", text) },
	func(text []string) (off []string) {
		for _, line := range text {
			off = append(off, indentation(line)+"// "+strings.TrimSpace(line))
		}
		return off
	},
	func(text []string) []string { return slices.Concat([]string{"/*"}, text, []string{"*/"}) },
	func(text []string) []string { return strings.Split("/* "+strings.Join(text, "|")+" */", "|") },
}

var marks = strings.NewReplacer("# ", "", "REM ", "", "// ", "", "/* ", "", " */", "")

// uncommented returns a text without the marks of its comments, and which lines were in one.
func uncommented(text []string) (plain []string, off []bool) {
	inside := false
	for _, line := range text {
		if inside = inside || strings.HasPrefix(line, "/*"); line != "/*" && line != "*/" {
			plain, off = append(plain, marks.Replace(line)), append(off, inside || marks.Replace(line) != line)
		}
		inside = inside && !strings.HasSuffix(line, "*/")
	}
	return plain, off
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

// write starts with blocks that have each common line, in each kind of comment. One that stood
// only once would rightly be followed into another block, as when a function is renamed.
func (l language) write(blocks []block) (text []string) {
	var first []block
	for i, off := range append([]comment{nil}, comments...) {
		first = append(first, block{900 + i, []string{"@route", "@cached"}, []string{"db.open()", "return nil", fmt.Sprintf("only%d()", i)}, off})
	}
	for _, b := range append(first, blocks...) {
		lines := l(b)
		end := len(lines)
		for blank(lines[end-1]) {
			end--
		}
		if b.off != nil {
			lines = slices.Concat(b.off(lines[:end]), lines[end:])
		}
		text = append(text, lines...)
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

func (a *author) say(id int) string { return fmt.Sprintf("say(%q)", a.mark(id)) }

func (a *author) newBlock() block {
	a.lastID++
	b := block{id: a.lastID, above: []string{"@route", "@cached"}[:a.IntN(5)/2]}
	for range 1 + a.IntN(3) {
		b.body = append(b.body, []string{a.mark(b.id), "db.open()", "return nil", a.say(b.id)}[a.IntN(4)])
	}
	return b
}

func (a *author) toggle(c comment) comment {
	if c != nil {
		return nil
	}
	return comments[a.IntN(len(comments))]
}

func (a *author) edit(blocks []block) []block {
	blocks = slices.Clone(blocks)
	for range 1 + a.IntN(2) {
		i := a.IntN(len(blocks))
		b := blocks[i]
		b.above, b.body = slices.Clone(b.above), slices.Clone(b.body)
		switch a.IntN(11) {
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
		case 9:
			b.off = a.toggle(b.off)
		case 10:
			b.body[a.IntN(len(b.body))] = a.say(b.id)
		}
		blocks[i] = b
	}
	return blocks
}

// strayLine returns the first marked line that is not in its block, or not on or off with it.
// A line that starts with @ belongs to the head below it, and any other to the head above.
func strayLine(text []string) string {
	text, off := uncommented(text)
	isHead := func(line string) bool { return strings.Contains(line, " f") || strings.HasPrefix(line, "[f") }
	for i, line := range text {
		_, id, marked := strings.Cut(line, "_of_")
		if id, _, _ = strings.Cut(id, "_"); !marked {
			continue
		}
		step, isOff := -1, off[i]
		if strings.HasPrefix(line, "@") {
			step = 1
		}
		for i >= 0 && i < len(text) && !isHead(text[i]) && text[i] != "}" && strings.HasPrefix(text[i], "@") == (step == 1) {
			i += step
		}
		if i < 0 || i == len(text) || !strings.Contains(text[i], id+"(") && text[i] != "["+id+"]" || off[i] != isOff {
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
				if b := &blocks[random.IntN(len(blocks))]; seed%3 == 0 {
					b.off = founder.toggle(nil)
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
