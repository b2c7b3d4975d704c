package confine

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"go.yaml.in/yaml/v3"

	"squadls/internal/lazy"
	"squadls/internal/paths"
)

// A settingsFile is a toolchain's, by its name in a home. A box's home gets a copy of the user's, without
// credentials, proxies or places for caches.
type settingsFile struct {
	name string
	// variable, if set, names the file in its place or, with under, the folder that the first part of name stands for.
	variable string
	under    bool
	clean    func([]byte) []byte
}

var settingsFiles = []settingsFile{
	{name: ".npmrc", variable: "NPM_CONFIG_USERCONFIG", clean: cleanLines},
	{name: ".yarnrc", clean: cleanLines},
	{name: ".yarnrc.yml", clean: cleanYAML},
	{name: ".bunfig.toml", clean: cleanTOML},
	{name: ".config/pnpm/rc", variable: "XDG_CONFIG_HOME", under: true, clean: cleanLines},
	{name: ".config/go/env", variable: "XDG_CONFIG_HOME", under: true, clean: cleanGoEnv},
	{name: "Library/Application Support/go/env", clean: cleanGoEnv},
	{name: ".config/pip/pip.conf", variable: "XDG_CONFIG_HOME", under: true, clean: cleanLines},
	{name: ".pip/pip.conf", variable: "PIP_CONFIG_FILE", clean: cleanLines},
	{name: ".config/uv/uv.toml", variable: "XDG_CONFIG_HOME", under: true, clean: cleanTOML},
	{name: ".config/mise/config.toml", variable: "XDG_CONFIG_HOME", under: true, clean: cleanTOML},
	{name: ".cargo/config.toml", variable: "CARGO_HOME", under: true, clean: cleanTOML},
	{name: ".m2/settings.xml", clean: cleanXML},
	{name: ".m2/toolchains.xml", clean: cleanXML},
	// These have keys of any name, so only known ones are kept.
	{name: ".gradle/gradle.properties", variable: "GRADLE_USER_HOME", under: true, clean: keepLines(lazy.Regexp(`^\s*org\.gradle\.(?:java\.|parallel|caching|workers)`))},
	{name: ".gitconfig", clean: keepLines(lazy.Regexp(`(?i)^\s*(?:\[(?:user|init|core)\]|(?:name|email|defaultBranch)\s*=)`))},
}

// path returns where the user has the file.
func (f settingsFile) path(b Box) string {
	given := cmp.Or(b.getenv(f.variable), b.getenv(strings.ToLower(f.variable)))
	switch _, rest, _ := strings.Cut(f.name, "/"); {
	case !filepath.IsAbs(given):
		return b.inUserHome(f.name)
	case f.under:
		return filepath.Join(given, rest)
	}
	return given
}

// readSettings returns nil if there is no such file.
func readSettings(path string) []byte {
	const maxBytes = 1 << 20
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxBytes {
		return nil
	}
	text, _ := os.ReadFile(path)
	return bytes.TrimPrefix(text, []byte("\ufeff"))
}

const (
	credentialWords = `auth|token|passw|passphrase|secret|credential|api.?key|private.?key|access.?key|login|username|otp\b|\bkey\b|extraheader`
	// placeWords are in the keys of settings that would lead a command out of its box.
	placeWords = `proxy|cache|store.?dir|prefix|target.?dir|build.?dir|folder|^env$|^rustc.wrapper$`
)

var (
	droppedKey       = lazy.Regexp(`(?i)` + credentialWords + `|` + placeWords)
	credential       = lazy.Regexp(`(?im)^[^=\n]*(?:` + credentialWords + `)[^=:>\n]*[=:>]|://[^/@\s"'<>]+@|^\s*\[?env\b`)
	lineKey          = lazy.Regexp(`^\s*("[^"]*"|\S+?)(?:\s*=|:\s|:$|\s)`)
	bareURL          = lazy.Regexp(`^\s+https?://[^\s=]*\s*$`) // goes on with the value above
	comment          = lazy.Regexp(`^\s*[#;]`)
	xmlProperties    = lazy.Regexp(`(?s)<properties>.*?</properties>`)
	xmlPlainProperty = lazy.Regexp(`<[\w.-]+>\s*(?:true|false|[\d.]{1,8}|https?://[^<?]*)\s*</[\w.-]+>`)
	certificate      = lazy.Regexp(`(?im)^\s*(?:cafile|cert|cainfo|httpsCaFilePath)\W+?(/[^"'\r\n]+)`)
	xmlComments      = lazy.Regexp(`(?s)<!--.*?-->`)
	xmlDropped       = lazy.Regexp(`(?is)<servers>.*?</servers>|<proxies>.*?</proxies>|<localRepository>[^<]*<[^>]*>|<[^<>/]*(?:` + credentialWords + `)[^<>]*>[^<]*</[^>]*>`)
)

