package skills

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/skillmend/skillmend/skills/internal/yamltext"
)

// Priority says which event an agent takes first.
type Priority string

// The priorities.
const (
	Critical Priority = "critical"
	High     Priority = "high"
	Normal   Priority = "normal"
	Low      Priority = "low"
)

// Rank is 0 for the most urgent priority, and -1 for a word that is none.
func (p Priority) Rank() int { return slices.Index([]Priority{Critical, High, Normal, Low}, p) }

// Trigger wakes an agent. Its Type is an event's, and may hold the wildcard *.
type Trigger struct {
	Type     string
	Priority Priority
}

// Agent is an agent file: who it is, what wakes it, and what it may load and do.
type Agent struct {
	// ID falls back to the file's stem.
	ID, Name, Nickname, Description string
	Path                            string
	Selectable, Default             bool

	Triggers   []Trigger
	EventPools []string
	// Skills are the available_skills, in the file's order.
	Skills []string
	// Tools are those of router mode.
	Tools []string
	// Permissions are written with dots, as in "devices.read".
	Permissions []string

	Enabled, AutoRetry               bool
	MaxParallelTasks, TimeoutSeconds int

	settings *yamltext.Document
}

// Roster is the agents that go with a registry.
type Roster struct {
	// Agents are in the order of their files.
	Agents []*Agent
	// Skipped are the files that were not loaded, each with the cause.
	Skipped []Problem
}

var errNoAgent = errors.New("it is no YAML file with metadata or available_skills, so it is no agent")

// LoadAgents reads the agent files under roots, and those that lie among the registry's skills.
func (r *Registry) LoadAgents(roots []string) (*Roster, error) {
	files, problems, err := find(slices.Concat(roots, r.agentFiles))
	if err != nil {
		return nil, err
	}
	isSkill := map[string]bool{}
	for _, s := range r.all {
		isSkill[s.Path] = true
	}
	roster := &Roster{Skipped: problems}
	for _, f := range files {
		if isSkill[f.path] {
			continue
		}
		switch a, err := readAgent(f.path); {
		case errors.Is(err, errNoAgent):
			roster.Skipped = append(roster.Skipped, notLoaded(f.path, Warning, err))
		case err != nil:
			roster.Skipped = append(roster.Skipped, notLoaded(f.path, Error, err))
		default:
			roster.Agents = append(roster.Agents, a)
		}
	}
	return roster, nil
}

// Find returns the agent with that id or, failing that, with that nickname in any letter case.
func (r *Roster) Find(id string) (*Agent, bool) {
	if a, ok := r.first(func(a *Agent) bool { return a.ID == id }); ok {
		return a, true
	}
	return r.first(func(a *Agent) bool { return id != "" && strings.EqualFold(a.Nickname, id) })
}

// Default returns the agent that is marked so, else the only one.
func (r *Roster) Default() (*Agent, bool) {
	return r.first(func(a *Agent) bool { return a.Default || len(r.Agents) == 1 })
}

func (r *Roster) first(matches func(*Agent) bool) (*Agent, bool) {
	if i := slices.IndexFunc(r.Agents, matches); i >= 0 {
		return r.Agents[i], true
	}
	return nil, false
}

func readAgent(path string) (*Agent, error) {
	if formatOf(path) != YAML {
		return nil, errNoAgent
	}
	content, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return parseAgent(path, content)
}

func parseAgent(path, content string) (*Agent, error) {
	text, err := decode(content)
	if err != nil {
		return nil, err
	}
	settings, err := yamltext.Parse(text)
	if err != nil {
		return nil, err
	}
	a := &Agent{Path: path, settings: settings}
	metadata, config := a.get("metadata"), a.get("config")
	if metadata == nil && a.get("available_skills") == nil {
		return nil, errNoAgent
	}
	a.ID = cmp.Or(field(metadata, "id"), trimExt(filepath.Base(path)))
	a.Name, a.Nickname, a.Description = cmp.Or(field(metadata, "name"), a.ID), field(metadata, "nickname"), field(metadata, "description")
	a.Selectable, a.Default = switchOr(metadata, "selectable", true), switchOr(metadata, "default", false)
	// What cannot be read may have been meant to switch the agent off.
	a.Enabled = switchOr(config, "enabled", config == nil || config.Kind == yaml.MappingNode && yamltext.Get(config, "enabled") == nil)
	a.AutoRetry = switchOr(config, "auto_retry", false)
	tasks, _ := positive(yamltext.Get(config, "max_parallel_tasks"))
	timeout, _ := positive(yamltext.Get(config, "timeout_seconds"))
	a.MaxParallelTasks, a.TimeoutSeconds = cmp.Or(tasks, 1), cmp.Or(timeout, defaultTimeout)

	a.EventPools, a.Skills = texts(a.get("event_pools")), texts(a.get("available_skills"))
	a.Tools = append(toolNames(a.get("tools")), toolNames(a.get("skills"))...)
	for _, item := range yamltext.Items(a.get("triggers")) {
		trigger := triggerOf(item)
		if trigger.Priority.Rank() < 0 {
			trigger.Priority = Normal
		}
		if trigger.Type != "" {
			a.Triggers = append(a.Triggers, trigger)
		}
	}
	a.Permissions = texts(a.get("permissions"))
	for area, rights := range yamltext.Entries(a.get("permissions")) {
		for _, right := range texts(yamltext.Resolve(rights)) {
			a.Permissions = append(a.Permissions, area.Value+"."+right)
		}
	}
	return a, nil
}

func (a *Agent) get(key string) *yaml.Node { return yamltext.Get(a.settings.Root, key) }

// triggerOf also takes a bare event type.
func triggerOf(item *yaml.Node) Trigger {
	return Trigger{cmp.Or(field(item, "type"), yamltext.Text(item)), cmp.Or(Priority(strings.ToLower(field(item, "priority"))), Normal)}
}

// May tells whether the agent holds a permission, or one above it: "database.write" covers "database.write.results".
func (a *Agent) May(permission string) bool {
	return slices.ContainsFunc(a.Permissions, func(held string) bool { return strings.HasPrefix(permission+".", held+".") })
}

// Available returns those of the agent's skills that exist, in its order and each once.
func (r *Registry) Available(a *Agent) []*Skill {
	var available []*Skill
	seen := map[*Skill]bool{}
	for _, name := range a.Skills {
		if s, ok := r.Find(name); ok && !seen[s] {
			available, seen[s] = append(available, s), true
		}
	}
	return available
}
