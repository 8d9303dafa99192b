package config

import (
	"maps"
	"slices"
	"strings"
)

// Analyze sets the window and the rule that flags a skill.
type Analyze struct {
	// Days is the length of the window, which ends at --as-of.
	Days int `yaml:"days"`
	// MinRuns is how many runs a skill needs to be flagged, not counting the environment's failures.
	MinRuns int `yaml:"min_runs"`
	// MinFailureRate is the own failure rate from which a skill is flagged.
	MinFailureRate float64 `yaml:"min_failure_rate"`
	// PhaseOrders lists the phases of archive skills in order, beside the built-in ones.
	PhaseOrders map[string][]string `yaml:"phase_orders"`
	// EnvironmentReasons are phrases, in any letter case, that make a failure the environment's fault.
	EnvironmentReasons Strings `yaml:"environment_reasons"`
	// MemoryMB is the memory that an analysis gives DuckDB. Work that needs more spills to disk.
	MemoryMB int `yaml:"memory_mb"`
	// Spark is used by --engine spark.
	Spark Spark `yaml:"spark"`
}

func defaultAnalyze() Analyze {
	return Analyze{Days: 7, MinRuns: 5, MinFailureRate: 0.3, MemoryMB: 640, Spark: Spark{Command: Strings{"spark-submit"}}}
}

// AllPhaseOrders returns the built-in phase orders under those of the setting.
func (a Analyze) AllPhaseOrders() map[string][]string {
	orders := map[string][]string{
		"task":         {"alignment", "planning", "execution", "finalization"},
		"self-improve": {"discovery", "selection", "dialogue", "logging", "archive"},
	}
	maps.Copy(orders, a.PhaseOrders)
	return orders
}

func (a Analyze) validate(f *violations) {
	f.require(a.Days >= 1 && a.Days <= 36500, "analyze.days", "must be from 1 to 36500")
	f.require(a.MinRuns >= 1, "analyze.min_runs", "must be at least 1")
	f.require(a.MinFailureRate >= 0 && a.MinFailureRate <= 1, "analyze.min_failure_rate", "must be a fraction from 0 to 1")
	f.require(a.MemoryMB >= 256, "analyze.memory_mb", "must be at least 256")
	f.require(len(a.Spark.Command) > 0, "analyze.spark.command", "must name a program")
	blank := func(phrase string) bool { return strings.TrimSpace(phrase) == "" }
	f.require(!slices.ContainsFunc(a.EnvironmentReasons, blank), "analyze.environment_reasons", "must not hold an empty phrase, which would excuse every failure")
	for _, skill := range slices.Sorted(maps.Keys(a.PhaseOrders)) {
		phases := a.PhaseOrders[skill]
		distinct := slices.Compact(slices.Sorted(slices.Values(phases)))
		f.require(len(distinct) == len(phases), "analyze.phase_orders."+skill, "must name each phase once")
	}
}
