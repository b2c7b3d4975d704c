package proof

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"squadls/internal/lazy"
	"squadls/squads/internal/change"
)

// parts are a change, divided into that to the tests and that to the code. One file can have both.
type parts struct {
	all []change.File
	// tests includes the check's own files.
	tests, code []change.File
	// edited holds those of tests that can weaken the user's: all but new files of tests.
	edited []change.File
}

func split(files []change.File, command string) parts {
	p := parts{all: files}
	for _, f := range files {
		tests, code := f, change.File{}
		isCheck := isManifest(f.Path) || isOfCheck(f.Path, command)
		switch {
		case isManifest(f.Path) && !testFolder().MatchString(f.Path):
			tests, code = splitManifest(f)
		case !isCheck && !isTest(f):
			tests, code = splitInline(f)
		}
		if !code.Before.Equal(code.After) {
			p.code = append(p.code, code)
		}
		if tests.Before.Equal(tests.After) {
			continue
		}
		p.tests = append(p.tests, tests)
		if isCheck || f.Before.Mode != change.Absent {
			p.edited = append(p.edited, tests)
		}
	}
	return p
}

func (p parts) isTestsAlone() bool { return len(p.code) == 0 }

// hasTest reports whether more has changed than how the tests are run.
func (p parts) hasTest() bool {
	return slices.ContainsFunc(p.tests, func(f change.File) bool {
		return !isManifest(f.Path) && !checkSettings().MatchString(path.Base(f.Path))
	})
}

// touch reports whether the change is to a file, or to one in a folder.
func (p parts) touch(place string) bool {
	return slices.ContainsFunc(p.all, func(f change.File) bool { return f.Path == place || path.Dir(f.Path) == place })
}

// rootName finds the part of a test's name that its source has: no subtest, parameter, class or module.
var rootName = lazy.Regexp(`^(?:\w+(?:::|\.))*(\w+)(?:$|[/\[(])|(?:^| > )([^>]+)$`)

// holding returns the changed files of tests that have a test, or had it.
func (p parts) holding(t test) []change.File {
	if own := filter(p.tests, func(f change.File) bool { return f.Path == t.Path }); len(own) > 0 {
		return own
	}
	match := rootName().FindStringSubmatch(t.Name)
	return filter(p.edited, func(f change.File) bool {
		isNear := t.Path == "" || path.Dir(f.Path) == t.Path
		if match == nil || t.Status == notBuilt {
			return isNear && t.Path != ""
		}
		return isNear && bytes.Contains(f.Before.Data, []byte(match[1]+match[2]))
	})
}

// suspects returns the files that are likeliest to have changed a test that none of them holds.
func (p parts) suspects() []change.File {
	for _, files := range [][]change.File{p.edited, p.tests} {
		if len(files) > 0 {
			return files
		}
	}
	return p.all
}

// altersCode reports whether more has changed than tests, prose, manifests, comments and layout.
func (p parts) altersCode() bool {
	return slices.ContainsFunc(p.code, func(f change.File) bool {
		return isCode(f.Path) && !isManifest(f.Path) && statements(f.Before) != statements(f.After)
	})
}

var commentLine = lazy.Regexp(`(?m)^\s*(?://|/\*|\*(?:\s|/|$)|#(?:\s|$)).*$`)

func statements(v change.Version) string {
	return strings.Join(strings.Fields(commentLine().ReplaceAllString(string(v.Data), "")), "")
}
