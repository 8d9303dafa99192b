package config

// LLM names the model: an OpenAI-compatible server or a program.
type LLM struct {
	BaseURL      string   `yaml:"base_url"`
	Model        string   `yaml:"model"`
	APIKeyEnv    string   `yaml:"api_key_env"`
	Command      []string `yaml:"command"`
	MaxRunTokens int      `yaml:"max_run_tokens"`
}

func defaultLLM() LLM {
	return LLM{APIKeyEnv: "OPENAI_API_KEY", MaxRunTokens: 200000}
}

func (l LLM) validate(f *faults) {
	f.requireURL(l.BaseURL, "llm.base_url")
	f.require(l.BaseURL == "" || len(l.Command) == 0, "llm.command", "cannot be set together with llm.base_url")
	f.require(l.MaxRunTokens >= 1, "llm.max_run_tokens", "must be at least 1")
}
