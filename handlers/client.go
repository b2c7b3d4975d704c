package handlers

import (
	"context"
	"encoding/json"
	"log"
	"strings"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// answerTime is how long the client has to answer a request of ours.
const answerTime = 30 * time.Second

func (s *Session) call(method string, params, result any) error {
	ctx, cancel := context.WithTimeout(s.ctx, answerTime)
	defer cancel()
	return protocol.Call(ctx, s.client, method, params, result)
}

func (s *Session) notify(method string, params any) {
	if err := s.client.Notify(s.ctx, method, params); err != nil && s.ctx.Err() == nil {
		log.Printf("%s: %v", method, err)
	}
}

// asJSON encodes the core's types as the command line's --json does. The
// protocol's encoder follows other rules.
type asJSON struct{ value any }

func (j asJSON) MarshalJSON() ([]byte, error) { return json.Marshal(j.value) }

func (s *Session) show(kind protocol.MessageType, message string) {
	s.notify(protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{Type: kind, Message: inert(message)})
}

// showFile has the editor open a file, or else says where what it holds is. Helix
// can do so without declaring it, so every client is asked.
func (s *Session) showFile(path, what string, takeFocus bool) {
	s.showRange(path, nil, what, takeFocus)
}

func (s *Session) showRange(path string, selection *protocol.Range, what string, takeFocus bool) {
	var result protocol.ShowDocumentResult
	params := &protocol.ShowDocumentParams{URI: uri.File(path), TakeFocus: &takeFocus, Selection: selection}
	if s.call(protocol.MethodWindowShowDocument, params, &result) != nil || !result.Success {
		s.show(protocol.MessageTypeInfo, what+" is in "+path)
	}
}

// neovimRoom is what Neovim leaves of an 80-column line for a message. A longer
// one raises a "Press ENTER" prompt, which swallows the user's next key.
const neovimRoom = 54

// interrupt shows a message that may arrive while the user types.
func (s *Session) interrupt(kind protocol.MessageType, message string) {
	// No character is wider in columns than in bytes.
	if message = inert(message); s.isNeovim && len(message) > neovimRoom {
		message = strings.ToValidUTF8(message[:neovimRoom-1], "") + "…"
		if end := strings.LastIndex(message, ". "); end >= 0 {
			message = message[:end]
		}
	}
	s.show(kind, message)
}
