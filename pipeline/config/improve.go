package config

import (
	"fmt"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

// Improve sets which skills get a proposal.
type Improve struct {
	// MaxProposals holds for one run and one scope. Refused edits do not count.
	MaxProposals int `yaml:"max_proposals"`
	// Concerns lists the kinds of concern that get an edit.
	Concerns Strings `yaml:"concerns"`
	// Candidates bounds the edits that a search races for one skill. Without replay.model there is one.
	Candidates int `yaml:"candidates"`
	// Exclude lists the skills that are never edited, by name or by a pattern such as deploy-*.
	Exclude Strings `yaml:"exclude"`
	// CooldownDays is how long a skill gets no new edit after a declined or reverted proposal.
	CooldownDays int `yaml:"cooldown_days"`
	// RestDays is how long a skill gets no new edit after a refused edit.
	RestDays int `yaml:"rest_days"`
}

func defaultImprove() Improve {
	return Improve{MaxProposals: 3, Candidates: 4, Concerns: Strings{"failing"}, CooldownDays: 14, RestDays: 3}
}

func (i Improve) validate(f *violations) {
	f.require(i.MaxProposals >= 0, "improve.max_proposals", "must not be negative")
	f.require(i.Candidates >= 1 && i.Candidates <= 16, "improve.candidates", "must be from 1 to 16")
	f.require(i.CooldownDays >= 0 && i.CooldownDays <= 36500, "improve.cooldown_days", "must be from 0 to 36500")
	f.require(i.RestDays >= 0 && i.RestDays <= 36500, "improve.rest_days", "must be from 0 to 36500")
	for _, kind := range i.Concerns {
		if kind == "missing" {
			f.require(false, "improve.concerns", "cannot have missing: a skill that did not load never ran, so no edit of its text would help")
		} else {
			f.require(slices.Contains([]string{"failing", "rising", "costly", "friction"}, kind),
				"improve.concerns", fmt.Sprintf("has %q, which is not failing, rising, costly or friction", kind))
		}
	}
	for _, pattern := range i.Exclude {
		f.require(doublestar.ValidatePattern(pattern), "improve.exclude", "has a malformed pattern: "+pattern)
	}
}
