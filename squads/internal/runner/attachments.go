package runner

import (
	"cmp"
	"context"
	"fmt"

	"squadls/internal/picture"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/store"
	"squadls/squads/internal/taskstore"
	"squadls/squads/settings"
	"squadls/squads/tasks"
	"squadls/tools"
)

// Contents starts the name of each [Content].
const Contents store.Field[[]byte] = "content/"

// Content holds an attached file, or an image that an agent has read. Briefs and messages only refer to it.
func Content(id string) store.Field[[]byte] { return Contents + store.Field[[]byte](id) }

const attachmentTool = "read_attachment"

type attachmentArgs struct {
	ID     string `json:"id"`
	Offset int    `json:"offset,omitempty" jsonschema:"The byte to start at."`
	Find   string `json:"find,omitempty" jsonschema:"To list just the lines that have this text."`
}

// attachmentTool gives the rest of a text that the request had no room for.
func (r Runner) attachmentTool(a Assignment, c *conversation) tools.Tool {
	return tools.Define(tools.Spec{
		Name:        attachmentTool,
		Description: "Read or search the part of an attached text that you were not shown.",
		Effect:      tools.Read,
	}, func(ctx context.Context, args attachmentArgs) (string, error) {
		now, err := r.Folder.Settings()
		if err != nil {
			return "", err
		}
		content, err := Content(args.ID).Get(ctx, r.Task.Read(), r.Task.Task())
		if err != nil {
			return "", err
		}
		if content == nil || picture.Is(content) {
			return "", fmt.Errorf("no attached text has the id %.40q; use the one that the request gives", args.ID)
		}
		room := agent.PageRoom(window(now, a.Agent.Tier, c))
		if args.Find != "" {
			return agent.FindInText(string(content), args.Find, args.Offset, room), nil
		}
		return agent.TextPage(string(content), args.Offset, room)
	})
}

// attachedImages returns those that go with the developer's words, unless one of the models cannot see them.
func attachedImages(ctx context.Context, now settings.Snapshot, to Audience, env []string, words agent.Request) ([]picture.Image, error) {
	images := words.Attached().Images()
	if len(images) == 0 {
		return nil, nil
	}
	for i := range images {
		images[i].Name = now.Policy.Redact(images[i].Name)
	}
	return images, to.CheckSight(ctx, env)
}

// putImages is the edit that stores the data of a tool's images.
func putImages(images []picture.Image) taskstore.Edit {
	return func(ctx context.Context, q store.Queries, r *tasks.Record) error {
		for _, image := range images {
			if err := Content(image.Sum).Put(ctx, q, r.ID, image.Data); err != nil {
				return err
			}
		}
		return nil
	}
}

// loadImages reads the data of the images that lack it, which each does once in a run.
func (c *conversation) loadImages() error {
	for _, message := range c.messages {
		for i, image := range message.Images {
			if image.Data != nil {
				continue
			}
			data, err := Content(image.Sum).Get(c.task.Life, c.task.Read(), c.task.Task())
			if data == nil {
				return cmp.Or(err, fmt.Errorf("the database lacks the image %s; delegate the task again", image.Name))
			}
			message.Images[i].Data = data
		}
	}
	return nil
}
