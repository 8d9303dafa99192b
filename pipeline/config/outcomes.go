package config

import (
	"maps"
	"math"
	"slices"
)

// Outcomes holds, for the name of a score, the rule by which that score passes or fails a run.
type Outcomes map[string]ScoreRule

// ScoreRule passes a score whose value is within Min and Max, or whose label or value is one of Pass.
type ScoreRule struct {
	Min  *float64 `yaml:"min"`
	Max  *float64 `yaml:"max"`
	Pass Strings  `yaml:"pass"`
}

func (o Outcomes) validate(f *violations) {
	for _, name := range slices.Sorted(maps.Keys(o)) {
		rule, key := o[name], "outcomes."+name
		hasBounds := rule.Min != nil || rule.Max != nil
		f.require(hasBounds != (len(rule.Pass) > 0), key, "must have either min or max, as in {min: 0.5}, or pass, as in {pass: [good]}")
		for _, bound := range []*float64{rule.Min, rule.Max} {
			f.require(bound == nil || !math.IsNaN(*bound) && !math.IsInf(*bound, 0), key, "must have finite bounds")
		}
		f.require(rule.Min == nil || rule.Max == nil || *rule.Min <= *rule.Max, key, "must not have min above max")
	}
}
