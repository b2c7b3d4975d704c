package handlers

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"squadls/internal/assist"
	"squadls/internal/fault"
	"squadls/internal/paths"
	"squadls/workspace"
	"squadls/workspace/config"
)

var configAssistant = assistant{
	// The name is tested first, to keep the file system out of other files' keystrokes.
	serves: func(s subject) bool {
		return strings.EqualFold(filepath.Ext(s.uri.Path()), ".toml") && s.workspace.ConfigPlaces().Owns(s.path)
	},
	check: func(s subject) []assist.Problem { return s.workspace.ConfigPlaces().Check(s.path, s.content) },
	explain: func(s subject, offset int) (assist.Note, bool) {
		return s.workspace.ConfigPlaces().Explain(s.path, s.content, offset)
	},
	complete: func(s subject, offset int) ([]assist.Completion, bool) {
		return s.workspace.ConfigPlaces().Complete(s.path, s.content, offset), false
	},
}

// toolProblems asks every project, since the home's file serves them all and lies in none.
func (s *Session) toolProblems(checked subject) (problems []assist.Problem) {
	if !configAssistant.serves(checked) {
		return nil
	}
	s.mu.Lock()
	var watched []*workspace.Workspace
	for _, root := range slices.Sorted(maps.Keys(s.projects)) {
		if p := s.projects[root]; p.stopWatching != nil {
			watched = append(watched, p.workspace)
		}
	}
	s.mu.Unlock()
	for _, w := range watched {
		for _, found := range w.ToolProblems(checked.path, checked.content) {
			if !slices.ContainsFunc(problems, func(p assist.Problem) bool { return p.Span == found.Span && p.Message == found.Message }) {
				problems = append(problems, found)
			}
		}
	}
	return problems
}

// announceConfig says when a file's settings are not the ones in force. Few
// editors show the diagnostics of a file that is not open.
func (s *Session) announceConfig(loaded *config.Loaded) {
	for _, f := range loaded.Files {
		notice := ""
		for _, problem := range f.Problems {
			if problem.Severity == assist.Error && notice == "" {
				notice = fmt.Sprintf("config.toml has an error in line %d. %s", problem.Line, problem.In(f.Path))
			}
		}
		if f.Stale {
			notice += "; its last good version stays in force"
		}
		if notice == "" && f.Untrusted {
			notice = "Trust the project's config with its quick fix. Until then parts of " + f.Path + " are ignored."
		}
		if notice != "" && notice != s.configNotices[f.Path] {
			s.interrupt(protocol.MessageTypeWarning, notice)
		}
		s.configNotices[f.Path] = notice
	}
}

// trust trusts a workspace's config, provided that it is what the user sees.
func (v view) trust(_ context.Context, where scope) error {
	root, err := rootFor(v.state, where)
	if err != nil {
		return err
	}
	w := v.session.open(root)
	for _, f := range w.Config().Files {
		if open := v.fileAt(paths.Real(f.Path)); open != nil && f.Untrusted && !sameLines(open.text.String(), f.Text) {
			return fault.Conflict.Errorf("nothing was trusted: %s differs from its buffer; save or reload it first", f.Path)
		}
	}
	_, err = w.ConfigPlaces().Trust()
	return err
}

func sameLines(a, b string) bool {
	plain := strings.NewReplacer("\ufeff", "", "\r", "")
	return strings.TrimSpace(plain.Replace(a)) == strings.TrimSpace(plain.Replace(b))
}
