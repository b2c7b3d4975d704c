package toolchain

import (
	"strings"

	"squadls/internal/lazy"
)

type gradle struct{ asIs }

var gradleWrapper = wrapper{
	script: "gradlew", program: "gradle", settings: "gradle/wrapper/gradle-wrapper.properties", jar: "gradle/wrapper/gradle-wrapper.jar",
	needsJar: true, homeVariable: "GRADLE_USER_HOME", home: ".gradle",
}

var (
	gradleSettings = []string{"settings.gradle.kts", "settings.gradle"}
	// includedFolder finds the folders of other builds, and of projects that lie elsewhere.
	includedFolder = lazy.Regexp(`(?m)^(?:[^/\n]*?)(?:\bincludeBuild|\.projectDir\s*=\s*(?:new File|File|file))\s*\(?\s*(?:(?:settingsDir|rootDir)\s*,\s*)?["']([^"'$]+)["']`)
)

func (gradle) layout() layout {
	return layout{
		manifests: append([]string{"build.gradle.kts", "build.gradle"}, gradleSettings...),
		lockfiles: []string{"gradle.lockfile", "libs.versions.toml"},
	}
}

func (g gradle) detect(f folder) (p part) {
	manifest := f.first(g.layout().manifests...)
	if manifest == "" {
		return p
	}
	root := f
	for level := range f.upward() {
		if (maven{}).builds(level) {
			return p // Both would run the same tests.
		}
		if level.first(gradleSettings...) != "" {
			root = level
			break
		}
	}
	p.because("Gradle: %s", f.join(manifest))
	command := gradleWrapper.command(&p, root) + " --no-daemon"
	if root != f {
		command += " --project-dir " + quote("./"+root.to(f.name))
	}
	// Gradle would repeat a test's last result although a file that it reads, and does not declare, has changed.
	p.Check, p.Build, p.Compiles = f.run(root, command+" --no-build-cache cleanTest test"), f.run(root, command+" testClasses"), true
	if settings := root.first(gradleSettings...); settings != "" {
		for _, match := range includedFolder().FindAllStringSubmatch(root.read(settings), -1) {
			p.follow(f.survey, root.abs(settings), match[1], g.layout().manifests...)
		}
	}
	return p
}

// adapt keeps agents' commands from leaving a daemon, or using one that runs outside their sandbox.
func (gradle) adapt(_ Copy, env *environment) {
	env.set("GRADLE_OPTS", strings.TrimSpace(env.get("GRADLE_OPTS")+" -Dorg.gradle.daemon=false"))
}
