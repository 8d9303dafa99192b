package config

// Diagnose sets how many runs a model reads, and whether it also judges them.
type Diagnose struct {
	// MaxRuns bounds the failed runs that are diagnosed for one skill and night, and apart from those the runs that are judged. 0 turns both off.
	MaxRuns int `yaml:"max_runs"`
	// Judge has the model give a verdict on a random sample of the runs that have none.
	Judge bool `yaml:"judge"`
	// Parallel is how many runs are read at once. 0 means 4 on a server, and 1 through llm.command.
	Parallel int `yaml:"parallel"`
}

func defaultDiagnose() Diagnose {
	return Diagnose{MaxRuns: 30}
}

// Diagnoses tells whether the settings let a model read runs.
func (c *Config) Diagnoses() bool {
	return c.LLM.Configured() && c.Evidence.Content && c.Evidence.MaxTokens > 0 && c.Diagnose.MaxRuns > 0
}

func (d Diagnose) validate(f *violations, c *Config) {
	f.require(d.MaxRuns >= 0 && d.MaxRuns <= 200, "diagnose.max_runs", "must be from 0 to 200")
	f.require(d.Parallel >= 0 && d.Parallel <= 64, "diagnose.parallel", "must be from 0 to 64")
	f.require(!d.Judge || c.LLM.Configured(), "diagnose.judge", "needs a model: set llm.base_url or llm.command")
	f.require(!d.Judge || c.Evidence.Content && c.Evidence.MaxTokens > 0, "diagnose.judge", "cannot read runs while evidence.content is false or evidence.max_tokens is 0")
}
