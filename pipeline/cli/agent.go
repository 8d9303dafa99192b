package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/skills"
	"github.com/skillmend/skillmend/skills/agent"
)

func (a *app) agentCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "agent", Short: "Run agents that load skills on demand, and log every attempt"}
	cmd.AddCommand(a.agentChatCommand(), a.agentEventsCommand())
	return cmd
}

func (a *app) loadRoster(cfg *config.Config, registry *skills.Registry) (*skills.Roster, error) {
	roster, err := registry.LoadAgents(cfg.Agents)
	if err != nil {
		return nil, fmt.Errorf("agents: %w", err)
	}
	problems := slices.Concat(registry.Skipped(), roster.Skipped)
	for _, loaded := range roster.Agents {
		problems = append(problems, loaded.Lint()...)
	}
	a.warnOfProblems(slices.DeleteFunc(problems, func(p skills.Problem) bool { return p.Severity != skills.Error }))
	return roster, nil
}

var errNoAgents = usageErrorf("there are no agents; name their folder with --agents, or under agents in %s", config.FileName)

// chooseAgent returns the agent of --agent, else the default one.
func chooseAgent(roster *skills.Roster, id string) (*skills.Agent, error) {
	chosen, found := roster.Find(id)
	if id == "" {
		chosen, found = roster.Default()
	}
	var ids []string
	for _, known := range roster.Agents {
		ids = append(ids, known.ID)
	}
	switch {
	case found:
		return chosen, nil
	case len(ids) == 0:
		return nil, errNoAgents
	case id == "":
		return nil, usageErrorf("no agent is the default; choose one with --agent: %s", strings.Join(ids, ", "))
	}
	return nil, usageErrorf("there is no agent %q; there are: %s", id, strings.Join(ids, ", "))
}

// agentSetup is what the agent commands read before they start anything.
type agentSetup struct {
	cfg      *config.Config
	registry *skills.Registry
	roster   *skills.Roster
}

func (a *app) loadAgentSetup() (setup agentSetup, err error) {
	if setup.cfg, err = a.loadConfig(); err != nil {
		return setup, err
	}
	if setup.registry, err = a.loadSkills(setup.cfg); err != nil {
		return setup, err
	}
	if setup.roster, err = a.loadRoster(setup.cfg, setup.registry); err == nil && len(setup.roster.Agents) == 0 {
		err = errNoAgents
	}
	return setup, err
}

// startAgentRuntime returns the runtime and what stops its servers.
func (a *app) startAgentRuntime(ctx context.Context, setup agentSetup, agents ...*skills.Agent) (*agent.Runtime, func(), error) {
	cfg := setup.cfg
	if !cfg.LLM.Configured() {
		return nil, nil, usageErrorf("an agent needs a model: set llm.base_url and llm.model")
	}
	path := a.agentLogPath(cfg)
	log, err := agent.OpenSpanLog(path)
	if err != nil {
		return nil, nil, err
	}
	a.log.Infof("Logging attempts to %s", relativePath(path))
	servers, err := connectToolServers(ctx, cfg)
	if err != nil {
		return nil, nil, err
	}
	a.warnOfAgentGaps(setup.registry, agents, servers)
	return &agent.Runtime{
		NewModel: func() agent.Model { return a.newModel(cfg) }, Tools: servers, Skills: setup.registry, OverlayDir: cfg.Publish.OverlayDir,
		MaxTurns: cfg.Agent.MaxTurns, ToolPermissions: cfg.Agent.ToolPermissions, Log: log, Now: a.now, ModelName: a.newModel(cfg).Name(),
	}, servers.Close, nil
}

// agentLogPath takes a log that --spans or TRACE_SPAN_LOG_PATH names under any name, since the user meant it for this command.
func (a *app) agentLogPath(cfg *config.Config) string {
	named := cfg.Agent.SpanLog
	if len(a.flags.spans) > 0 {
		named = a.flags.spans[0]
	}
	named = cmp.Or(named, os.Getenv("TRACE_SPAN_LOG_PATH"))
	if info, err := os.Stat(named); err == nil && info.IsDir() {
		return config.Agent{}.LogPath(named, nil)
	}
	return cmp.Or(named, cfg.Agent.LogPath(cfg.Dir, cfg.Spans))
}

// warnOfAgentGaps names the skills and tools that the agents will have to do without.
func (a *app) warnOfAgentGaps(registry *skills.Registry, agents []*skills.Agent, servers *agent.Servers) {
	var tools []string
	for _, running := range agents {
		tools = append(tools, running.Tools...)
		for _, name := range running.Skills {
			if s, ok := registry.Find(name); ok {
				tools = append(tools, s.Tools...)
			} else {
				a.log.Warnf("the agent %s lists the skill %s, and there is none of that name", running.ID, name)
			}
		}
	}
	tools = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(tools))), func(tool string) bool {
		_, offered := servers.Describe(tool)
		return offered
	})
	if shown := tools[:min(len(tools), 5)]; len(tools) > 0 {
		a.log.Warnf("no server under agent.mcp_servers offers %d of the agents' tools, such as %s", len(tools), strings.Join(shown, ", "))
	}
}

// toolServerEnv is what every server's program gets of the environment. The model's key and the forge's token are not among it.
var toolServerEnv = []string{"HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER"}

func connectToolServers(ctx context.Context, cfg *config.Config) (*agent.Servers, error) {
	var servers []agent.Server
	for _, name := range slices.Sorted(maps.Keys(cfg.Agent.MCPServers)) {
		settings := cfg.Agent.MCPServers[name]
		server := agent.Server{Name: name, Command: settings.Command, Dir: cfg.Dir, URL: settings.URL, Token: strings.TrimSpace(os.Getenv(settings.TokenEnv))}
		if settings.TokenEnv != "" && server.Token == "" {
			return nil, usageErrorf("agent.mcp_servers.%s.token_env names %s, which is not set", name, settings.TokenEnv)
		}
		redact.AddSecret(server.Token)
		for _, variable := range slices.Concat(toolServerEnv, settings.Env) {
			if value, set := os.LookupEnv(variable); set {
				server.Env = append(server.Env, variable+"="+value)
			}
		}
		servers = append(servers, server)
	}
	return agent.Connect(ctx, servers)
}
