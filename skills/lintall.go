package skills

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/skillmend/skillmend/skills/internal/yamltext"
)

// Lint checks every skill and agent, alone and against the others, and lists the files that did not load.
// Unless offered is nil, it also checks that each tool is offered.
func (r *Registry) Lint(roster *Roster, offered func(tool string) bool) []Problem {
	problems := slices.Concat(r.skipped, roster.Skipped)
	for _, s := range r.all {
		l := &linter{path: s.Path, problems: s.Lint()}
		if used := r.byName[s.Name]; used != s && !s.isCopyOf(used) {
			l.add(Error, s.line("name"), "duplicate-name", "the name %q is taken by %s, which is used in place of this file", s.Name, l.sibling(used.Path))
		}
		// A client has tools of its own, which is what allowed-tools mostly names.
		severity := map[string]Severity{"tools": Error, "allowed-tools": Warning}[s.toolsKey()]
		l.tools(s.get(s.toolsKey()), severity, offered)
		problems = append(problems, l.problems...)
	}
	for _, a := range roster.Agents {
		l := &linter{path: a.Path, problems: a.Lint()}
		a.lintDuplicates(l, roster)
		r.lintAvailable(l, a)
		l.tools(a.get("tools"), Error, offered)
		l.tools(a.get("skills"), Error, offered)
		problems = append(problems, l.problems...)
	}
	return slices.Compact(sortProblems(problems))
}

// sibling returns another file's path from the folder of the linted one.
func (l *linter) sibling(path string) string {
	rel, _ := filepath.Rel(filepath.Dir(l.path), path)
	return cmp.Or(rel, path)
}

func (l *linter) tools(list *yaml.Node, severity Severity, offered func(string) bool) {
	if offered == nil {
		return
	}
	lines := map[string]int{}
	for _, item := range yamltext.Items(list) {
		lines[item.Value] = item.Line
	}
	for _, tool := range toolNames(list) {
		if !offered(tool) {
			l.add(severity, cmp.Or(lines[tool], list.Line), "unknown-tool", "no configured MCP server offers the tool %q", tool)
		}
	}
}

// Lint checks the agent's file by itself.
func (a *Agent) Lint() []Problem {
	l := &linter{path: a.Path}
	root, metadata, config := a.settings.Root, a.get("metadata"), a.get("config")
	l.syntax(a.settings)
	if field(metadata, "id") == "" {
		l.add(Error, yamltext.Line(root, "metadata"), "agent-id", "metadata.id is missing")
	}
	if config != nil && config.Kind != yaml.MappingNode {
		l.add(Error, yamltext.Line(root, "config"), "type", "config must be a group of settings; the agent stays disabled until it is")
	}
	l.boolean(metadata, "selectable")
	l.boolean(metadata, "default")
	l.boolean(config, "enabled")
	l.boolean(config, "auto_retry")
	l.wholeNumber(config, "max_parallel_tasks")
	l.wholeNumber(config, "timeout_seconds")
	for _, key := range []string{"event_pools", "available_skills", "tools", "skills"} {
		l.list(root, key)
	}
	seen := map[string]bool{}
	for _, item := range yamltext.Items(a.get("triggers")) {
		trigger := triggerOf(item)
		switch {
		case trigger.Type == "":
			l.add(Error, item.Line, "trigger", "a trigger needs a type")
		case trigger.Priority.Rank() < 0:
			l.add(Error, yamltext.Line(item, "priority"), "trigger", "priority must be critical, high, normal or low, not %q", trigger.Priority)
		case seen[trigger.Type]:
			l.add(Warning, item.Line, "trigger-collision", "the trigger %q is listed twice", trigger.Type)
		}
		seen[trigger.Type] = true
	}
	return sortProblems(l.problems)
}

func (a *Agent) lintDuplicates(l *linter, roster *Roster) {
	if used, _ := roster.Find(a.ID); used != a {
		l.add(Error, yamltext.Line(a.get("metadata"), "id"), "duplicate-name", "the id %q is taken by %s, which is used in place of this file", a.ID, l.sibling(used.Path))
	}
	if used, _ := roster.Default(); a.Default && used != a {
		l.add(Error, yamltext.Line(a.get("metadata"), "default"), "duplicate-default", "%s is the default agent already", l.sibling(used.Path))
	}
}

func (r *Registry) lintAvailable(l *linter, a *Agent) {
	owners := map[string]*Skill{}
	for _, item := range yamltext.Items(a.get("available_skills")) {
		name := strings.TrimSpace(yamltext.Text(item))
		s, ok := r.Find(name)
		if !ok {
			if name != "" {
				l.add(Error, item.Line, "missing-skill", "the agent %s lists the skill %q, and there is none of that name", a.ID, name)
			}
			continue
		}
		for _, trigger := range s.Triggers {
			key := strings.ToLower(trigger)
			if owners[key] = cmp.Or(owners[key], s); owners[key] != s {
				l.add(Warning, item.Line, "trigger-collision", "%s and %s share the trigger %q; a tie goes to %[1]s", owners[key].Name, s.Name, trigger)
			}
		}
	}
}
