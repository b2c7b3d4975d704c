package config

import (
	"errors"
	"net/url"
	"path"
	"slices"
	"strings"

	"squadls/internal/lazy"
	tasksettings "squadls/squads/settings"
)

// keys is the one table behind validation, merging, trust, completion, hover,
// config_update and docs/reference/configuration.md. A table's row comes before its keys'.
var keys = []key{
	{name: "model", kind: aModel, unit: modelsUnit,
		doc: "The model that agents use, as `provider/name`. Nothing is sent anywhere until it is set."},

	{name: "models", kind: aTable, doc: "Other models for agents of each tier."},
	{name: "models.high", kind: aModel, unit: modelsUnit, unset: "`model`", doc: "The model for agents of the high tier, such as a lead."},
	{name: "models.medium", kind: aModel, unit: modelsUnit, unset: "`model`", doc: "The model for agents of the medium tier, such as engineers."},
	{name: "models.low", kind: aModel, unit: modelsUnit, unset: "`model`", doc: "The model for agents of the low tier."},
	{name: "models.review", kind: aModel, unit: modelsUnit, unset: "each reviewer's tier", doc: "The model for all reviews, so that one vendor can write while another reviews."},

	{name: "providers", kind: aTable, doc: "Servers of models, in one table each."},
	{name: "providers.*", kind: aTable,
		doc: "A server of models, used as `model = \"NAME/…\"`. The name of a built-in provider overrides that one key by key."},
	{name: "providers.*.api", kind: aString, unit: modelsUnit, allowed: []string{"openai", "anthropic", "responses", "bedrock", "vertex", "acp"}, unset: "`\"openai\"`",
		doc: "The API that the server speaks: `openai` is chat completions, and `responses` is OpenAI's Responses API. `bedrock` and `vertex` are those [clouds'](../models.md#clouds). `acp` is for an external agent."},
	{name: "providers.*.command", kind: aCommand, unit: modelsUnit, doc: "What starts an external agent: a program on the `PATH`, or an absolute path, and its arguments."},
	{name: "providers.*.writable", kind: aList, unit: modelsUnit, doc: "The folders in which an external agent keeps its own state, such as `~/.copilot`. In the sandbox it gets a copy."},
	{name: "providers.*.hosts", kind: aList, unit: modelsUnit, valid: hostEntry, doc: "The hosts of an external agent's service, written as in `policy.hosts`."},
	{name: "providers.*.env", kind: aList, unit: modelsUnit, doc: "The variables that an external agent needs, written as in `policy.env`."},
	{name: "providers.*.base_url", kind: aString, unit: modelsUnit, valid: webAddress,
		doc: "The server's address, such as `http://127.0.0.1:8080/v1`."},
	{name: "providers.*.api_key_env", kind: aString, unit: modelsUnit, valid: variableName,
		doc: "The environment variable that holds the server's key. Commands never see it, and the key is never stored."},
	{name: "providers.*.headers_env", kind: aFreeTable, unit: modelsUnit, valid: variableName,
		doc: "More headers for the server, each with the environment variable that holds its value: `{ anthropic-workspace-id = \"MY_WORKSPACE\" }`. They are kept as secret as the key."},
	{name: "providers.*.context_window", kind: aNumber, trust: harmless, unset: "as the catalogue or the server says, or else 128,000",
		doc: "How many tokens the server's models can take. A conversation is summarised before it gets there."},
	{name: "providers.*.silence_secs", kind: aNumber, least: 1, trust: harmless, unset: "600", doc: "How long the server may send nothing before a call is tried again."},
	{name: "providers.*.reasoning_effort", kind: aString, trust: harmless, allowed: []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}, unset: "the model's own",
		doc: "How hard the server's models think before they answer. A model that lacks the level gets the nearest that it has."},
	{name: "providers.*.images", kind: aBoolean, trust: harmless, unset: "as the catalogue or the server says, or else `true`", doc: "Whether the server's models can see [images](attachments.md#models-that-cannot-see)."},

	{name: "prices", kind: aTable, doc: "What models cost, in one table each. A table replaces the catalogue's price."},
	{name: "prices.*", kind: aTable, doc: "What a model costs, as `[prices.\"provider/name\"]`. A task then shows its cost, and keeps to `tasks.max_cost`."},
	{name: "prices.*.input", kind: anAmount, unset: "`0`", doc: "Dollars for a million tokens of input."},
	{name: "prices.*.cached", kind: anAmount, unset: "`input`", doc: "Dollars for a million tokens of input that are read from the cache."},
	{name: "prices.*.cache_write", kind: anAmount, unset: "`input`", doc: "Dollars for a million tokens of input that are written to the cache."},
	{name: "prices.*.output", kind: anAmount, unset: "`0`", doc: "Dollars for a million tokens of output, thinking included."},

	{name: "tasks", kind: aTable, doc: "How tasks are run."},
	{name: "tasks.setup", kind: aString, unset: "detected",
		doc: "The command that prepares a task's private copy of the project, such as `npm ci`. `\"\"` runs none."},
	{name: "tasks.check", kind: aString, unset: "detected",
		doc: "The command that a change must pass before review, such as `go test ./...`. `\"\"` runs none."},
	{name: "tasks.copy", kind: aList, doc: "Files that git ignores, to bring into a task's private copy all the same, even if they are protected."},
	{name: "tasks.max_revisions", kind: aNumber, trust: harmless, doc: "How often a change goes back to its author after a failed check or a veto."},
	{name: "tasks.max_turns", kind: aNumber, least: 1, trust: harmless, doc: "The most model calls in one task, all agents together."},
	{name: "tasks.max_tokens", kind: aNumber, least: 1, trust: harmless, doc: "The most tokens in one task, all agents together."},
	{name: "tasks.max_cost", kind: anAmount, doc: "The dollars that one task may cost, all agents and attempts together, before it waits and asks. `0` is no cap."},
	{name: "tasks.attempts", kind: aNumber, least: 1, most: tasksettings.MaxAttempts, doc: "How many times a task is tried at once. Tests choose among the results."},
	{name: "tasks.attempt_models", kind: aList, unit: modelsUnit, valid: modelName, unset: "the squad's own",
		doc: "The models of each attempt's specialists, in turn, as `provider/name`."},
	{name: "tasks.peer_reviewers", kind: aNumber, trust: harmless, doc: "How many agents without a veto review a change too."},
	{name: "tasks.parallel", kind: aNumber, least: 1, trust: harmless, doc: "How many tasks of a workspace are at work at once. Waiting ones do not count."},
	{name: "tasks.pool_size", kind: aNumber, doc: "How many work folders a project keeps for its later tasks, with their dependencies and build output."},
	{name: "tasks.keep_days", kind: aNumber, doc: "For how many days an accepted or discarded task keeps its change, so that it can be seen or reverted."},
	{name: "tasks.queue", kind: aString, unset: "this machine", doc: "The queue of the fleet that runs tasks. It needs `database.url`."},

	{name: "skills", kind: aTable, doc: "Where skills come from."},
	{name: "skills.dirs", kind: aList, trust: folders,
		doc: "More folders to load skills from. A relative path starts at the workspace, and `~` is your home folder."},
	{name: "skills.registry_url", kind: aString, valid: webAddress, doc: "The registry that a search for skills asks."},

	{name: "wiki", kind: aTable, doc: "Where the wiki's pages are, beside those in the squadls home."},
	{name: "wiki.dirs", kind: aList, trust: folders,
		doc: "Folders of Markdown pages. While it has its default ones, [sites](wiki.md#dialects) in the project are found too. A relative path starts at the workspace, and `~` is your home folder."},

	{name: "policy", kind: aTable, doc: "What models may do. It does not restrict your own calls."},
	{name: "policy.ask", kind: aList, doc: "Tools whose calls by a model wait for your approval. `[]` is none, and `[\"*\"]` is all. An entry `\"...\"` keeps the default."},
	{name: "policy.protected_paths", kind: aList, doc: "Files that a model's file tools cannot read, search or write, as lines of a `.gitignore`. An entry `\"...\"` keeps the default."},
	{name: "policy.shell_allow", kind: aList, doc: "If not empty, the only programs that a model's shell commands may run."},
	{name: "policy.shell_deny", kind: aList, doc: "Commands to refuse beside the built-in ones, such as `npm publish`."},
	{name: "policy.max_calls_per_minute", kind: aNumber, doc: "How many calls each agent may make in a minute; the rest are delayed. `0` sets no limit."},
	{name: "policy.redact", kind: aBoolean, safe: true, doc: "Whether keys, tokens, e-mail addresses and card numbers are hidden from models, logs and pull requests."},
	{name: "policy.sandbox", kind: aBoolean, safe: true, doc: "Whether a task's commands run in the [sandbox](sandbox.md). With `false` they can do all that you can, unasked."},
	{name: "policy.readable", kind: aList, unset: "your toolchains and their caches", doc: "The files and folders, beside its own and the system's, that a command may read. An entry `\"...\"` keeps the default."},
	{name: "policy.writable", kind: aList, unset: "the caches of this project's tasks", doc: "The folders beside its own in which a command may write. An entry `\"...\"` keeps the default."},
	{name: "policy.hosts", kind: aList, unset: "your toolchains' registries", valid: hostEntry,
		doc: "What commands and `web_fetch` reach without asking, such as `example.com`, `*.example.com` or `127.0.0.1:5432`. `*` is everything. An entry `\"...\"` keeps the default."},
	{name: "policy.sockets", kind: aList, doc: "The Unix sockets, such as Docker's, that a command may connect to."},
	{name: "policy.env", kind: aList, doc: "More variables to pass to commands, by name or by a pattern such as `APP_*`."},
	{name: "policy.max_memory_mb", kind: aNumber, doc: "The memory that a command may take with all its processes, or 80% of the machine's if that is less. `0` sets no limit."},
	{name: "policy.max_disk_mb", kind: aNumber, doc: "How much a command may add to the disk, or 90% of the free space if that is less. `0` sets no limit."},
	{name: "policy.max_processes", kind: aNumber, doc: "How many processes a command may have at once. `0` sets no limit."},
	{name: "policy.allow_private_network", kind: aBoolean, safe: false, doc: "Whether a model's `web_fetch` may reach this machine and private addresses, unasked."},

	{name: "tools", kind: aTable, doc: "Commands that agents can call, in one table each."},
	{name: "tools.*", kind: aTable, doc: "A tool that runs a command, which reads its arguments as JSON on standard input and prints its result."},
	{name: "tools.*.description", kind: aString, doc: "What the tool does and when to use it, for models."},
	{name: "tools.*.command", kind: aCommand, doc: commandDoc},
	{name: "tools.*.parameters", kind: aFreeTable, unset: "no arguments", doc: "The JSON Schema of the arguments, with `type = \"object\"`."},
	{name: "tools.*.timeout_secs", kind: aNumber, least: 1, most: aDay, unset: "`60`", doc: "How long a call may take."},
	{name: "tools.*.read_only", kind: aBoolean, unset: "`false`", doc: "Your word that the command changes nothing. Leads and reviewers then get the tool too."},

	{name: "mcp", kind: aTable, doc: "MCP servers whose tools agents can call, in one table each."},
	{name: "mcp.*", kind: aTable, doc: "An MCP server, with a `command` or a `url`. Its tools are named `NAME__TOOL`."},
	{name: "mcp.*.command", kind: aCommand, doc: commandDoc},
	{name: "mcp.*.url", kind: aString, valid: webAddress, doc: "The address of a server that speaks streamable HTTP."},
	{name: "mcp.*.bearer_token_env", kind: aString, valid: variableName, doc: "The environment variable that holds a bearer token for `url`."},
	{name: "mcp.*.headers_env", kind: aFreeTable, valid: variableName,
		doc: "Headers for `url`, each with the environment variable that holds its value: `{ X-Api-Key = \"MY_KEY\" }`."},
	{name: "mcp.*.tools", kind: aList, unset: "all", doc: "Which of its tools to offer, by the server's names for them or by a pattern such as `get_*`."},
	{name: "mcp.*.timeout_secs", kind: aNumber, least: 1, most: aDay, unset: "30 to start, 120 for a call", doc: "How long the server may take to start, and to answer a call."},

	{name: "hooks", kind: someTables, doc: "Commands that run before or after calls of tools. The home's run first, then the workspace's."},
	{name: "hooks.*", kind: aTable, doc: "A command that reads a call as JSON on standard input, and may print a verdict."},
	{name: "hooks.*.when", kind: aString, allowed: []string{"pre", "post"}, doc: "Whether the hook judges a call before it runs, or sees its result."},
	{name: "hooks.*.tools", kind: aList, valid: glob, unset: "all", doc: "The tools that the hook covers. `*` stands for any part of a name."},
	{name: "hooks.*.command", kind: aCommand, doc: commandDoc},
	{name: "hooks.*.timeout_secs", kind: aNumber, least: 1, most: aDay, unset: "`10`", doc: "How long the hook may take. A `pre` hook that takes longer blocks the call."},

	{name: "database", kind: aTable, doc: "Where squads and tasks are kept."},
	{name: "database.url", kind: aString, valid: postgresAddress, unset: "SQLite in the home",
		doc: "A Postgres database, as `postgres://user@host/name`. The variable `SQUADLS_DATABASE_URL` overrides it."},

	{name: "update", kind: aTable, doc: "Where new versions of squadls come from."},
	{name: "update.url", kind: aString, valid: webAddressOrNone, doc: "The release feed that `check_update` reads."},
}

