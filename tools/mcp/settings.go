// Package mcp speaks the Model Context Protocol both ways: a [Pool] makes tools
// of other servers' tools, and a [Service] offers tools to other agents.
package mcp

// Server is an [mcp.NAME] table of the config. It has a Command or a URL.
type Server struct {
	Command        []string `toml:"command"`
	URL            string   `toml:"url"`
	BearerTokenEnv string   `toml:"bearer_token_env"`
	// HeadersEnv gives, by header, the variable that holds its value.
	HeadersEnv  map[string]string `toml:"headers_env"`
	TimeoutSecs int               `toml:"timeout_secs"`
	// Tools holds patterns for the names of those to offer. Nil is all.
	Tools []string `toml:"tools"`
}

// protocolVersions have a handshake and let a server ask a question in the
// middle of a call. Many servers hang or exit on a later version's first request.
var protocolVersions = []string{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"}
