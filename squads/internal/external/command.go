package external

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"squadls/internal/paths"
	"squadls/internal/process"
	"squadls/squads/internal/llm"
	"squadls/tools"
)

// Command lets an external agent have its own key, and write its own state.
func Command(model llm.Model, key string, caller tools.Caller) (command process.Command, err error) {
	command = process.Command{Dir: caller.Dir, Env: caller.Env, Writable: caller.Writable}
	if key != "" {
		command.Env = append(slices.Clip(command.Env), model.Provider.APIKeyEnv+"="+key)
	}
	if command.Writable == nil {
		return command, nil
	}
	for _, path := range model.Provider.Writable {
		path = paths.Expand(path)
		if _, missing := os.Stat(path); !filepath.IsAbs(path) {
			err = errors.Join(err, fmt.Errorf("its provider's writable has %q, which must start with / or ~/", path))
		} else if missing != nil && filepath.Ext(path) != ".json" {
			err = errors.Join(err, os.MkdirAll(path, 0o700)) // The sandbox can allow only what exists.
		}
		command.Writable = append(command.Writable, path)
	}
	return command, err
}
