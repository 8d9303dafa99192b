package config

// Evidence sets how much of what a run says is kept and shown to a model.
type Evidence struct {
	// Content lets messages, tool arguments and tool results go to a model.
	Content bool `yaml:"content"`
	// Transcripts keeps the words of the skill runs in coding agents' transcripts.
	Transcripts bool `yaml:"transcripts"`
	// MaxTokens bounds the runs in one prompt.
	MaxTokens int `yaml:"max_tokens"`
}

func defaultEvidence() Evidence {
	return Evidence{Content: true, MaxTokens: 30000}
}

func (e Evidence) validate(f *violations) {
	f.require(e.MaxTokens >= 0, "evidence.max_tokens", "must not be negative")
}
