package doctor

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/skillmend/skillmend/internal/gaps"
	"github.com/skillmend/skillmend/pipeline/warehouse"
	views "github.com/skillmend/skillmend/sql"
)

// spanName is a name that the traces without a run go by.
type spanName struct {
	Name       string `json:"name"`
	TraceCount int    `json:"trace_count"`
	// IsOuter means that it is the name of a trace, an agent, a prompt or a root span.
	IsOuter bool `json:"is_outer"`
}

// maxNameLines is how many lines are suggested for one skill.
const maxNameLines = 3

// suggestSkillNames pairs the names in the traces that have no run with the skills that have a file and no run.
func (r *Report) suggestSkillNames(ctx context.Context, s snapshot) (snapshot, error) {
	db, err := warehouse.OpenAnalysis(ctx, s.options)
	if err != nil {
		return s, err
	}
	names, err := warehouse.Select[spanName](ctx, db, views.Read("queries/doctor_names.sql"))
	db.Close()
	if err != nil {
		return s, err
	}
	names = withPatterns(slices.DeleteFunc(names, func(n spanName) bool { return !gaps.Writable(n.Name) }))
	var settings []gaps.Setting
	lines, idle := map[string]int{}, s.idleSkills()
	add := func(name, skill, doubt string) {
		if lines[skill]++; lines[skill] <= maxNameLines {
			settings = append(settings, nameLine(name, skill, doubt))
		}
	}
	for _, n := range names {
		if n.IsOuter {
			r.outerNames = append(r.outerNames, n.Name)
		}
		switch skill, same := skillNamedBy(n.Name, idle); {
		case skill == "":
		case n.IsOuter && same:
			add(n.Name, skill, "")
		case n.IsOuter || same && lines[skill] == 0:
			add(n.Name, skill, gaps.Guess)
		}
	}
	return r.tryNames(ctx, s, settings)
}

// suggestOnlySkill pairs the commonest name with the only skill there is, where no trace has a run.
func (r *Report) suggestOnlySkill(ctx context.Context, s snapshot) (snapshot, error) {
	skills := slices.Compact(slices.Sorted(maps.Values(s.idleSkills())))
	if s.spans.InRuns > 0 || len(skills) != 1 || len(r.outerNames) == 0 {
		return s, nil
	}
	return r.tryNames(ctx, s, []gaps.Setting{nameLine(r.outerNames[0], skills[0], "a guess: this is the commonest name, and the only skill")})
}

func nameLine(name, skill, doubt string) gaps.Setting {
	return gaps.Setting{Path: []string{"otel", "skill_names", name}, Value: gaps.Scalar(skill), Doubt: doubt}
}

// tryNames suggests lines of otel.skill_names if they give runs.
func (r *Report) tryNames(ctx context.Context, s snapshot, settings []gaps.Setting) (snapshot, error) {
	var paired []string
	for _, setting := range settings {
		paired = append(paired, setting.Path[len(setting.Path)-1])
	}
	trial, err := s.with(ctx, settings)
	if gained := trial.runCount() - s.runCount(); err == nil && gained > 0 {
		r.add("attributes", Problem, fmt.Sprintf("Some names in the traces seem to be skills (%s). They give %s, which the findings below include.",
			gaps.Names(paired), gaps.Count(gained, "more run")), settings...)
		return trial, nil
	}
	return s, err
}

// idleSkills maps each name of a skill that has a file and no run to that skill.
func (s snapshot) idleSkills() map[string]string {
	idle := maps.Clone(s.options.Aliases)
	maps.DeleteFunc(idle, func(_, skill string) bool { _, ran := slices.BinarySearch(s.skillNames, skill); return ran })
	return idle
}

var serialNumber = regexp.MustCompile(`\d+$`)

// withPatterns turns names that differ only in a number at their end into one pattern.
func withPatterns(names []spanName) (merged []spanName) {
	counts, listed := map[string]int{}, map[string]bool{}
	for _, n := range names {
		counts[serialNumber.ReplaceAllString(n.Name, "*")]++
	}
	for _, n := range names {
		if pattern := serialNumber.ReplaceAllString(n.Name, "*"); counts[pattern] > 1 && pattern != "*" {
			n.Name = pattern
		}
		if !listed[n.Name] {
			listed[n.Name], merged = true, append(merged, n)
		}
	}
	return merged
}

// fillerWords say what kind of thing has a name, and not which one.
var fillerWords = []string{"agent", "skill", "prompt", "workflow", "chain", "graph", "run", "invoke", "bot", "assistant"}

func significantWords(name string) []string {
	return slices.DeleteFunc(gaps.Words(name), func(word string) bool { return slices.Contains(fillerWords, word) })
}

// skillNamedBy returns the skill with the most words among those whose words all occur in name, or none on a tie.
// same means that the name has no other words.
func skillNamedBy(name string, skills map[string]string) (skill string, same bool) {
	words, most := significantWords(name), 0
	for _, alias := range slices.Sorted(maps.Keys(skills)) {
		own := significantWords(alias)
		switch {
		case len(own) > 0 && strings.Join(own, "") == strings.Join(words, ""):
			return skills[alias], true
		case len(own) < max(most, 1) || slices.ContainsFunc(own, func(word string) bool { return !slices.Contains(words, word) }):
		case len(own) > most:
			skill, most = skills[alias], len(own)
		case skill != skills[alias]:
			skill = ""
		}
	}
	return skill, false
}
