export CGO_ENABLED := 0

# Tools that only development needs are installed here, outside the checkout.
TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/squadls-dev
GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := $(TOOLS)/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint

CODE_SERVER ?= $(TOOLS)/code-server-4.114.0
GGUF ?= $(TOOLS)/SmolLM2-135M-Instruct.gguf
VSCODE := editors/vscode
VSIX_TARGET := $(subst windows,win32,$(or $(GOOS),$(shell go env GOOS)))-$(subst amd64,x64,$(or $(GOARCH),$(shell go env GOARCH)))
VSIX := $(CURDIR)/bin/squadls-$(VSIX_TARGET).vsix
# Runs a command with no network but loopback.
OFFLINE := unshare --map-root-user --net sh -c 'ip link set lo up && eval "$$0"'
WITH_VSCODE := CODE_SERVER='$(CODE_SERVER)' VSIX='$(VSIX)'

.PHONY: release completions promises vet-systems eval test-model vsix screenshots lint-vscode
.PHONY: doc-sets search-questions real-projects test-stacks test-runners test-upgrade replay-merges replay-fixes fuzz test-limits test-race soak
.PHONY: build install demo test test-editors test-servers agents test-agents chaos upgrade-fixture conformance bench lint lint-lua

build: ## bin/squadls
	go build -ldflags='-s -w' -o bin/ ./cmd/squadls

install: ## into Go's bin folder
	go install -ldflags='-s -w' ./cmd/squadls

vsix: $(VSCODE)/node_modules ## the VS Code extension for GOOS and GOARCH, in bin/; needs Node.js 22
	rm -rf $(VSCODE)/bin && mkdir -p bin $(VSCODE)/bin
	$(if $(BINARY),cp '$(BINARY)' $(VSCODE)/bin/,go build -ldflags='-s -w' -o $(VSCODE)/bin/ ./cmd/squadls)
	cd $(VSCODE) && npm run --silent package -- --target $(VSIX_TARGET) --out '$(VSIX)' $(if $(VSIX_VERSION),--no-update-package-json '$(VSIX_VERSION)')

