package handlers

import (
	"context"
	"fmt"

	"go.lsp.dev/protocol"

	"squadls/internal/fileuri"
	"squadls/workspace"
)

const partsDidChange = "squadls/didChange"

type partsDidChangeParams struct {
	Workspace fileuri.Path     `json:"workspace"`
	Kinds     []workspace.Part `json:"kinds"`
}

// reload keeps a workspace's config, tools, skills and wiki live until ctx ends.
func (s *Session) reload(ctx context.Context, w *workspace.Workspace) {
	defer s.survivePanic()
	w.Watch(ctx, func(part workspace.Part) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.checkSoon(func(*file) bool { return true })
		s.publishClosed()
		if part == workspace.ConfigPart || part == workspace.ToolsPart {
			s.announceConfig(w.Snapshot().Config)
		}
		s.notify(partsDidChange, asJSON{partsDidChangeParams{fileuri.Path(w.Root()), []workspace.Part{part}}})
	}, func(cause error) {
		s.interrupt(protocol.MessageTypeWarning, fmt.Sprintf(
			"squadls cannot watch files, so it polls. Changes take a few seconds to show (%v); on Linux, raise fs.inotify.max_user_watches and max_user_instances.", cause))
	})
}
