package config

import "cmp"

// Replay sets how a skill's cases are run, and on which model.
type Replay struct {
	// Trials is how often each case of a cases file runs on each text of the skill. With 0, verify replays nothing.
	Trials int `yaml:"trials"`
	// Parallel is how many trials run at once.
	Parallel int `yaml:"parallel"`
	// Model is the one that the agents use. Once it is set, logged runs become cases, and edits are searched for and tested on them.
	Model string `yaml:"model"`
	// BaseURL is that model's server. Empty means llm.base_url.
	BaseURL string `yaml:"base_url"`
	// APIKeyEnv names the variable with its key. Empty means llm's key on llm's server, and no key on another.
	APIKeyEnv string `yaml:"api_key_env"`
	// Temperature is sent only when set.
	Temperature *float64 `yaml:"temperature"`
	// MaxRuns bounds the conversations of one skill's night.
	MaxRuns int `yaml:"max_runs"`
	// MaxReplyTokens bounds one reply. 0 means llm.max_reply_tokens.
	MaxReplyTokens int `yaml:"max_reply_tokens"`
}

func defaultReplay() Replay { return Replay{Trials: 3, Parallel: 2, MaxRuns: 200} }

// ReplaysRuns tells whether the settings let logged runs become cases.
func (c *Config) ReplaysRuns() bool {
	return c.Replay.Model != "" && c.Replay.MaxRuns > 0 && c.Evidence.Content
}

// ReplayLLM returns the settings of the model that replays cases: replay.model, or else the editor's.
// The editor's key and headers never go to another server.
func (c *Config) ReplayLLM() LLM {
	r, settings := c.Replay, c.LLM
	if r.Model != "" {
		settings.Model, settings.Temperature, settings.Command, settings.ReasoningEffort, settings.ExtraBody = r.Model, nil, nil, "", nil
	}
	if r.BaseURL != "" && r.BaseURL != settings.BaseURL {
		settings.BaseURL, settings.APIKeyEnv, settings.HeadersEnv = r.BaseURL, "", nil
	}
	settings.APIKeyEnv, settings.Temperature = cmp.Or(r.APIKeyEnv, settings.APIKeyEnv), cmp.Or(r.Temperature, settings.Temperature)
	settings.MaxReplyTokens = cmp.Or(r.MaxReplyTokens, settings.MaxReplyTokens)
	return settings
}

func (r Replay) validate(f *violations, editor LLM) {
	f.require(r.Trials >= 0 && r.Trials <= 1000, "replay.trials", "must be from 0 to 1000")
	f.require(r.Parallel >= 1, "replay.parallel", "must be at least 1")
	f.requireURL(r.BaseURL, "replay.base_url")
	f.require(r.Model == "" || r.BaseURL != "" || editor.BaseURL != "", "replay.model", "needs replay.base_url or llm.base_url")
	f.require(r.BaseURL == "" || r.Model != "", "replay.base_url", "needs replay.model")
	f.require(r.APIKeyEnv == "" || isVariableName(r.APIKeyEnv), "replay.api_key_env", "must name an environment variable, not hold the key")
	f.require(r.Temperature == nil || *r.Temperature >= 0 && *r.Temperature <= 2, "replay.temperature", "must be from 0 to 2")
	f.require(r.MaxRuns == 0 || r.MaxRuns >= 4 && r.MaxRuns <= 100_000, "replay.max_runs", "must be 0, or from 4 to 100000")
	f.require(r.MaxReplyTokens >= 0, "replay.max_reply_tokens", "must not be negative")
}