# The targets share the extension's folder, so they are built one at a time.
release: ## archives, extensions, checksums and a feed for the tag at HEAD, in dist/; needs goreleaser and Node.js 22
	rm -f bin/*.vsix
	goreleaser release --clean --parallelism 1 --timeout 1h
	mv bin/*.vsix dist/
	cd dist && ../scripts/feed.sh "$$(git describe --tags --exact-match)" > latest.json

completions: build ## for bash, zsh, fish and PowerShell, in bin/completions
	mkdir -p bin/completions
	for pair in bash:squadls.bash zsh:_squadls fish:squadls.fish powershell:squadls.ps1; do \
		bin/squadls completion $${pair%%:*} > bin/completions/$${pair#*:} || exit; done

promises: ## adds what is new to testdata/promises; it removes nothing
	SQUADLS_ADD_PROMISES=1 go test -count=1 -run Promised ./cmd ./handlers ./workspace/config ./internal/testing/e2e

# Vet compiles every library for its types alone, so optimizing them is time lost.
PACKAGES ?= ./...
vet-systems: ## PACKAGES as macOS and Windows compile them
	GOOS=darwin GOARCH=arm64 go vet -gcflags='all=-N -l' $(PACKAGES)
	GOOS=windows GOARCH=amd64 go vet -gcflags='all=-N -l' $(PACKAGES)

SHOTS := $(CURDIR)/bin/screenshots
screenshots: vsix ## every view of each editor, in bin/screenshots, and those in docs/images; needs what test-editors does
	rm -rf '$(SHOTS)' && mkdir -p '$(SHOTS)'
	$(WITH_VSCODE) SCREENSHOTS='$(SHOTS)' go test -count=1 -timeout 40m -tags editors -run 'VSCode|Neovim|Helix' ./internal/testing/e2e
	node $(VSCODE)/test/terminals.mts '$(SHOTS)'
	cp '$(SHOTS)/proof-dark.png' docs/images/vscode-review.png
	cp '$(SHOTS)/question-light.png' docs/images/vscode-question.png
	cp '$(SHOTS)/nvim-review.png' docs/images/

demo: ## with a scripted model, or MODEL=provider/name
	@go run ./internal/testing/demo -model '$(MODEL)'

eval: ## of MODEL=provider/name; FLAGS=-h lists more. Needs python3 and Node.js 22
	@go run ./internal/testing/eval -model '$(MODEL)' $(FLAGS)

# Go's test cache cannot see that the end-to-end tests depend on the binary.
test: ## needs only Go and git
	go test -count=1 -timeout 20m $(FLAGS) ./...

test-editors: vsix ## needs nvim, hx, tmux and gopls on PATH; also chromium, and code-server in CODE_SERVER
	go test -count=1 -timeout 40m -tags editors -run 'Neovim|Helix' ./internal/testing/e2e
	$(WITH_VSCODE) go test -count=1 -timeout 40m -tags editors -run VSCode ./internal/testing/e2e

test-servers: ## needs gh, goreleaser, python3, node 22, npm, pg_ctl, mcp-server-everything, mcp-inspector and acpx on PATH
	go test -count=1 -tags servers -run 'GitHub|MCPPeer|ACPPeer|Npm|ReleaseUpdates|InstallFrom|Postgres|FullDisk' -timeout 20m $(FLAGS) ./internal/testing/e2e
	go test -count=1 -tags servers -run PythonAndTypeScript ./internal/testing/eval

test-limits: ## just past each limit, under a cap on memory and time; Linux only
	go test -count=1 -tags limits -run '^TestLimits$$' ./internal/testing/e2e

# The detector writes a file for each process that races, so a detached worker's report is seen too.
RACE := $(CURDIR)/bin/race
test-race: export CGO_ENABLED := 1
test-race: ## needs a C compiler
	rm -rf '$(RACE)' && go build -race -o '$(RACE)/' ./cmd/squadls
	SQUADLS_BINARY='$(RACE)/squadls' GORACE='log_path="$(RACE)/report" atexit_sleep_ms=0' go test -race -count=1 -timeout 1h ./...; \
		status=$$?; ! grep -s '' '$(RACE)'/report.* && exit $$status

# "go test -fuzz" would instrument every library too, which takes many minutes for the model SDKs.
FUZZTIME ?= 30s
FUZZ ?= Fuzz
fuzz: ## each test whose name starts with FUZZ, for FUZZTIME; a finding is written to its package's testdata/fuzz
	git grep --untracked -o '^func $(FUZZ)[A-Za-z]*' -- '*_test.go' | sed 's|/[^/]*:func||' | while read -r package name; do \
		go test -c -gcflags=-d=libfuzzer -o bin/fuzz.test "./$$package" && (cd "$$package" && '$(CURDIR)/bin/fuzz.test' $(FLAGS) \
		-test.run '^$$' -test.fuzz "^$$name\$$" -test.fuzztime $(FUZZTIME) -test.fuzzcachedir "$(TOOLS)/fuzz/$$package") || exit; done

soak: ## 10,000 edits, reloads and tool calls through one server, and 300 tasks through one worker; Linux only
	go test -count=1 -v -timeout 1h -tags soak -run '^TestSoak' ./internal/testing/e2e

SEEDS ?= 1 2 3
chaos: ## 100 or more kills for each of SEEDS
	for seed in $(SEEDS); do go test -count=1 -v -run Chaos ./internal/testing/e2e -chaos.kills 100 -chaos.tasks 4 -chaos.seed $$seed || exit; done

upgrade-fixture: ## a home with half-finished tasks, in testdata/upgrade, for later builds to finish
	go test -count=1 -tags servers -run '^Test(Postgres)?Upgrade$$' ./internal/testing/e2e -upgrade.write

RELEASED := c7468635405f138cf8abe762e2ad3ebb6a80d2ad
test-upgrade: ## from the RELEASED commit, with its workers still running; needs pg_ctl
	rm -rf bin/released && mkdir -p bin/released && git archive $(RELEASED) | tar -x -C bin/released
	cd bin/released && go build -o squadls ./cmd/squadls && touch -t 200001010000 squadls
	SQUADLS_RELEASED='$(CURDIR)/bin/released/squadls' go test -count=1 -tags servers,released -run Released ./internal/testing/e2e

AGENT_PACKAGES := @agentclientprotocol/claude-agent-acp@0.117.1 @agentclientprotocol/codex-acp@2.14.1 @openai/codex@0.177.4 \
	@github/copilot@1.0.102 @google/gemini-cli@0.72.0 opencode-ai@1.19.5
AGENTS := $(TOOLS)/agents-$(firstword $(shell echo $(AGENT_PACKAGES) | cksum))
agents: $(AGENTS)/installed ## the real agents, in TOOLS; needs Node.js 22, unshare and ip

# The script that completes opencode also runs it, and no agent may run where it has a network or a key.
$(AGENTS)/installed:
	npm install --ignore-scripts --no-audit --no-fund --prefix '$(AGENTS)' $(AGENT_PACKAGES)
	cd '$(AGENTS)' && $(OFFLINE) 'env -i PATH="$$PATH" HOME="$$PWD/home" node node_modules/opencode-ai/postinstall.mjs'
	touch '$@'

test-agents: agents ## each on the scripted model, with no network but loopback; AGENT and STORY are patterns that choose some
	PATH='$(AGENTS)/node_modules/.bin':"$$PATH" $(OFFLINE) 'go test -count=1 -timeout 30m -tags servers -run "^TestAgents$$/$(AGENT)/$(STORY)" ./internal/testing/e2e'

test-model: ## needs llama-server on PATH, and SmolLM2-135M-Instruct in GGUF
	SQUADLS_TEST_GGUF='$(abspath $(GGUF))' go test -count=1 -tags model -run '^TestModel' ./internal/testing/e2e

conformance: ## against real people's files, in CORPUS
	CORPUS='$(abspath $(CORPUS))' go test -count=1 -tags conformance -run Conformance $$(git grep -l '^//go:build conformance' | sed 's|\(.*\)/.*|./\1|' | sort -u)

search-questions: ## how often wiki search puts the right page first, on the docs in CLONES; PART=aside is for when tuning is over
	go test -count=1 -v -tags questions -run Questions ./wiki/search -clones '$(abspath $(CLONES))' -part $(or $(PART),tune)

doc-sets: ## false and missed dead links in the projects in CLONES; MKDOCS=mkdocs compares with that, which runs their hooks
	CLONES='$(abspath $(CLONES))' MKDOCS='$(MKDOCS)' go test -count=1 -v -timeout 1h -tags docsets -run 'TestDocSets/$(NAME)' ./wiki

replay-merges: ## the two-sided file merges of the repositories in CLONES; those to read go to bin/merges
	rm -rf bin/merges && mkdir -p bin/merges
	go test -count=1 -v -timeout 1h -tags replay -run ReplayMerges ./squads/internal/change -clones '$(abspath $(CLONES))' -keep '$(CURDIR)/bin/merges'

# A trial has a HOME of its own, in which rustup would find no toolchain.
TRIAL := RUSTUP_HOME="$${RUSTUP_HOME:-$$HOME/.rustup}" go run ./internal/testing/trial
real-projects: ## the check on the projects in CLONES, or those in NAMES; FLAGS=-h lists more, and "go doc ./internal/testing/trial" the format
	@$(TRIAL) $(FLAGS) '$(CLONES)' $(NAMES)

test-stacks: ## the same on testdata/stacks; needs node 22, npm, pnpm, python3, uv, cargo, mvn, gradle, cmake and cc on PATH
	@$(TRIAL) -rounds 1 -timed=false -add=false $(FLAGS) testdata/stacks $(NAMES)

replay-fixes: ## proof on the bug fixes in the history of the projects in CLONES; takes NAMES and FLAGS as real-projects does
	@$(TRIAL) -fixes $(FLAGS) '$(CLONES)' $(NAMES)

test-runners: ## each test runner's results; needs what test-stacks does, and pytest with xdist, django-admin, jest, vitest and mocha on PATH
	go test -count=1 -tags runners -run '^TestRunner' ./squads/internal/testreport

BENCH := go test -tags servers -timeout 1h -run NONE -benchtime 1x ./internal/testing/e2e
bench: ## needs marksman, pg_ctl, and the Copilot CLI's own executable on PATH
	$(BENCH) -bench . -skip Copilot
	$(OFFLINE) '$(BENCH) -bench Copilot'

lint: $(GOLANGCI_LINT)
	$(GOLANGCI_LINT) run
	go mod tidy -diff

lint-lua: ## needs nvim, stylua, selene and lua-language-server on PATH
	cd editors/nvim && stylua --check --config-path stylua.toml . ../../plugin && selene . ../../plugin
	nvim --clean --headless -c 'helptags editors/nvim/doc' -c quit && git diff --exit-code editors/nvim/doc/tags
	VIMRUNTIME="$$(nvim --clean --headless -c 'lua io.write(vim.env.VIMRUNTIME)' -c quit)" \
		lua-language-server --check editors/nvim --checklevel Hint --logpath $(TOOLS)/luals/log --metapath $(TOOLS)/luals/meta

lint-vscode: $(VSCODE)/node_modules ## tsc, ESLint and Prettier
	cd $(VSCODE) && npm run --silent lint

$(VSCODE)/node_modules: $(VSCODE)/package-lock.json
	cd $(VSCODE) && npm ci --no-audit --no-fund
	touch $@

$(GOLANGCI_LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
