package handlers

import (
	"context"
	"maps"
	"os"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"squadls/internal/fault"
	"squadls/internal/fileuri"
	"squadls/internal/paths"
	"squadls/squads/tasks"
	"squadls/workspace"
)

// A project is a workspace that the session has used. It stays open after the
// editor removes its folder, since a request may still be at work in it.
type project struct {
	workspace    *workspace.Workspace
	stopWatching context.CancelFunc // nil while its tasks are not shown
}

// open returns the workspace at root, and shows its tasks from now on.
func (s *Session) open(root string) *workspace.Workspace {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.openLocked(root)
}

// shows reports whether the task belongs to a project whose tasks the session shows.
func (s *Session) shows(task tasks.Task) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.projects[string(task.Workspace)]
	return p != nil && p.stopWatching != nil
}

func (s *Session) projectAt(root string) *project {
	if s.projects[root] == nil {
		opened := workspace.Open(root, s.options)
		opened.Tasks().Notify = func(message string) { s.show(protocol.MessageTypeWarning, message) }
		s.projects[root] = &project{workspace: opened}
	}
	return s.projects[root]
}

func (s *Session) openLocked(root string) *workspace.Workspace {
	p := s.projectAt(root)
	if p.stopWatching == nil {
		ctx, stop := context.WithCancel(s.ctx)
		p.stopWatching = stop
		p.workspace.ExpectWatch()
		s.work.Go(func() { s.reload(ctx, p.workspace) })
		s.work.Go(func() { s.watch(ctx, p) })
	}
	return p.workspace
}

func (s *Session) didChangeFolders(params protocol.DidChangeWorkspaceFoldersParams) error {
	for _, folder := range params.Event.Removed {
		s.removeFolder(paths.Real(folder.URI.FsPath()))
	}
	for _, folder := range params.Event.Added {
		s.addFolder(folder.URI)
	}
	return s.initialized(struct{}{})
}

func (s *Session) addFolder(folder uri.URI) {
	if root := paths.Real(folder.FsPath()); folder.IsFile() && !slices.Contains(s.folders, root) {
		s.folders = append(s.folders, root)
	}
}

func (s *Session) removeFolder(root string) {
	s.folders = slices.DeleteFunc(s.folders, func(folder string) bool { return folder == root })
	if p, ok := s.projects[root]; ok && p.stopWatching != nil {
		p.stopWatching()
		p.stopWatching = nil
		s.notify(tasksDidReset, asJSON{tasksDidResetParams{fileuri.Path(root)}})
	}
	maps.DeleteFunc(s.tasks, func(_ string, task *shownTask) bool { return string(task.Workspace) == root })
	s.publishAll()
	s.publishClosed()
}

// rootOf returns the innermost folder that holds path, or else the project around it.
func (st state) rootOf(path string) string {
	root := ""
	for _, folder := range st.folders {
		if _, inside := paths.Within(folder, path); inside && len(folder) > len(root) {
			root = folder
		}
	}
	if root == "" {
		return workspace.RootOf(path)
	}
	return root
}

// rootOfTask returns the task's folder if the task is shown. Any other folder can look it up.
func (st state) rootOfTask(id string) (string, error) {
	if task, ok := st.tasks[id]; ok {
		return string(task.Workspace), nil
	}
	return st.defaultRoot()
}

// defaultRoot returns the first folder. An editor with none gets the project
// of an open file, or else the folder that it started the server in.
func (st state) defaultRoot() (string, error) {
	if len(st.folders) > 0 {
		return st.folders[0], nil
	}
	for _, name := range slices.Sorted(maps.Keys(st.files)) {
		if f := st.files[name]; !f.isTaskDocument() {
			return workspace.RootOf(f.path), nil
		}
	}
	dir, err := os.Getwd()
	return paths.Real(dir), err
}

// isEmpty reports whether the default root is only the folder that the server happened to start in, which may be the whole disk.
func (st state) isEmpty() bool { return len(st.folders) == 0 && len(st.files) == 0 }

// roots returns the editor's folders, or else the default.
func (st state) roots() ([]string, error) {
	if len(st.folders) > 0 {
		return st.folders, nil
	}
	root, err := st.defaultRoot()
	return []string{root}, err
}

// namedRoot returns the folder that a request's workspace parameter names.
func namedRoot(name string) (string, error) {
	folder, err := uri.ParseStrict(name)
	if err != nil || !folder.IsFile() {
		return "", fault.Invalid.Errorf("workspace must be a folder's file URI, not %q", name)
	}
	root := paths.Real(folder.FsPath())
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return "", fault.NotFound.Errorf("there is no folder %s", root)
	}
	return root, nil
}