func holdsCredential(path string) bool {
	text := readSettings(path)
	return text != nil && credential().Match(xmlComments().ReplaceAll(text, nil))
}

// isDropped keeps the registry of a scope, whatever that is called.
func isDropped(key string) bool {
	return droppedKey().MatchString(key) && !strings.HasSuffix(strings.Trim(key, `"`), ":registry")
}

func withoutLogins(text []byte) []byte { return urlLogin().ReplaceAll(text, []byte("$1")) }

func filterLines(text []byte, keep func(line []byte) bool) (kept []byte) {
	for line := range bytes.Lines(text) {
		if keep(line) {
			kept = append(kept, line...)
		}
	}
	return withoutLogins(kept)
}

func cleanLines(text []byte) []byte {
	return filterLines(text, func(line []byte) bool {
		key := lineKey().FindSubmatch(line)
		return !comment().Match(line) && (key == nil || bareURL().Match(line) || !isDropped(string(key[1])))
	})
}

func keepLines(wanted func() *regexp.Regexp) func([]byte) []byte {
	return func(text []byte) []byte { return filterLines(text, wanted().Match) }
}

func cleanGoEnv(text []byte) []byte {
	return filterLines(text, func(line []byte) bool { return len(named([]string{string(line)}, buildVariables)) > 0 })
}

func cleanXML(text []byte) []byte {
	text = xmlDropped().ReplaceAll(xmlComments().ReplaceAll(text, nil), nil)
	// A property can have any name, so only those are kept whose values are plainly no secret.
	return withoutLogins(xmlProperties().ReplaceAllFunc(text, func(all []byte) []byte {
		return slices.Concat([]byte("<properties>"), bytes.Join(xmlPlainProperty().FindAll(all, -1), nil), []byte("</properties>"))
	}))
}

// cleanYAML leaves nothing of a file that it cannot read.
func cleanYAML(text []byte) []byte {
	var table map[string]any
	if yaml.Unmarshal(text, &table) != nil {
		return nil
	}
	prune(table)
	text, _ = yaml.Marshal(table)
	return withoutLogins(text)
}

// cleanTOML leaves nothing of a file that it cannot read.
func cleanTOML(text []byte) []byte {
	var table map[string]any
	if toml.Unmarshal(text, &table) != nil {
		return nil
	}
	prune(table)
	text, _ = toml.Marshal(table)
	return withoutLogins(text)
}

func prune(table map[string]any) {
	for key, value := range table {
		inner, isTable := value.(map[string]any)
		list, _ := value.([]map[string]any)
		switch {
		case key == "env", !isTable && isDropped(key): // A table's name may be a mirror's, and say anything.
			delete(table, key)
		case isTable:
			prune(inner)
		}
		for _, inner := range list {
			prune(inner)
		}
	}
}

// harmlessSettings returns the user's files that have no credential. Cargo and
// Yarn look for them in each folder above the work folder, and fail if they cannot read one.
func (b Box) harmlessSettings() (files []string) {
	for _, name := range []string{".npmrc", ".yarnrc", ".yarnrc.yml", ".cargo/config.toml", ".editorconfig"} {
		if path := b.inUserHome(name); paths.Exists(path) && !holdsCredential(path) {
			files = append(files, path)
		}
	}
	return files
}

// certificates returns the files of authorities that the settings name.
func (b Box) certificates() (paths []string) {
	for _, match := range certificate().FindAllStringSubmatch(b.settingsText(), -1) {
		if path := strings.TrimSpace(match[1]); !strings.HasPrefix(path, "/etc/") && !bytes.Contains(readSettings(path), []byte("PRIVATE KEY")) {
			paths = append(paths, path)
		}
	}
	return paths
}
