package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"squadls/internal/testing/testbed"
)

// inotifyWatches reports whether a process watches the file or folder at path.
func inotifyWatches(s *scene, pid int, path string) bool {
	var stat syscall.Stat_t
	s.must(syscall.Stat(path, &stat))
	descriptors, err := filepath.Glob(fmt.Sprintf("/proc/%d/fdinfo/*", pid))
	s.must(err)
	return slices.ContainsFunc(descriptors, func(descriptor string) bool {
		info, _ := os.ReadFile(descriptor) // It may have been closed since.
		return strings.Contains(string(info), fmt.Sprintf(" ino:%x sdev:", stat.Ino))
	})
}

// On macOS, a watch on a folder opens each file in it, and closing one drops SQLite's locks.
func TestNoWatchReachesADatabase(t *testing.T) {
	t.Parallel()
	// Each case returns the folder to open, and more config.
	for name, arrange := range map[string]func(s *scene) (folder, config string){
		"apart":        func(s *scene) (string, string) { return s.Project, "" },
		"in workspace": func(s *scene) (string, string) { return s.Dir, "[wiki]\ndirs = ['.']\n" },
		"in wiki":      func(s *scene) (string, string) { return s.Project, fmt.Sprintf("[wiki]\ndirs = [%q]\n", s.Dir) },
		"in skills":    func(s *scene) (string, string) { return s.Project, fmt.Sprintf("[skills]\ndirs = [%q]\n", s.Dir) },
		"home is a link": func(s *scene) (string, string) {
			s.must(os.Rename(s.Home, s.Home+"-moved"))
			s.must(os.Symlink(s.Home+"-moved", s.Home))
			return s.Project, ""
		},
		"database is a link": func(s *scene) (string, string) {
			s.must(os.Symlink(s.path("docs/kept.db"), filepath.Join(s.Home, "squadls.db")))
			return s.Project, ""
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, "", map[string]string{"docs/style.md": "# Style\n"})
			folder, more := arrange(s)
			config := testbed.ScriptedConfig(s.model.URL()) + more
			s.must(s.Configure(config))
			s.mustRun("tool", "call", "squad_create", fmt.Sprintf(`{"slug": "crew", "name": "Crew", "project_path": %q}`, s.Project))
			w := s.window(folder)
			wantText(t, w.callTool("wiki_search", object{"query": "style"}).Text, "style.md")

			// What is new in the home is still noticed.
			w.reloaded("skills", func() { s.save(filepath.Join(s.Home, "skills/lint/SKILL.md"), skillText("lint", "New")) }, w.hasSkills("lint: New"))
			w.reloaded("wiki", func() { s.save(filepath.Join(s.Home, "wiki/pages/mine.md"), "# Mine\n") }, func() bool { return len(w.symbols("Mine")) > 0 })
			for _, tool := range []string{"first", "second"} {
				w.reloaded("config", func() { s.save(filepath.Join(s.Home, "config.toml"), config+"[tools."+tool+"]\ncommand = ['cat']\n") }, func() bool { return w.hasTool(tool) })
			}

			database, err := filepath.EvalSymlinks(filepath.Join(s.Home, "squadls.db"))
			s.must(err)
			indexes, err := filepath.Glob(filepath.Join(s.Home, "cache", "*.db"))
			s.must(err)
			for _, path := range []string{database, database + "-wal", database + "-shm", filepath.Dir(database), s.Home, indexes[0], filepath.Dir(indexes[0])} {
				if inotifyWatches(s, w.server.Process.Pid, path) {
					t.Errorf("%s is watched", path)
				}
			}
			if !t.Failed() {
				s.until("the config itself is watched", func() bool { return inotifyWatches(s, w.server.Process.Pid, filepath.Join(s.Home, "config.toml")) })
			}
		})
	}
}
