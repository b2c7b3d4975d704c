package testbed

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"squadls/squads/settings"
	"squadls/workspace/config"
)

// unsetKey matches the keys that the encoder writes and the user did not. Some are invalid as zero.
var unsetKey = regexp.MustCompile(`(?m)^\s*\w+ = (""|0)$`)

var networkVariable = regexp.MustCompile(`(?i)^(https?_proxy|no_proxy|ssl_cert_file|ssl_cert_dir)=`)

// UseRealModel gives the bed the user's providers, their keys and the proxy that leads
// to them, and no other setting. The tables in more are added to the config.
func (b *Bed) UseRealModel(model, more string) error {
	home, err := config.Home()
	if err != nil {
		return err
	}
	own := config.Places{Home: home}.Read()
	if own.Err != nil {
		return own.Err
	}
	file, err := toml.Marshal(map[string]any{"model": model, "providers": own.Providers})
	if err != nil {
		return err
	}
	others := own.WithoutKeys(os.Environ())
	b.Env = append(b.Env, slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return slices.Contains(others, entry) && !networkVariable.MatchString(entry) || strings.HasPrefix(entry, settings.DatabaseVariable+"=") // The bed has its own.
	})...)
	return b.Configure(unsetKey.ReplaceAllString(string(file), "") + "\n" + more)
}
