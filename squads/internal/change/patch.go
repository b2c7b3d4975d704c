package change

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"squadls/squads/internal/change/lines"
)

const contextLines = 3

var gitModes = map[Mode]string{Regular: "100644", Executable: "100755", Symlink: "120000"}

// Patch shows files as a unified diff in git's format. Binary files are only named,
// and UTF-16 is shown as UTF-8.
func Patch(files []File) string {
	var out strings.Builder
	for _, f := range files {
		switch {
		case f.Before.Equal(f.After):
		case f.Status() == "modified" && f.Before.isFile() != f.After.isFile():
			// The format cannot turn a file into a symlink in one step.
			writeFile(&out, File{Path: f.Path, Before: f.Before})
			writeFile(&out, File{Path: f.Path, After: f.After})
		default:
			writeFile(&out, f)
		}
	}
	return out.String()
}

func writeFile(out *strings.Builder, f File) {
	from, to := quote("a/"+f.Path), quote("b/"+f.Path)
	fmt.Fprintf(out, "diff --git %s %s\n", from, to)
	switch {
	case f.Before.Mode == Absent:
		from = "/dev/null"
		fmt.Fprintf(out, "new file mode %s\n", gitModes[f.After.Mode])
	case f.After.Mode == Absent:
		to = "/dev/null"
		fmt.Fprintf(out, "deleted file mode %s\n", gitModes[f.Before.Mode])
	case f.Before.Mode != f.After.Mode:
		fmt.Fprintf(out, "old mode %s\nnew mode %s\n", gitModes[f.Before.Mode], gitModes[f.After.Mode])
	}
	switch {
	case bytes.Equal(f.Before.Data, f.After.Data):
	case f.Binary():
		fmt.Fprintf(out, "Binary files %s and %s differ\n", from, to)
	default:
		_, was := f.Before.content()
		if _, is := f.After.content(); was != is && f.Status() == "modified" {
			fmt.Fprintf(out, "encoding changed from %s to %s\n", was, is)
		}
		fmt.Fprintf(out, "--- %s\n+++ %s\n", label(from), label(to))
		old := f.Before.lines()
		for hunks := lines.Diff(old, f.After.lines()); len(hunks) > 0; {
			n := 1
			for n < len(hunks) && hunks[n].Start-hunks[n-1].End <= 2*contextLines {
				n++
			}
			writeSection(out, old, hunks[:n])
			hunks = hunks[n:]
		}
	}
}

// writeSection writes hunks that are close enough to share their context.
func writeSection(out *strings.Builder, old []string, hunks []lines.Hunk) {
	first, last := hunks[0], hunks[len(hunks)-1]
	above, below := min(contextLines, first.Start), min(contextLines, len(old)-last.End)
	fmt.Fprintf(out, "@@ -%s +%s @@\n",
		span(first.Start-above, last.End+below), span(first.At-above, last.At+len(last.Lines)+below))
	next := first.Start - above
	for _, h := range hunks {
		writeLines(out, " ", old[next:h.Start])
		writeLines(out, "-", old[h.Start:h.End])
		writeLines(out, "+", h.Lines)
		next = h.End
	}
	writeLines(out, " ", old[next:next+below])
}

func writeLines(out *strings.Builder, sign string, text []string) {
	for _, line := range text {
		out.WriteString(sign + line)
		if !strings.HasSuffix(line, "\n") {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}

func span(start, end int) string {
	switch end - start {
	case 0:
		return fmt.Sprintf("%d,0", start)
	case 1:
		return fmt.Sprint(end)
	default:
		return fmt.Sprintf("%d,%d", start+1, end-start)
	}
}

// label ends a name that has spaces with a tab, so that patch tools read all of it.
func label(name string) string {
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}

// quote writes a name as a C string if it would otherwise break its line.
func quote(name string) string {
	var escaped strings.Builder
	for _, c := range []byte(name) {
		if c < ' ' || c == 0x7f || c > 0x7f && !utf8.ValidString(name) || c == '"' || c == '\\' {
			fmt.Fprintf(&escaped, `\%03o`, c)
		} else {
			escaped.WriteByte(c)
		}
	}
	if escaped.Len() == len(name) {
		return name
	}
	return `"` + escaped.String() + `"`
}
