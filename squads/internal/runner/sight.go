package runner

import (
	"context"
	"errors"

	"squadls/internal/picture"
	"squadls/squads/internal/llm"
	"squadls/squads/internal/workdir"
	"squadls/squads/settings"
	"squadls/squads/tasks"
	"squadls/tools"
)

const cannotSee = " Your model cannot see images, so go on without it."

// A sight keeps tools' images from a model that takes none, so that its agent can go on.
type sight struct {
	conversation *conversation
	tier         string
	folder       *workdir.Folder
	refuser      string // the model that has refused an image in this run
}

// admit returns a result's images, unless the model is known not to see. The call has still done its work, and must not be repeated.
func (s *sight) admit(ctx context.Context, now settings.Snapshot, result tools.Result) (tools.Result, []picture.Image) {
	if result.Image == nil {
		return result, nil
	}
	model, _ := now.Model(s.tier) // Asking it will say what is wrong.
	if model.Ref == s.refuser || (Audience{model}).CheckSight(ctx, s.folder.Env()) != nil {
		result.Text += cannotSee
		return result, nil
	}
	image := *result.Image
	image.Name = now.Policy.Redact(image.Name)
	return result, []picture.Image{image}
}

// learn reports whether a request that has failed is worth making again, without tools' images.
// The developer's own are never dropped.
func (s *sight) learn(model llm.Model, err error) bool {
	c := s.conversation
	if !errors.Is(err, llm.ErrBlind) || s.refuser == model.Ref || len(c.messages.AttachedImages()) > 0 {
		return false
	}
	s.refuser = model.Ref
	c.task.Announce(func(r *tasks.Record) {
		r.Log(tasks.ToolErrorEvent, c.agent, model.Ref+" cannot see images, so its agent goes on without them")
	})
	return true
}

// visible returns what the model is sent.
func (s *sight) visible(model llm.Model) []llm.Message {
	messages := s.conversation.messages.Visible()
	for i, message := range messages {
		if model.Ref == s.refuser && message.Role == llm.Tool && len(message.Images) > 0 {
			messages[i] = llm.Message{Role: llm.Tool, CallID: message.CallID, Failed: message.Failed, Text: message.Text + cannotSee}
		}
	}
	return messages
}
