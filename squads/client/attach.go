package client

import (
	"context"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"fmt"
	"slices"
	"strings"

	"squadls/internal/fault"
	"squadls/internal/picture"
	"squadls/internal/textfile"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/external"
	"squadls/squads/internal/llm"
	"squadls/squads/internal/runner"
	"squadls/squads/internal/store"
	"squadls/squads/settings"
	"squadls/squads/tasks"
)

// The limits of one message's attachments.
const (
	maxAttachments       = 20
	maxAttachedTextBytes = 4 << 20 // of each
)

// An upload is the attachments of one message, read and ready to store.
type upload struct {
	attachments agent.Attachments
	contents    map[string][]byte // by ID
}

// attach reads a message's files as they are now, for the agents of a brief.
func (c *Client) attach(ctx context.Context, r tasks.Record, brief runner.Brief, now settings.Snapshot, files []tasks.Attachment, editor tasks.Editor) (upload, error) {
	up := upload{contents: map[string][]byte{}}
	if len(files) > maxAttachments {
		return up, fault.TooLarge.Errorf("%d files are attached, and the limit is %d; nothing was sent", len(files), maxAttachments)
	}
	for _, file := range files {
		a, data, err := c.readAttachment(ctx, r.Workspace, now.Policy, file, editor)
		if err == nil {
			err = up.add(a, data, file, now.Policy.Redact)
		}
		if err != nil {
			return up, fmt.Errorf("nothing was sent: %w", err)
		}
	}
	images := len(up.attachments.Images())
	if images > agent.MaxAttachedImages {
		return up, fault.TooLarge.Errorf("%d images are attached, and the limit is %d; nothing was sent", images, agent.MaxAttachedImages)
	}
	audience := brief.Audience(now, r)
	up.attachments.Fit(audience.Window())
	if images == 0 || runsInFleet(r, now) { // A fleet's worker has models of its own, and checks those.
		return up, nil
	}
	return up, checkSight(ctx, audience, now)
}

// add takes a file's bytes for what they are, whatever its name.
func (up *upload) add(a agent.Attachment, data []byte, lines tasks.Attachment, redact func(string) string) error {
	if picture.Is(data) {
		image, err := picture.Read(a.Name, data)
		if err != nil {
			return err
		}
		data, image.Data = image.Data, nil
		a.ID, a.Image = image.Sum, &image
	} else {
		text, err := attachedText(a.Name, data, lines)
		if err != nil {
			return err
		}
		if lines.Line > 0 {
			a.Name += span(lines.Line, text)
		}
		text = redact(text) // Before it is cut, since half a key would not be recognised.
		data = []byte(text)
		a.ID, a.Quoted, a.Size = shortID(data), text, len(text)
	}
	if !slices.ContainsFunc(up.attachments, func(b agent.Attachment) bool { return a.ID == b.ID && a.Name == b.Name }) {
		up.attachments, up.contents[a.ID] = append(up.attachments, a), data
	}
	return nil
}

func attachedText(name string, data []byte, lines tasks.Attachment) (string, error) {
	text, isText := textfile.Text(data)
	if !isText {
		return "", fault.Invalid.Errorf("%s is a binary file; only text, and PNG, JPEG, GIF and WebP images, can be attached", name)
	}
	if lines.Line > 0 && lines.Content == nil {
		var part strings.Builder
		count := 0
		for line := range strings.Lines(text) {
			if count++; lines.Line <= count && count <= lines.EndLine {
				part.WriteString(line)
			}
		}
		if lines.Line > max(count, 1) {
			return "", fault.Invalid.Errorf("%s ends at line %d, before line %d", name, count, lines.Line)
		}
		text = part.String()
	}
	if len(text) > maxAttachedTextBytes {
		return "", fault.TooLarge.Errorf("%s has %d KiB of text, and the limit is %d KiB; attach a range of its lines", name, len(text)>>10, maxAttachedTextBytes>>10)
	}
	return text, nil
}

// span names the lines of a text that starts at the first, as in ":40-72".
func span(first int, text string) string {
	if more := strings.Count(strings.TrimSuffix(text, "\n"), "\n"); more > 0 {
		return fmt.Sprintf(":%d-%d", first, first+more)
	}
	return fmt.Sprintf(":%d", first)
}

// shortID names a text in a way that a model can copy.
func shortID(content []byte) string {
	sum := sha256.Sum256(content)
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:5]))
}

// store is the edit that gives a task the attachments.
func (up upload) store(ctx context.Context, q store.Queries, r *tasks.Record) error {
	for _, a := range up.attachments {
		r.Attach(a.Name)
		if err := runner.Content(a.ID).Put(ctx, q, r.ID, up.contents[a.ID]); err != nil {
			return err
		}
	}
	return nil
}

// checkSight fails if a model that would be sent an image is known not to take one. Only
// a running external agent says, so that is started, and given no prompt.
func checkSight(ctx context.Context, audience runner.Audience, now settings.Snapshot) error {
	env := settings.Env(ctx)
	if err := audience.CheckSight(ctx, env); err != nil {
		return err
	}
	for _, model := range audience {
		if !model.IsExternal() || model.Provider.Images != nil {
			continue
		}
		if err := withSession(ctx, model, now.Models, now.Policy, env, (*external.Session).CheckSight); errors.Is(err, llm.ErrBlind) {
			return err // If it does not start, its run will say why.
		}
	}
	return nil
}
