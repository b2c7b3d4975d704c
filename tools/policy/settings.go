package policy

import "slices"

// Defaults is the entry of a list that stands for that list's default.
const Defaults = "..."

// Settings is the [policy] table of the config.
type Settings struct {
	Ask               []string `toml:"ask"`
	ProtectedPaths    []string `toml:"protected_paths"`
	ShellAllow        []string `toml:"shell_allow"`
	ShellDeny         []string `toml:"shell_deny"`
	MaxCallsPerMinute int      `toml:"max_calls_per_minute"`
	Redact            bool     `toml:"redact"`
	Sandbox           bool     `toml:"sandbox"`
	// These three are nil for their defaults, which depend on the machine.
	Readable []string `toml:"readable"`
	Writable []string `toml:"writable"`
	Hosts    []string `toml:"hosts"`

	Sockets             []string `toml:"sockets"`
	Env                 []string `toml:"env"`
	MaxMemoryMB         int      `toml:"max_memory_mb"`
	MaxDiskMB           int      `toml:"max_disk_mb"`
	MaxProcesses        int      `toml:"max_processes"`
	AllowPrivateNetwork bool     `toml:"allow_private_network"`
	// Withheld names the variables that hold MCP servers' tokens. It is no key of the config.
	Withheld []string `toml:"-"`
}

// Expanded returns the settings with [Defaults] spelled out, where the default is a plain list.
func (s Settings) Expanded() Settings {
	expand := func(list, defaults []string) []string {
		if at := slices.Index(list, Defaults); at >= 0 {
			return slices.Concat(list[:at], defaults, list[at+1:])
		}
		return list
	}
	usual := DefaultSettings()
	s.Ask, s.ProtectedPaths = expand(s.Ask, usual.Ask), expand(s.ProtectedPaths, usual.ProtectedPaths)
	return s
}

// DefaultSettings returns the settings of an empty config.
func DefaultSettings() Settings {
	return Settings{
		Ask: []string{"github", "skill_install", "check_update", "squad_delete"},
		ProtectedPaths: []string{
			".env", ".env.*", "!.env.example", "!.env.sample", "!.env.template",
			"id_rsa*", "id_ecdsa*", "id_ed25519*", "!id_*.pub",
			".netrc", ".pypirc", ".git-credentials",
		},
		MaxCallsPerMinute: 600, Redact: true, Sandbox: true,
		MaxMemoryMB: 32768, MaxDiskMB: 51200, MaxProcesses: 4096,
	}
}
