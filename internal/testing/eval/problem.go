package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

// A problem is one task of the evaluation.
type problem struct {
	name, instruction string
	project, hidden   map[string]string
	reference         string // a patch that solves it
	test              runner
}

// A runner runs the hidden tests. Its exit status is not enough, since the code under test can exit first.
type runner struct{ command, success string }

// runners holds each language's. Agents cannot change it, as they can a project's check.
var runners = map[string]runner{
	"go":         {"rm -f $(ls *_test.go | grep -vx hidden_test.go) && go test -v -run '^TestHidden$' .", "--- PASS: TestHidden ("},
	"python":     {"python3 -m unittest test_hidden", "Ran 1 test in"},
	"typescript": {"node --experimental-strip-types --test --test-reporter=tap hidden.test.ts", "\nok 1 - hidden\n"},
}

// loadProblems reads those in dir whose names match pattern.
func loadProblems(dir, pattern string) ([]problem, error) {
	wanted, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	paths, err := filepath.Glob(filepath.Join(dir, "*.txtar"))
	if err != nil {
		return nil, err
	}
	var problems []problem
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".txtar")
		if !wanted.MatchString(name) {
			continue
		}
		archive, err := txtar.ParseFile(path)
		if err != nil {
			return nil, err
		}
		language, _, _ := strings.Cut(name, "-")
		p := problem{
			name: name, instruction: strings.TrimSpace(string(archive.Comment)), test: runners[language],
			project: filesIn(archive, "project/"), hidden: filesIn(archive, "hidden/"), reference: filesIn(archive, "")["reference.patch"],
		}
		if p.test.command == "" {
			return nil, fmt.Errorf("%s: the name must start with go-, python- or typescript-", path)
		}
		problems = append(problems, p)
	}
	if len(problems) == 0 {
		return nil, fmt.Errorf("no task in %s matches %q", dir, pattern)
	}
	return problems, nil
}

func filesIn(archive *txtar.Archive, folder string) map[string]string {
	files := map[string]string{}
	for _, file := range archive.Files {
		if name, ok := strings.CutPrefix(file.Name, folder); ok {
			files[name] = string(file.Data)
		}
	}
	return files
}
