// Package llm asks a model, on an OpenAI-compatible server or behind a program, within a budget of tokens.
package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/program"
)

var (
	// ErrBudget means that what is left of llm.max_run_tokens does not cover the request.
	ErrBudget = errors.New("llm.max_run_tokens is used up")
	// ErrUnavailable means that no other request would fare better: no server, no valid key or no credit.
	ErrUnavailable = errors.New("the model is unavailable")
	// ErrTooLong means that the prompt does not fit the model's context.
	ErrTooLong = errors.New("the prompt does not fit the model's context")
)

// Role says who wrote a message.
type Role string

// The roles.
const (
	System     Role = "system"
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "tool"
)

// Message is one turn of a conversation.
type Message struct {
	Role    Role
	Content string
	// ToolCalls are an Assistant's.
	ToolCalls []ToolCall
	// ToolCallID names the call that a ToolResult answers.
	ToolCallID string
	// Attached is that of the Reply which this message repeats.
	Attached string
}

// Tool is a function that the model may call.
type Tool struct {
	Name, Description string
	// Parameters is a JSON schema.
	Parameters json.RawMessage
}

// ToolCall is a model's call of a tool. Arguments should be JSON, and nothing has checked that.
type ToolCall struct {
	ID, Name, Arguments string
	// Attached is a JSON object of the other fields that the server put on the call, such as a signature, or empty.
	Attached string
}

// Request is a conversation for the model to continue.
type Request struct {
	Messages []Message
	Tools    []Tool
	// Schema asks for JSON of this shape. Servers may ignore it, so check the reply.
	Schema json.RawMessage
	// Cache allows an earlier reply to the same request.
	Cache bool
	// CacheCutOff keeps a reply that hit its limit of tokens too, for as long as that limit stays.
	CacheCutOff bool `json:",omitempty"`
	// CacheKey is not sent. Requests that differ only in it get a reply each, and do not share a cached one.
	CacheKey string `json:",omitempty"`
}

// Options are what a client needs beside the settings.
type Options struct {
	APIKey string
	// Headers are the values of the headers that llm.headers_env names.
	Headers map[string]string
	// Section is where the configuration names this model, its server, its temperature and its limit of a reply. Empty means llm.
	Section string
	// CacheDir holds cached replies. Empty turns the cache off.
	CacheDir string
	// Dir and Env are those of llm.command. A nil Env inherits this process's.
	Dir string
	Env []string
}

// backend gets one reply of at most maxTokens. Its usage is zero where it does not know it.
type backend interface {
	complete(ctx context.Context, request Request, maxTokens int) (Reply, Usage, error)
}

// Client asks one model. It is safe for concurrent use, and all its requests share one budget.
type Client struct {
	settings config.LLM
	backend  backend
	budget   *budget
	cache    *cache
}

// New returns a client for settings that are Configured.
func New(settings config.LLM, options Options) *Client {
	c := &Client{settings: settings, budget: &budget{limit: settings.MaxRunTokens}}
	if len(settings.Command) > 0 {
		c.backend = command{program.Command{Args: settings.Command, Dir: options.Dir, Env: options.Env}, settings.RequestTimeout}
	} else {
		c.backend = newServer(settings, options)
	}
	if settings.Cache && options.CacheDir != "" {
		c.cache = &cache{dir: options.CacheDir, settings: settings}
	}
	return c
}

// SharingBudget returns a client for another model, whose requests come out of this client's budget and count in its usage.
func (c *Client) SharingBudget(settings config.LLM, options Options) *Client {
	other := New(settings, options)
	other.budget = c.budget
	return other
}

// Name is the model's name as configured, else its program's.
func (c *Client) Name() string {
	if c.settings.Model == "" && len(c.settings.Command) > 0 {
		return filepath.Base(c.settings.Command[0])
	}
	return cmp.Or(c.settings.Model, "model")
}

// Usage is what the client has spent so far.
func (c *Client) Usage() Usage {
	return c.budget.usage()
}

// Chat returns the model's next turn. Errors are redacted; the reply is not.
func (c *Client) Chat(ctx context.Context, request Request) (Reply, error) {
	if ctx.Err() != nil {
		return Reply{}, context.Cause(ctx)
	}
	cached := request.Cache && c.cache != nil
	if cached {
		if reply, ok := c.cache.get(request); ok {
			c.budget.release(0, Usage{CachedReplies: 1})
			reply.Cached = true
			return reply, nil
		}
	}
	promptTokens := estimate(request.size())
	maxTokens, err := c.budget.reserve(promptTokens, c.settings.MaxReplyTokens)
	if err != nil {
		return Reply{}, err
	}
	reply, used, err := c.backend.complete(ctx, request, maxTokens)
	if err == nil && used == (Usage{}) {
		used = Usage{Prompt: promptTokens, Completion: estimate(reply.Message().size())}
	}
	c.budget.release(promptTokens+maxTokens, used)
	switch {
	case err != nil && ctx.Err() != nil:
		return Reply{}, context.Cause(ctx)
	case err != nil:
		return Reply{}, err
	case reply.CutOff && maxTokens < c.settings.MaxReplyTokens:
		return Reply{}, fmt.Errorf("%w: the last %d tokens were too few for the reply", ErrBudget, maxTokens)
	case cached:
		c.cache.put(request, reply)
	}
	return reply, nil
}
