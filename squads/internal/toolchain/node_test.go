package toolchain

import "testing"

// builtWorkspace has a package whose tests load another's dist.
var builtWorkspace = files{
	"package.json":                 `{"workspaces": ["packages/*"]}`,
	"node_modules/!jest/index.js":  "",
	"packages/core/package.json":   `{"name": "core", "exports": {".": {"import": "./dist/index.js"}}, "scripts": {"build": "tsc"}}`,
	"packages/core/dist/!index.js": "",
	"packages/app/package.json":    `{"name": "app", "dependencies": {"core": "*"}, "scripts": {"test": "jest"}}`,
}

func TestNode(t *testing.T) {
	project := files{"package.json": `{"scripts": {"test": "jest"}, "devDependencies": {"jest": "1"}}`}
	installed := project.with(files{"node_modules/!jest/index.js": ""})
	workspace := files{"package.json": `{}`, "a/x/package.json": testsScript, "a/y/package.json": testsScript, "node_modules/!a/b": ""}
	checkDetections(t, []detection{
		{name: "npm", files: project.with(files{"package-lock.json!": ""}), setup: "npm ci", check: "npm test", ignored: "package-lock.json"},
		{name: "no lockfile", files: project, setup: "npm install", check: "npm test"},
		{name: "pnpm", files: project.with(files{"pnpm-lock.yaml": ""}), setup: "pnpm install --frozen-lockfile", check: "pnpm test"},
		{name: "yarn", files: project.with(files{"yarn.lock": ""}), setup: "yarn install --frozen-lockfile", check: "yarn test"},
		{name: "bun", files: project.with(files{"bun.lock": ""}), setup: "bun install --frozen-lockfile", check: "bun run test"},
		{
			name:  "Plug'n'Play",
			files: project.with(files{"yarn.lock": "__metadata:\n", ".pnp.cjs!": "// @generated\n", ".yarn/cache/!a.zip": ""}),
			setup: "yarn install --immutable", check: "yarn test", ignored: ".yarn/cache/",
		},
		{name: "installed", files: installed, check: "npm test", installed: "node_modules"},
		{name: "only a cache", files: project.with(files{"node_modules/!.cache/x": ""}), setup: "npm install", check: "npm test", installed: "node_modules"},
		{name: "placeholder", files: files{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}},
		{name: "broken", files: files{"package.json": "{"}},
		{
			name:  "pnpm workspace",
			files: workspace.with(files{"pnpm-workspace.yaml": "packages:\n- a/*\n"}), check: "pnpm --recursive run test", installed: "node_modules",
		},
		{
			name:  "yarn workspace",
			files: workspace.with(files{"package.json": `{"workspaces": {"packages": ["./a/**", "!a/y"]}}`, "yarn.lock": ""}),
			check: "(cd ./a/x && yarn test)", installed: "node_modules",
		},
		{
			name:  "sibling",
			files: files{"package.json": `{"dependencies": {"a": "link:../a", "b": "file:../b"}}`, "../a/package.json": "", "../b/x": ""},
			setup: "npm install", siblings: "../a",
		},
		{
			name:     "npm link",
			files:    files{"package.json": `{"dependencies": {"a": "1"}}`, "../a/package.json": "", "node_modules/!a": "-> ../../a"},
			siblings: "../a", installed: "node_modules",
		},
		{
			name: "injected member",
			files: files{
				"package.json": `{"workspaces": ["a"], "dependencies": {"a": "workspace:*"}}`, "a/package.json": `{"name": "a"}`,
				"node_modules/!a": "-> .pnpm/a/node_modules/a", "node_modules/!.pnpm/a/node_modules/a/package.json": "",
			},
			doubt: "node_modules/a is a copy", installed: "node_modules",
		},
		{
			name:  "copied folder",
			files: files{"package.json": `{"dependencies": {"a": "file:a"}}`, "a/package.json": "", "node_modules/!a/package.json": ""},
			doubt: "node_modules/a is a copy", installed: "node_modules",
		},
	})
}

func TestNodeBuildsWhatTestsLoad(t *testing.T) {
	const dist, modules, each = "packages/core/dist/", "node_modules", "npm test --workspaces --if-present"
	alone := func(test string) files {
		return files{
			"package.json":   `{"name": "lib", "main": "dist/index.js", "scripts": {"build": "tsc", "test": "tsc --noEmit && vitest"}}`,
			"dist/!index.js": "", "test/a.test.ts": test,
		}
	}
	checkDetections(t, []detection{
		{name: "another package", files: builtWorkspace, check: "(cd ./packages/core && npm run build) && " + each, ignored: dist, installed: modules},
		{name: "from a member", files: builtWorkspace, dir: "packages/app", check: "(cd ../core && npm run build) && npm test", ignored: dist, installed: modules},
		{
			name:  "the script builds",
			files: builtWorkspace.with(files{"package.json": `{"workspaces": ["packages/*"], "scripts": {"pretest": "npm run build", "test": "jest"}}`}),
			check: "npm test", ignored: dist, installed: modules,
		},
		{
			name:  "under make",
			files: builtWorkspace.with(files{"Makefile": "test:\n"}), check: "(cd ./packages/core && npm run build) && make test", ignored: dist, installed: modules,
		},
		{
			name:  "no way to build",
			files: builtWorkspace.with(files{"packages/core/package.json": `{"name": "core", "main": "dist/index.js"}`}),
			check: each, doubt: dist, ignored: dist, installed: modules,
		},
		{name: "source only", files: alone(`import {a} from "../src"`), check: "npm test"},
		{
			name:  "under make, which may not run the script that builds",
			files: builtWorkspace.with(files{"Makefile": "test:\n", "package.json": `{"workspaces": ["packages/*"], "scripts": {"test": "npm run build && jest"}}`}),
			check: "(cd ./packages/core && npm run build) && make test", ignored: dist, installed: modules,
		},
		{name: "by path", files: alone(`import {a} from "../dist/index.js"`), check: "npm run build && npm test", ignored: "dist/"},
		{name: "by name", files: alone(`import {a} from "lib"`), check: "npm run build && npm test", ignored: "dist/"},
		{name: "by folder", files: alone(`require('..')`), check: "npm run build && npm test", ignored: "dist/"},
		{name: "a secret as an entry point", files: files{"package.json": `{"exports": ["./.env", "./config.local.js", "./a.yml"]}`, ".env!": "", "config.local.js!": "", "a.yml!": ""}},
	})
}

func TestPnpmStoreMoves(t *testing.T) {
	for before, want := range map[string]string{
		"a: 1\nstoreDir: /home/me/store/v3\nb: 2\n":       "a: 1\nstoreDir: \"/task/v3\"\nb: 2\n",
		"{\n  \"storeDir\": \"/home/me/store/v10\",\n}\n": "{\n  \"storeDir\": \"/task/v10\",\n}\n",
	} {
		p := files{"node_modules/!.modules.yaml": before}.create(t)
		must(t, Prepare(Copy{Top: p.Top, Dir: p.Top, PnpmStore: "/task"}, Detect(p)))
		if got := read(p.Top, "node_modules/.modules.yaml"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
