package llm

import (
	"fmt"
	"sync"
)

// Usage counts tokens: the server's figures, or an estimate where it gives none.
type Usage struct {
	Prompt, Completion int
	// CachedReplies counts the replies that cost nothing.
	CachedReplies int
}

// minReplyTokens is the fewest tokens that must be left for the reply, or the request is not sent.
const minReplyTokens = 128

// budget reserves tokens before a request, so that requests in parallel cannot overspend together.
type budget struct {
	mu              sync.Mutex
	limit, reserved int
	used            Usage
}

// reserve reserves the prompt and up to wanted tokens for the reply, and returns the latter.
func (b *budget) reserve(prompt, wanted int) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	left := b.limit - b.reserved - b.used.Prompt - b.used.Completion
	granted := min(wanted, left-prompt)
	if granted < min(wanted, minReplyTokens) {
		return 0, fmt.Errorf("%w: %d of %d tokens are left, and the next prompt takes about %d", ErrBudget, max(left, 0), b.limit, prompt)
	}
	b.reserved += prompt + granted
	return granted, nil
}

func (b *budget) release(reserved int, used Usage) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.reserved -= reserved
	b.used.Prompt += used.Prompt
	b.used.Completion += used.Completion
	b.used.CachedReplies += used.CachedReplies
}

func (b *budget) usage() Usage {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.used
}

// estimate turns bytes into tokens at the usual rate for English.
func estimate(size int) int {
	return (size + 3) / 4
}

func (r Request) size() (bytes int) {
	for _, m := range r.Messages {
		bytes += m.size()
	}
	for _, tool := range r.Tools {
		bytes += len(tool.Name) + len(tool.Description) + len(tool.Parameters)
	}
	return bytes
}

func (m Message) size() int {
	bytes := len(m.Content)
	for _, call := range m.ToolCalls {
		bytes += len(call.Name) + len(call.Arguments)
	}
	return bytes
}
