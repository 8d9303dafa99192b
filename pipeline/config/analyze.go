package config

// Analyze sets the window and the rule that flags a skill.
type Analyze struct {
	Days           int     `yaml:"days"`
	MinRuns        int     `yaml:"min_runs"`
	MinFailureRate float64 `yaml:"min_failure_rate"`
	// PhaseOrders lists the phases of archive skills in order, beside the built-in ones.
	PhaseOrders map[string][]string `yaml:"phase_orders"`
}

func defaultAnalyze() Analyze {
	return Analyze{Days: 7, MinRuns: 5, MinFailureRate: 0.3}
}

func (a Analyze) validate(f *faults) {
	f.require(a.Days >= 1 && a.Days <= 36500, "analyze.days", "must be from 1 to 36500")
	f.require(a.MinRuns >= 1, "analyze.min_runs", "must be at least 1")
	f.require(a.MinFailureRate >= 0 && a.MinFailureRate <= 1, "analyze.min_failure_rate", "must be a fraction from 0 to 1")
}