const commandDoc = "The program and its arguments, run with no shell. A program such as `./run.sh` is found from the workspace or, in the home's file, from the squadls home."

const aDay = 24 * 60 * 60 // seconds

// modelsUnit binds all that decides where code and keys are sent. If its keys
// were trusted one by one, changing or removing a line could send a trusted key
// variable, or a trusted model's traffic, to another host.
const modelsUnit = "models"

// A key is one row of the table.
type key struct {
	name    string // dotted; * is any name, or any item of an array of tables
	kind    kind
	doc     string // Markdown
	unset   string // what applies by default, where [defaults] cannot say; Markdown
	least   int64
	most    int64 // zero for any
	allowed []string
	valid   func(string) error // of a string, or each in a list or table; its error completes "KEY must …", and never quotes the value
	trust   trustRule
	safe    any    // the value of a boolean that only restricts, and so is harmless
	unit    string // keys of one unit are trusted together; by default, a key stands alone
}

// A kind is a key's type, in the words that messages use.
type kind string

const (
	aString    kind = "a string"
	aModel     kind = "a model"
	aNumber    kind = "a whole number"
	anAmount   kind = "a number from 0 to 1,000,000"
	aBoolean   kind = "true or false"
	aList      kind = "a list of strings"
	aCommand   kind = "a list of strings, the program first"
	aTable     kind = "a table"
	someTables kind = "an array of tables"
	aFreeTable kind = "a table of any keys"
)

