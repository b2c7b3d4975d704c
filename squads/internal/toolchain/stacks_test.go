package toolchain

import "testing"

func TestGo(t *testing.T) {
	const test = "go test ./..."
	replacing := func(target string) files {
		return goModule.with(files{"go.mod": "module app\nreplace x => " + target + "\n", "../x/go.mod": "", "inner/go.mod": ""})
	}
	checkDetections(t, []detection{
		{name: "module", files: goModule, check: test},
		{name: "subfolder", files: goModule.with(files{"a/a.go": ""}), dir: "a", check: test},
		{name: "subfolder without Go", files: goModule.with(files{"a/a.txt": ""}), dir: "a"},
		{
			name:  "several modules",
			files: goModule.with(files{"a/b/go.mod": "", "a/b/b.go": "", "tools/go.mod": "", "tools/tools.go": ""}),
			check: test + " && (cd ./a/b && " + test + ")",
		},
		{
			name:  "ignored workspace",
			files: files{"go.work!": "use ./a\n", "a/go.mod": "", "a/a.go": "", "b/go.mod": "", "b/b.go": ""},
			check: "(cd ./a && " + test + ") && (cd ./b && GOWORK=off " + test + ")", ignored: "go.work",
		},
		{
			name:  "workspace above",
			files: goModule.with(files{"../go.work": "use (\n./project\n./x\n)\n", "../x/go.mod": ""}),
			check: test, siblings: "../go.work ../x",
		},
		{name: "another's workspace", files: goModule.with(files{"../go.work": "use ./x\n", "../x/go.mod": ""}), check: test},
		{name: "replace", files: replacing("../x"), check: test, siblings: "../x"},
		{name: "replace through a link", files: replacing("./l").with(files{"l": "-> ../x"}), check: test, siblings: "../x"},
		{name: "absolute replace", files: replacing("$TOP/../x"), check: test, read: "../x"},
		{name: "absolute replace inside", files: replacing("$TOP/inner"), check: test, doubt: "make that path relative"},
		{name: "no module there", files: replacing("../../.ssh").with(files{"../../.ssh/key": ""}), check: test},
		{name: "the home", files: replacing("../..").with(files{"../../go.mod": ""}), check: test},
		{name: "what holds the project", files: replacing("../").with(files{"../go.mod": ""}), check: test},
	})
}

func TestRust(t *testing.T) {
	const test, build = "cargo test", "cargo test --no-run"
	checkDetections(t, []detection{
		{name: "ignored lockfile", files: files{"Cargo.toml": "", "Cargo.lock!": "", "target/!x": ""}, check: test, build: build, ignored: "Cargo.lock"},
		{
			name:  "workspace",
			files: files{"Cargo.toml": "[package]\n[workspace]\nmembers = ['a']\n", "a/Cargo.toml": ""},
			check: test + " --workspace", build: test + " --workspace --no-run",
		},
		{
			name: "paths",
			files: files{
				"Cargo.toml":      "[lib]\npath = '../c'\n[target.x.dev-dependencies]\na = {path = '../a'}\n[patch.crates-io]\nb.path = '../b/crates/b'\n",
				"../a/Cargo.toml": "", "../b/Cargo.toml": "[workspace]\n", "../b/crates/b/Cargo.toml": "version.workspace = true\n", "../c/Cargo.toml": "",
			},
			check: test, build: build, siblings: "../a ../b",
		},
	})
}

func TestMavenAndGradle(t *testing.T) {
	mvnw := files{"pom.xml": "", "mvnw": "", ".mvn/wrapper/maven-wrapper.properties": "distributionUrl=x/apache-maven-3.9.9-bin.zip\n"}
	gradlew := files{"build.gradle": "", "gradlew": "", "gradle/wrapper/gradle-wrapper.properties": "distributionUrl=x/gradle-8.5-bin.zip\n"}
	checkDetections(t, []detection{
		{
			name: "both, and Gradle has been run", files: files{"pom.xml": "", "build.gradle": "", ".gradle/!x": ""},
			check: "gradle --no-daemon --no-build-cache cleanTest test", build: "gradle --no-daemon testClasses",
		},
		{name: "both", files: files{"pom.xml": "", "build.gradle": ""}, check: "mvn --batch-mode --fail-at-end test"},
		{name: "unused wrapper", files: mvnw, check: "mvn --batch-mode --fail-at-end test"},
		{name: "used wrapper", files: mvnw.with(files{"../../.m2/wrapper/dists/apache-maven-3.9.9/x": ""}), check: "./mvnw --batch-mode --fail-at-end test"},
		{
			name: "outside",
			files: files{
				"pom.xml":    `<?xml version="1.0" encoding="ISO-8859-1"?><project><parent/><modules><module>../a</module></modules></project>`,
				"../pom.xml": "<project/>", "../a/pom.xml": "",
			},
			check: "mvn --batch-mode --fail-at-end test", siblings: "../a ../pom.xml",
		},
		{
			name: "module", dir: "a",
			files: files{"pom.xml": "<project><modules><module>a</module></modules></project>", "a/pom.xml": ""},
			check: "(cd .. && mvn --batch-mode --fail-at-end test --also-make --projects a)",
		},
		{name: "wrapper without its jar", files: gradlew, check: "gradle --no-daemon --no-build-cache cleanTest test", build: "gradle --no-daemon testClasses"},
		{
			name: "included build",
			files: gradlew.with(files{
				"gradle/wrapper/gradle-wrapper.jar!": "", "settings.gradle": "includeBuild '../a'\n// includeBuild('../b')\n",
				"../a/build.gradle.kts": "", "../b/build.gradle": "", "app/build.gradle": "",
			}),
			check: "./gradlew --no-daemon --no-build-cache cleanTest test", build: "./gradlew --no-daemon testClasses", ignored: "gradle/wrapper/gradle-wrapper.jar", siblings: "../a",
		},
	})
}

