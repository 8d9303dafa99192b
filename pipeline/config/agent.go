package config

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const spanLogName = "spans.jsonl"

// Agent sets how skillmend runs agents.
type Agent struct {
	// MaxTurns bounds the model's turns in router mode, and in a skill that sets no max_turns.
	MaxTurns int `yaml:"max_turns"`
	// MCPServers offer the tools, each server under a name of your choice.
	MCPServers map[string]MCPServer `yaml:"mcp_servers"`
	// ToolPermissions maps a tool to the permission that an agent needs to call it, such as devices.take_control.
	// A tool that is not listed needs none.
	ToolPermissions map[string]string `yaml:"tool_permissions"`
	// SpanLog is the file to which attempts are logged. Empty means the first spans.jsonl or folder under spans,
	// else spans.jsonl beside the configuration.
	SpanLog string `yaml:"span_log"`
}

// MCPServer is a program that speaks MCP on stdio, or an address that speaks streamable HTTP.
type MCPServer struct {
	// Command is a program with its arguments. It runs in the folder of the configuration.
	Command []string `yaml:"command"`
	// Env names the environment variables that Command gets beside basic ones such as PATH and HOME.
	Env Strings `yaml:"env"`
	URL string  `yaml:"url"`
	// TokenEnv names the environment variable whose value is sent to URL as a bearer token.
	TokenEnv string `yaml:"token_env"`
}

func defaultAgent() Agent { return Agent{MaxTurns: 15} }

func (a Agent) validate(f *violations) {
	f.require(a.MaxTurns >= 1, "agent.max_turns", "must be at least 1")
	for _, name := range slices.Sorted(maps.Keys(a.MCPServers)) {
		server, key := a.MCPServers[name], "agent.mcp_servers."+name
		f.require((len(server.Command) > 0) != (server.URL != ""), key, "must have either a command or a url")
		f.require(len(server.Command) == 0 || server.Command[0] != "", key+".command", "must start with a program")
		f.requireURL(server.URL, key+".url")
		f.require(server.TokenEnv == "" || server.URL != "", key+".token_env", "needs a url; a command takes env")
		f.require(len(server.Env) == 0 || server.URL == "", key+".env", "needs a command; a url takes token_env")
		f.require(!strings.Contains(strings.Join(server.Env, ""), "="), key+".env", "must name variables, not set them")
	}
	for _, tool := range slices.Sorted(maps.Keys(a.ToolPermissions)) {
		f.require(a.ToolPermissions[tool] != "", "agent.tool_permissions."+tool, "must name a permission, such as devices.read")
	}
}

// LogPath returns the file to which agents log, given the configuration's folder and its span logs.
func (a Agent) LogPath(dir string, spans []string) string {
	if a.SpanLog != "" {
		return a.SpanLog
	}
	for _, path := range spans {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return filepath.Join(path, spanLogName)
		}
		if filepath.Base(path) == spanLogName && !strings.ContainsAny(path, "*?[{") {
			return path
		}
	}
	return filepath.Join(dir, spanLogName)
}
