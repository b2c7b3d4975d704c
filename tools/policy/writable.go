package policy

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squadls/internal/fault"
	"squadls/internal/paths"
	"squadls/internal/process"
	"squadls/tools"
)

// writable lists the folders in which the caller's commands may write. It is never nil.
func (p Policy) writable(c tools.Caller) ([]string, error) {
	folders := []string{}
	if !c.ReadOnly && c.Dir != "" {
		folders = append(folders, c.Dir)
	}
	if c.Scratch != "" {
		folders = append(folders, c.Scratch)
	}
	if p.Writable == nil {
		return append(folders, p.caches(c)...), nil
	}
	for _, entry := range p.Writable {
		if entry == Defaults {
			folders = append(folders, p.caches(c)...)
			continue
		}
		folder := filepath.Clean(paths.ExpandTo(process.Getenv(c.Env, "HOME"), entry))
		if !filepath.IsAbs(folder) {
			if strings.HasPrefix(entry+"/", "~/") {
				return nil, fault.BadConfig.Errorf("policy.writable lists %q, but HOME is not set; give the whole path", entry)
			}
			if filepath.IsLocal(folder) {
				// Dir's own rule decides. One of its own could follow a link that an agent made.
				continue
			}
			folder = filepath.Join(c.Dir, folder)
		}
		if held := p.heldBy(folder); held != "" {
			return nil, fault.BadConfig.Errorf("policy.writable lists %q, which would let commands change %s; list only the folders that they need, such as a build cache", entry, held)
		}
		if _, inside := paths.Within(paths.Real(c.Dir), paths.Real(folder)); inside {
			continue
		}
		if _, err := os.Stat(folder); err != nil {
			if err := os.MkdirAll(folder, 0o700); err != nil {
				return nil, fmt.Errorf("policy.writable lists %q, which cannot be made (%w); correct or remove it", entry, err)
			}
		}
		folders = append(folders, folder)
	}
	return folders, nil
}

// heldBy returns the workspace or the squadls home if it lies in folder.
func (p places) heldBy(folder string) string {
	folder = paths.Real(folder)
	for _, place := range []string{p.workspace, p.home} {
		if _, inside := paths.Within(folder, paths.Real(place)); inside && place != "" {
			return place
		}
	}
	return ""
}

// caches returns the build caches that exist, after making those that the
// project needs, since the sandbox can allow only what is there.
func (p Policy) caches(c tools.Caller) []string {
	var folders []string
	for _, chain := range toolchains(c.Env) {
		used := slices.ContainsFunc(chain.manifests, func(name string) bool { return exists(filepath.Join(c.Dir, name)) })
		for _, folder := range chain.caches {
			if !filepath.IsAbs(folder) || !used && !exists(folder) || p.heldBy(folder) != "" {
				continue
			}
			if _, inside := paths.Within(paths.Real(p.workspace), paths.Real(folder)); inside {
				continue
			}
			if os.MkdirAll(folder, 0o755) == nil {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

type toolchain struct{ manifests, caches []string }

// toolchains lists caches alone: no folder from which the user's own shell
// takes programs or settings. A path that is not absolute is unknown.
func toolchains(env []string) []toolchain {
	dir := func(variable string, fallback ...string) string {
		return cmp.Or(process.Getenv(env, variable), filepath.Join(fallback...))
	}
	home := dir("HOME")
	cache := dir("XDG_CACHE_HOME", home, ".cache")
	data := dir("XDG_DATA_HOME", home, ".local/share")
	gopath, _, _ := strings.Cut(dir("GOPATH", home, "go"), string(filepath.ListSeparator))
	cargo := dir("CARGO_HOME", home, ".cargo")
	gradle := dir("GRADLE_USER_HOME", home, ".gradle")
	in, list := filepath.Join, strings.Fields
	return []toolchain{
		{list("go.mod go.work"), []string{
			dir("GOCACHE", cache, "go-build"), dir("GOMODCACHE", gopath, "pkg/mod"), in(gopath, "pkg/sumdb"), dir("GOTMPDIR"),
			dir("GOLANGCI_LINT_CACHE", cache, "golangci-lint"),
		}},
		{list("package.json"), []string{dir("npm_config_cache", dir("NPM_CONFIG_CACHE", home, ".npm")), in(cache, "node-gyp")}},
		{list("yarn.lock"), []string{dir("YARN_CACHE_FOLDER", cache, "yarn"), in(home, ".yarn/berry")}},
		{list("pnpm-lock.yaml"), []string{in(dir("PNPM_HOME", data, "pnpm"), "store"), in(cache, "pnpm")}},
		{list("bun.lock bun.lockb"), []string{dir("BUN_INSTALL_CACHE_DIR", home, ".bun/install/cache")}},
		{list("deno.json deno.jsonc"), []string{dir("DENO_DIR", cache, "deno")}},
		{list("pyproject.toml requirements.txt setup.py"), []string{dir("PIP_CACHE_DIR", cache, "pip"), dir("UV_CACHE_DIR", cache, "uv")}},
		{list("poetry.lock"), []string{dir("POETRY_CACHE_DIR", cache, "pypoetry")}},
		{list("Cargo.toml"), []string{in(cargo, "registry"), in(cargo, "git"), dir("CARGO_TARGET_DIR")}},
		{list("pom.xml"), []string{in(home, ".m2/repository"), in(home, ".m2/wrapper")}},
		{list("build.gradle build.gradle.kts settings.gradle settings.gradle.kts"), []string{
			in(gradle, "caches"), in(gradle, "wrapper"), in(gradle, "daemon"), in(gradle, "native"), in(gradle, ".tmp"),
		}},
		{list("composer.json"), []string{dir("COMPOSER_CACHE_DIR", cache, "composer")}},
		{list("build.zig"), []string{dir("ZIG_GLOBAL_CACHE_DIR", cache, "zig")}},
		{nil, []string{dir("CCACHE_DIR", cache, "ccache"), dir("NUGET_PACKAGES", home, ".nuget/packages")}},
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
