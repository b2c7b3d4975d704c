package wiki

// Settings is the [wiki] table of a config file.
type Settings struct {
	// Dirs are the folders whose Markdown files are pages, beside the home's.
	Dirs []string `toml:"dirs"`
}

// DefaultSettings returns what applies where a config file says nothing.
func DefaultSettings() Settings { return Settings{Dirs: []string{"docs", "wiki"}} }