func TestCMake(t *testing.T) {
	const (
		hide  = "mkdir -p .squadls-build && echo '*' >.squadls-build/.gitignore && cmake -S . -B .squadls-build"
		build = " && cmake --build .squadls-build"
		flags = " --output-on-failure --no-tests=error"
		test  = " && ctest --test-dir .squadls-build" + flags
		set   = " -DCMAKE_BUILD_TYPE=Debug -DX_BUILD_TESTS=ON -DUTILS=On"
	)
	project := files{"CMakeLists.txt": "project(x)\nenable_testing()\n"}
	checkDetections(t, []detection{
		{name: "over make", files: project.with(files{"Makefile": "test:\n"}), check: hide + build + test, build: hide + build},
		{name: "no tests", files: files{"CMakeLists.txt": "project(x)\n# enable_testing()\n", "Makefile": "test:\n"}, check: "make test"},
		{
			name: "options",
			files: files{
				"CMakeLists.txt":        "project(x)\ninclude(CTest)\noption(X_BUILD_TESTS \"\" OFF)\noption(UTILS \"\")\noption(SAME \"\" ON)\n",
				"build/!CMakeCache.txt": "CMAKE_BUILD_TYPE:STRING=Debug\nUTILS:BOOL=On\nSAME:BOOL=ON\nOTHER:BOOL=ON\n",
			},
			check: hide + set + build + test, build: hide + set + build,
		},
		{
			name: "presets",
			files: project.with(files{"out/!dev/CMakeCache.txt": "", "CMakePresets.json": `{
				"configurePresets": [{"name": "base", "binaryDir": "${sourceDir}/out/${presetName}", "inherits": "dev"},
					{"name": "ci", "inherits": "base"}, {"name": "dev", "inherits": ["base"]}],
				"testPresets": [{"name": "ci", "configurePreset": "ci"}, {"name": "unit", "configurePreset": "dev"}]}`}),
			build: "cmake --preset=dev && cmake --build ./out/dev",
			check: "cmake --preset=dev && cmake --build ./out/dev && ctest --preset=unit" + flags,
		},
	})
}

func TestRecipes(t *testing.T) {
	checkDetections(t, []detection{
		{name: "over the stack's", files: files{"Cargo.toml": "", "Makefile": "lint test: build\n"}, check: "make test"},
		{name: "over subfolders'", files: files{"Makefile": "check:\n", "web/package.json": testsScript}, check: "make check"},
		{name: "in a subfolder", files: files{"a/Cargo.toml": "", "a/Makefile": "test:\n"}, check: "(cd ./a && make test)"},
		{name: "no rule", files: goModule.with(files{"Makefile": "test := 1\ntest ::= 1\n.PHONY: test\n# test:\n"}), check: "go test ./..."},
		{name: "docker", files: goModule.with(files{"Makefile": "test:\n\tdocker compose run test\n"}), check: "go test ./..."},
		{name: "docker elsewhere", files: goModule.with(files{"Makefile": "test:\n\tgo test\nup:\n\tdocker run\n"}), check: "make test"},
		{name: "just", files: goModule.with(files{"justfile": "test *args:\n  go test\n"}), check: "just test"},
		{name: "just with an argument", files: goModule.with(files{"justfile": "test name:\n  go test\n"}), check: "go test ./..."},
		{name: "task not installed", files: goModule.with(files{"Taskfile.yml": "tasks:\n  test: go test\n"}), check: "go test ./..."},
		{name: "task", files: files{"Taskfile.yml": "tasks:\n  test: go test\n", "../../bin/task": ""}, check: "task test"},
	})
}