// A trustRule says when a key of the workspace's file applies.
type trustRule int

const (
	guarded  trustRule = iota // while it has the value that was trusted
	harmless                  // once the workspace is trusted
	folders                   // always inside the workspace; outside, as guarded
)

func (k *key) path() []string { return strings.Split(k.name, ".") }

func (k *key) lastName() string { return k.name[strings.LastIndexByte(k.name, '.')+1:] }

// hasHeader reports whether the key is usually written in brackets.
func (k *key) hasHeader() bool { return k.kind == aTable || k.kind == someTables }

// keyAt returns the row for a path in a file, or nil.
func keyAt(path []string) *key {
	for i := range keys {
		if matches(keys[i].path(), path) {
			return &keys[i]
		}
	}
	return nil
}

// keysIn returns the rows directly in the table at path.
func keysIn(table []string) (found []*key) {
	for i := range keys {
		if path := keys[i].path(); matches(path[:len(path)-1], table) {
			found = append(found, &keys[i])
		}
	}
	return found
}

func matches(pattern, path []string) bool {
	return slices.EqualFunc(pattern, path, func(want, name string) bool { return want == name || want == "*" })
}

func webAddress(value string) error {
	if address, err := url.Parse(value); err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return errors.New("be an address that starts with http:// or https://")
	}
	return nil
}

