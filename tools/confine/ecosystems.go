package confine

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"squadls/internal/lazy"
	"squadls/internal/paths"
)

// An ecosystem is a package manager's part in the sandbox.
type ecosystem struct {
	name string
	// manifests show that a project uses it, and programs that a command does.
	manifests, programs string
	caches              []userCache
	// download fetches a small package and runs none of it, to show which hosts the user's settings lead to.
	download string
}

// A userCache is one that the project's starts from.
type userCache struct {
	name string // in a home
	// variable, if the user has set it, names the folder that stands for the start of name, up to rest.
	variable, rest string
	fixed          func() *regexp.Regexp // matches the names of files that never change
}

var anyFile = lazy.Regexp(``)

var ecosystems = []ecosystem{
	{
		name: "go", manifests: "go.mod go.work", programs: "go",
		caches:   []userCache{{"go/pkg/mod/cache/download", "GOMODCACHE", "cache/download", lazy.Regexp(`\.(?:zip|mod|info)$`)}},
		download: "GOVCS='*:off' GOFLAGS= go mod download github.com/google/uuid@v1.6.0",
	},
	{
		name: "npm", manifests: "package.json", programs: "npm npx pnpm bun corepack opencode",
		caches: []userCache{
			{".npm/_cacache/content-v2", "npm_config_cache", "_cacache/content-v2", anyFile},
			{".cache/node/corepack/v1", "COREPACK_HOME", "v1", anyFile},
		},
		download: "npm pack --fetch-retries 0 --ignore-scripts --no-update-notifier ms@2.1.3",
	},
	{
		name: "yarn", manifests: "yarn.lock", programs: "yarn",
		caches:   []userCache{{".yarn/berry/cache", "YARN_GLOBAL_FOLDER", "cache", lazy.Regexp(`\.zip$`)}},
		download: "echo {} >package.json && yarn add --ignore-scripts ms@2.1.3 || yarn add --mode skip-build ms@2.1.3",
	},
	{
		name: "python", manifests: "pyproject.toml requirements.txt setup.py", programs: "pip pip3 uv uvx poetry tox",
		caches:   []userCache{{".cache/pip/http-v2", "PIP_CACHE_DIR", "http-v2", anyFile}},
		download: "python3 -m pip download --retries 1 --disable-pip-version-check --no-deps --only-binary :all: six || uv pip install --target t --no-deps --only-binary :all: six",
	},
	{
		name: "cargo", manifests: "Cargo.toml", programs: "cargo",
		caches: []userCache{
			{".cargo/registry/cache", "CARGO_HOME", "registry/cache", lazy.Regexp(`\.crate$`)},
			{".cargo/registry/index", "CARGO_HOME", "registry/index", lazy.Regexp(`\.(?:pack|idx)$`)},
		},
		download: `cargo init --name probe --vcs none && echo 'itoa = "1"' >>Cargo.toml && CARGO_NET_RETRY=0 cargo fetch`,
	},
	{
		name: "maven", manifests: "pom.xml", programs: "mvn mvnw",
		caches: []userCache{
			{".m2/repository", "", "", lazy.Regexp(`\.(?:jar|pom|sha1|zip|gz)$`)},
			{".m2/wrapper/dists", "MAVEN_USER_HOME", "wrapper/dists", lazy.Regexp(`\.(?:jar|zip|so)$|^mvn$`)},
		},
		download: "mvn --batch-mode org.example:none:0:none",
	},
	{
		name: "gradle", manifests: "build.gradle build.gradle.kts settings.gradle settings.gradle.kts", programs: "gradle gradlew",
		caches:   []userCache{{".gradle/wrapper/dists", "GRADLE_USER_HOME", "wrapper/dists", lazy.Regexp(`\.(?:jar|zip)$`)}},
		download: "mvn --batch-mode org.example:none:0:none",
	},
}

// usedIn looks at the top of a folder, and one level down.
func (e ecosystem) usedIn(dir string) bool {
	entries, _ := os.ReadDir(dir)
	manifests := strings.Fields(e.manifests)
	return slices.ContainsFunc(entries[:min(len(entries), 100)], func(entry os.DirEntry) bool {
		return entry.IsDir() && slices.ContainsFunc(manifests, func(name string) bool { return paths.Exists(dir, entry.Name(), name) })
	}) || slices.ContainsFunc(manifests, func(name string) bool { return paths.Exists(dir, name) })
}

func (e ecosystem) usedBy(command string) bool {
	programs := strings.Fields(e.programs)
	return slices.ContainsFunc(strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()/'\"", r) }), func(word string) bool {
		return slices.Contains(programs, word)
	})
}

func (c userCache) path(b Box) string {
	if given := b.getenv(c.variable); filepath.IsAbs(given) {
		return filepath.Join(given, c.rest)
	}
	if rest, ofGo := strings.CutPrefix(c.name, "go/"); ofGo && filepath.IsAbs(b.getenv("GOPATH")) {
		return filepath.Join(filepath.SplitList(b.getenv("GOPATH"))[0], rest)
	}
	return b.inUserHome(c.name)
}
