package config

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"time"
)

// LLM names the model: an OpenAI-compatible server or a program. With neither, the built-in editor makes the edits.
type LLM struct {
	// BaseURL is the address to which /chat/completions is added, such as https://api.openai.com/v1.
	BaseURL string `yaml:"base_url"`
	Model   string `yaml:"model"`
	// APIKeyEnv names the environment variable that holds the key. No key is sent when it is unset.
	APIKeyEnv string `yaml:"api_key_env"`
	// Command is a program with its arguments. It gets the prompt on stdin and prints the reply.
	Command []string `yaml:"command"`
	// MaxRunTokens bounds the prompts and replies of one run together.
	MaxRunTokens int `yaml:"max_run_tokens"`
	// MaxReplyTokens bounds one reply, with its reasoning.
	MaxReplyTokens int `yaml:"max_reply_tokens"`
	// Temperature is sent only when set, since some models refuse any.
	Temperature *float64 `yaml:"temperature"`
	// ReasoningEffort is sent only when set. Its values are the server's, such as none, low or high.
	ReasoningEffort string `yaml:"reasoning_effort"`
	// ExtraBody holds further fields of each request, such as a gateway's routing.
	ExtraBody map[string]any `yaml:"extra_body"`
	// HeadersEnv names further headers of each request, each with the environment variable that holds its value.
	HeadersEnv map[string]string `yaml:"headers_env"`
	// RequestTimeout bounds one request or one run of Command.
	RequestTimeout time.Duration `yaml:"request_timeout"`
	// MaxRetries is how often a request is repeated after a transient error, such as a rate limit.
	MaxRetries int `yaml:"max_retries"`
	// Cache keeps the replies about edits in the data directory, so that the same prompt costs nothing again.
	Cache bool `yaml:"cache"`
}

// Configured tells whether there is a model to ask.
func (l LLM) Configured() bool {
	return l.BaseURL != "" || len(l.Command) > 0
}

func defaultLLM() LLM {
	return LLM{APIKeyEnv: "OPENAI_API_KEY", MaxRunTokens: 1_000_000, MaxReplyTokens: 8000, RequestTimeout: 4 * time.Minute, MaxRetries: 4, Cache: true}
}

func (l LLM) validate(f *violations) {
	f.requireURL(l.BaseURL, "llm.base_url")
	f.require(l.BaseURL == "" || len(l.Command) == 0, "llm.command", "cannot be set together with llm.base_url")
	f.require(len(l.Command) == 0 || l.Command[0] != "", "llm.command", "must start with a program")
	f.require(l.Model == "" || l.Configured(), "llm.model", "needs llm.base_url, such as https://api.openai.com/v1")
	f.require(l.MaxRunTokens >= 1, "llm.max_run_tokens", "must be at least 1")
	f.require(l.MaxReplyTokens >= 1, "llm.max_reply_tokens", "must be at least 1")
	f.require(l.Temperature == nil || *l.Temperature >= 0 && *l.Temperature <= 2, "llm.temperature", "must be from 0 to 2")
	f.require(l.RequestTimeout > 0, "llm.request_timeout", "must be positive, such as 4m")
	f.require(l.MaxRetries >= 0, "llm.max_retries", "must not be negative")
	l.validateRequestOptions(f)
}

var (
	headerName = regexp.MustCompile(`^[\w.-]+$`)
	// reservedFields have a setting of their own, or would change the response's form or escape the budget.
	reservedFields = []string{"model", "messages", "tools", "stream", "n", "max_tokens", "max_completion_tokens", "temperature", "reasoning_effort"}
)

func (l LLM) validateRequestOptions(f *violations) {
	const serverOnly = "has no effect on llm.command; use the program's own flags"
	f.require(len(l.Command) == 0 || l.ReasoningEffort == "", "llm.reasoning_effort", serverOnly)
	f.require(len(l.Command) == 0 || len(l.ExtraBody) == 0, "llm.extra_body", serverOnly)
	f.require(len(l.Command) == 0 || len(l.HeadersEnv) == 0, "llm.headers_env", serverOnly)
	for _, field := range slices.Sorted(maps.Keys(l.ExtraBody)) {
		_, err := json.Marshal(l.ExtraBody[field])
		f.require(err == nil, "llm.extra_body."+field, "has no JSON form; put keys that are numbers in quotes")
		f.require(!slices.Contains(reservedFields, field), "llm.extra_body."+field, "is a field that skillmend decides, by the other settings of llm")
	}
	for _, name := range slices.Sorted(maps.Keys(l.HeadersEnv)) {
		f.require(headerName.MatchString(name), "llm.headers_env", "has a key that is no header's name")
		f.require(variableName.MatchString(l.HeadersEnv[name]), "llm.headers_env."+name, "must name an environment variable, not hold the value")
	}
}
