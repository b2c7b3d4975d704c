package skills

// Settings are the [skills] table of the config file.
type Settings struct {
	// Dirs are folders to load skills from, besides the usual ones.
	Dirs []string `toml:"dirs"`
	// RegistryURL is where to search for skills to install.
	RegistryURL string `toml:"registry_url"`
}

// DefaultSettings returns the settings that apply when none are given.
func DefaultSettings() Settings {
	return Settings{RegistryURL: "https://skills.sh"}
}
