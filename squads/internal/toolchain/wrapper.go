package toolchain

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"squadls/internal/lazy"
	"squadls/internal/paths"
)

// A wrapper is a script in a project that downloads the version of Maven or Gradle that it is built with.
type wrapper struct {
	script, program, settings, jar string
	needsJar                       bool   // whether the script cannot download that too
	homeVariable, home             string // where the user's downloads are
}

var distribution = lazy.Regexp(`(?m)^\s*distributionUrl\s*=.*/([^/\s]+?)(?:-bin|-all)?\.(?:zip|tar\.gz)\s*$`)

// command prefers the wrapper, unless it cannot run or the user evidently does without it.
func (w wrapper) command(p *part, f folder) string {
	if p.program = w.program; !f.has(w.script) {
		return w.program
	}
	env, script := environment(f.Env), f.join(w.script)
	version := distribution().FindStringSubmatch(f.read(w.settings))
	hasJar := paths.Exists(f.abs(w.jar))
	if version == nil || w.needsJar && !hasJar || strings.Contains(head(f.abs(w.script)), "\r") {
		p.because("%s: %s lacks its files, or has Windows line breaks", w.program, script)
		return w.program
	}
	downloads := filepath.Join(cmp.Or(env.get(w.homeVariable), filepath.Join(env.home(), w.home)), "wrapper", "dists", version[1])
	if env.program(w.program) != "" && !paths.Exists(downloads) && !paths.Exists(downloads+"-bin") && !paths.Exists(downloads+"-all") {
		p.because("%s: it is installed, and you have never run %s", w.program, script)
		return w.program
	}
	p.program = ""
	p.because("%s: it pins the version", script)
	for _, name := range []string{w.settings, w.jar} {
		if f.ignored(name) != "" && paths.Exists(f.abs(name)) {
			p.Needs.Ignored = append(p.Needs.Ignored, f.join(name))
		}
	}
	if info, err := os.Stat(f.abs(w.script)); err == nil && info.Mode()&0o100 == 0 {
		return "sh ./" + w.script
	}
	return "./" + w.script
}
