package e2e

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/unicode/norm"

	"squadls/internal/testing/fakeeditor"
)

// TestMarkers runs the files of testdata/markers, whose README gives the format.
func TestMarkers(t *testing.T) {
	names, err := filepath.Glob("../../../testdata/markers/*.txtar")
	if err != nil || len(names) == 0 {
		t.Fatalf("no marker files: %v", err)
	}
	for _, name := range names {
		for _, encoding := range []string{"utf-8", "utf-16"} {
			t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar")+"/"+encoding, func(t *testing.T) {
				t.Parallel()
				runMarkers(t, name, encoding)
			})
		}
	}
}

// A marking is one run of a marker file.
type marking struct {
	*window
	utf8    bool
	opened  map[string]bool
	wanted  map[string]string // the archive's want/ files
	respell *strings.Replacer // for the URIs of requests
}

func runMarkers(t *testing.T, name, encoding string) {
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	m := &marking{utf8: encoding == "utf-8", opened: map[string]bool{}, wanted: map[string]string{}, respell: strings.NewReplacer()}
	s := &scene{Bed: newBed(t, nil), t: t, patience: time.Minute}
	s.Project = filepath.Join(s.Dir, "my notes")
	for _, file := range archive.Files {
		name, text := asSaved(file)
		if wanted, ok := strings.CutPrefix(name, "want/"); ok {
			m.wanted[wanted] = text
		} else {
			s.save(s.path(name), text)
		}
	}
	m.window = s.launch()
	s.must(m.editor.Initialize(m.ctx, encoding, s.Project))

	for i, line := range strings.Split(string(archive.Comment), "\n") {
		words := markerWords(line)
		if len(words) == 0 || strings.HasPrefix(line, "#") {
			continue
		}
		step, ok := markerSteps[words[0]]
		if !ok {
			t.Fatalf("%s:%d: no step is named %s", name, i+1, words[0])
		}
		if err := step(m, words[1:]); err != nil {
			t.Errorf("%s:%d: %s\n%v", filepath.Base(name), i+1, line, err)
		}
	}
}

var savedWith = regexp.MustCompile(`^(.*?)(?: \(([a-z ]+)\))?$`)

// asSaved gives a file the traits that follow its name, which an archive would not keep or show.
func asSaved(file txtar.File) (name, text string) {
	parts := savedWith.FindStringSubmatch(file.Name)
	name, text = parts[1], string(file.Data)
	for trait := range strings.FieldsSeq(parts[2]) {
		switch trait {
		case "bom":
			text = "\ufeff" + text
		case "crlf":
			text = strings.ReplaceAll(text, "\n", "\r\n")
		case "nfd":
			name, text = norm.NFD.String(name), norm.NFD.String(text)
		case "huge":
			text += strings.Repeat("padding\n", 1<<20)
		}
	}
	return name, text
}

var markerWord = regexp.MustCompile("\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`|\\S+")

func markerWords(line string) []string {
	words := markerWord.FindAllString(line, -1)
	for i, word := range words {
		if unquoted, err := strconv.Unquote(word); err == nil {
			words[i] = unquoted
		}
	}
	return words
}

type location struct {
	URI   string
	Range fakeeditor.Range
}

// name returns the name that the file at a URI has in the archive.
func (m *marking) name(uri string) string {
	name, err := filepath.Rel(m.Project, fakeeditor.PathOf(uri))
	m.must(err)
	return norm.NFC.String(filepath.ToSlash(name))
}