func webAddressOrNone(value string) error {
	if value == "" {
		return nil
	}
	return webAddress(value)
}

func hostEntry(value string) error {
	if value == "" || strings.ContainsAny(value, "/ @") || strings.Contains(strings.TrimPrefix(value, "*."), "*") && value != "*" {
		return errors.New(`list hosts, such as "example.com", "*.example.com" or "127.0.0.1:5432", and no URLs`)
	}
	return nil
}

func modelName(value string) error {
	if provider, name, _ := strings.Cut(value, "/"); provider == "" || name == "" {
		return errors.New(`list models as "provider/name"`)
	}
	return nil
}

func glob(value string) error {
	if _, err := path.Match(value, ""); err != nil {
		return errors.New(`list names of tools, or patterns such as "wiki_*"`)
	}
	return nil
}

func postgresAddress(value string) error {
	if value != "" && !strings.HasPrefix(value, "postgres://") && !strings.HasPrefix(value, "postgresql://") {
		return errors.New("be an address that starts with postgres://")
	}
	return nil
}

var variablePattern = lazy.Regexp(`^([A-Za-z_][A-Za-z0-9_]*)?$`)

func variableName(value string) error {
	if !variablePattern().MatchString(value) {
		return errors.New(`name the variable that holds the key, such as "MY_API_KEY", and not be the key itself`)
	}
	return nil
}
