package agent

import (
	"context"
	"errors"
	"slices"

	"github.com/skillmend/skillmend/pipeline/llm"
)

// history is a conversation without its system prompt, which changes with the skill.
// Each exchange is one message of the user and all that followed it.
type history struct {
	exchanges [][]llm.Message
}

func (h *history) open(message string) {
	h.exchanges = append(h.exchanges, []llm.Message{{Role: llm.User, Content: message}})
}

func (h *history) add(m llm.Message) {
	last := len(h.exchanges) - 1
	h.exchanges[last] = append(h.exchanges[last], m)
}

// ask forgets the older half of the exchanges whenever the model's context is too small for them.
func (h *history) ask(ctx context.Context, model Model, prompt string, tools []llm.Tool) (llm.Reply, error) {
	for {
		messages := append([]llm.Message{{Role: llm.System, Content: prompt}}, slices.Concat(h.exchanges...)...)
		reply, err := model.Chat(ctx, llm.Request{Messages: messages, Tools: tools})
		if !errors.Is(err, llm.ErrTooLong) || len(h.exchanges) == 1 {
			return reply, err
		}
		h.exchanges = h.exchanges[len(h.exchanges)/2:]
	}
}
