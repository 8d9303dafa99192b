// Package agent runs agents that load skills on demand: it routes messages and events, calls the model and
// the tools within each skill's limits, and logs every attempt as spans.
package agent

import (
	"strings"
	"unicode/utf8"

	"github.com/skillmend/skillmend/skills"
)

// Match is how well a skill's triggers fit a text.
type Match struct {
	Skill *skills.Skill
	// Triggers are those that the text holds, and Score is their summed length.
	Triggers []string
	Score    int
}

// Route returns the skill whose triggers fit text best, in any letter case. A tie goes to the first listed.
// Its Skill is nil when no trigger matches.
func Route(available []*skills.Skill, text string) Match {
	text = strings.ToLower(text)
	var best Match
	for _, s := range available {
		match, seen := Match{Skill: s}, map[string]bool{}
		for _, trigger := range s.Triggers {
			if lower := strings.ToLower(trigger); !seen[lower] && strings.Contains(text, lower) {
				seen[lower] = true
				match.Triggers = append(match.Triggers, trigger)
				match.Score += utf8.RuneCountInString(trigger)
			}
		}
		if match.Score > best.Score {
			best = match
		}
	}
	return best
}
