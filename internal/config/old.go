package config

// Load reads a home's config. A home without one has the defaults.
func Load(home string) (Config, error) {
	loaded := Places{Home: home}.Read()
	return loaded.Config, loaded.Err
}
