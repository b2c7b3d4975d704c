package skills

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"squadls/internal/digest"
	"squadls/internal/lazy"
)

// DataVariable stands for a folder in which the skills of a plugin keep what must outlast a task and an update.
const DataVariable = "CLAUDE_PLUGIN_DATA"

var (
	dataReference = lazy.Regexp(reference(DataVariable))
	notInAName    = lazy.Regexp(`[^\pL\pN_-]`)
)

// TaskData returns the folder, if a skill may need one, that holds the plugins' data for the workspace's tasks.
func (c *Catalogue) TaskData() []string {
	if !slices.ContainsFunc(c.usable, (*entry).mayKeepData) {
		return nil
	}
	dir := c.dataFolder(true)
	if os.MkdirAll(dir, 0o700) != nil {
		return nil // A command that needs it will say so.
	}
	return []string{dir}
}

func (e *entry) mayKeepData() bool {
	_, isPlugins := pluginRoot(filepath.Dir(e.path))
	return isPlugins || e.namesData
}

// dataFolder keeps each project's tasks apart, since what one leaves may be run by the next.
func (c *Catalogue) dataFolder(inTask bool) string {
	owner := "user"
	if inTask {
		owner = "tasks-" + digest.Of(c.workspace)[:16]
	}
	return filepath.Join(c.home, "plugin-data", owner)
}

// makeData returns what DataVariable means for the skill in dir, which it shares with the others of its plugin.
func makeData(dataFolder, dir string) string {
	var manifest struct{ Name string }
	root, _ := pluginRoot(dir)
	text, _ := readText(filepath.Join(root, PluginManifest), os.Stat, os.Open)
	_ = json.Unmarshal([]byte(text), &manifest) // With no name, the skill has a folder to itself.
	data := filepath.Join(dataFolder, notInAName().ReplaceAllString(cmp.Or(manifest.Name, filepath.Base(dir)), "-"))
	_ = os.MkdirAll(data, 0o700) // A command that needs it will say so.
	return data
}
