package cmd

import (
	"github.com/dustin/go-humanize/english"

	"squadls/internal/assist"
	"squadls/internal/fileuri"
)

// A checkedFile is what a check found wrong in one file.
type checkedFile struct {
	URI      fileuri.Path     `json:"uri"`
	Problems []assist.Problem `json:"problems"`
}

// printCheck lists problems as compilers do. An error fails the command and, if strict, so does a warning.
func (a *app) printCheck(result any, checked string, files []checkedFile, strict bool) error {
	counts := map[assist.Severity]int{}
	for _, file := range files {
		for _, problem := range file.Problems {
			counts[problem.Severity]++
		}
	}
	err := a.print(result, func(p *printer) {
		for _, file := range files {
			p.problems(a.checkedPath(string(file.URI)), file.Problems)
		}
		p.line("Checked %s: %s, %s.", checked, english.Plural(counts[assist.Error], "error", ""), english.Plural(counts[assist.Warning], "warning", ""))
	})
	if err == nil && (counts[assist.Error] > 0 || strict && counts[assist.Warning] > 0) {
		return exitStatus(statusFailure)
	}
	return err
}

func (p *printer) problems(path string, problems []assist.Problem) {
	styles := map[assist.Severity]style{assist.Error: red, assist.Warning: yellow, assist.Hint: faint}
	for _, problem := range problems {
		p.line("%s", p.paint(styles[problem.Severity], problem.In(path)))
	}
}
