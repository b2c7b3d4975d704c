package client

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"squadls/internal/fault"
	"squadls/internal/fileguard"
	"squadls/internal/paths"
	"squadls/internal/picture"
	"squadls/internal/shorten"
	"squadls/squads/editors"
	"squadls/squads/internal/agent"
	"squadls/squads/internal/change"
	"squadls/squads/settings"
	"squadls/squads/tasks"
	"squadls/tools"
	"squadls/tools/confine"
	"squadls/tools/policy"
)

// readAttachment returns a file as the user sees it, with any editor's unsaved edits, if agents may have it.
func (c *Client) readAttachment(ctx context.Context, workspace string, rules policy.Policy, given tasks.Attachment, editor tasks.Editor) (a agent.Attachment, data []byte, err error) {
	path := given.Path
	if path == "" {
		return agent.Attachment{Name: shorten.Sentence(given.Name), Outside: true}, given.Content, nil
	}
	if err := checkAttachable(ctx, workspace, rules, path); err != nil {
		return a, nil, err
	}
	file := paths.Real(path)
	name, inside := within(workspace, file)
	if !inside {
		name = filepath.Base(path)
	}
	a = agent.Attachment{Name: change.Name(name), Outside: !inside}
	if given.Content != nil {
		return a, given.Content, nil
	}

	data, err = readRegular(path)
	buffer := editors.Buffers(ctx, c.source.Home, file, editor, false)[file]
	switch {
	case !buffer.Edited, picture.Is(data), err != nil && fault.KindOf(err) != fault.NotFound:
		return a, data, err
	case buffer.Undecoded && buffer.Text == "":
		return a, nil, fault.Invalid.Errorf("%s has unsaved edits in %s, which does not answer; save it first", path, buffer.Elsewhere)
	}
	return a, []byte(buffer.Text), nil
}

func checkAttachable(ctx context.Context, workspace string, rules policy.Policy, path string) error {
	bounds, err := rules.Bound(tools.Caller{Dir: workspace})
	switch {
	case err != nil:
		return err
	case fileguard.Check(bounds.Protected, path, path) != nil:
		return fault.Invalid.Errorf("%s is protected by policy.protected_paths, so no agent may see it", path)
	case confine.Box{Policy: rules, Env: settings.Env(ctx)}.HoldsSecrets(path):
		return fault.Invalid.Errorf("%s is protected, as it is where credentials are kept; if a part of it holds none, attach a copy of that", path)
	}
	return nil
}

// readRegular refuses anything but a file, since a FIFO or a device could block for ever.
func readRegular(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fault.NotFound.Errorf("there is no file %s", path)
	case err != nil:
		return nil, fault.Invalid.Errorf("%w", err)
	case info.IsDir():
		return nil, fault.Invalid.Errorf("%s is a folder; attach the files in it", path)
	case !info.Mode().IsRegular():
		return nil, fault.Invalid.Errorf("%s is a pipe or a device; save what it gives in a file, and attach that", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.Invalid.Errorf("%w", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, tasks.MaxAttachmentBytes+1))
	if len(data) > tasks.MaxAttachmentBytes {
		return nil, fault.TooLarge.Errorf("%s is over the limit of %d MiB; attach a copy of the part that matters", path, tasks.MaxAttachmentBytes>>20)
	}
	return data, err
}
