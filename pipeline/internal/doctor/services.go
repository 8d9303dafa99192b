package doctor

import (
	"context"
	"strings"

	"github.com/skillmend/skillmend/internal/gaps"
	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/llm"
	"github.com/skillmend/skillmend/stages/publish"
)

// CheckModel asks the model one short question, which holds no telemetry. A nil model means that none is configured.
func (r *Report) CheckModel(ctx context.Context, model *llm.Client) {
	if model == nil {
		r.addf("model", Note, "No model is set, so no run is read and the built-in editor can do little. Set llm.base_url and llm.model, or llm.command for a coding agent.")
		return
	}
	reply, err := model.Chat(ctx, llm.Request{Messages: []llm.Message{{Role: llm.User, Content: "Reply with the word OK."}}})
	switch answered := strings.TrimSpace(reply.Content) != ""; {
	case err != nil:
		r.addError("model", err)
	case !answered && reply.CutOff:
		r.addf("model", Problem, "%s used up llm.max_reply_tokens before it answered. Raise that setting.", gaps.Name(model.Name()))
	case !answered:
		r.addf("model", Problem, "%s gave an empty reply.", gaps.Name(model.Name()))
	default:
		r.addf("model", OK, "%s answers.", gaps.Name(model.Name()))
	}
}

// CheckForge asks the forge whether the token may open pull requests.
func (r *Report) CheckForge(ctx context.Context, settings config.Publish, publisher *publish.Publisher) {
	if settings.Repo == "" {
		r.addf("forge", Note, "No forge is set, so no pull request is opened. Set publish.repo to get them.")
	} else if err := publisher.CheckForge(ctx); err != nil {
		r.addError("forge", err)
	} else {
		r.addf("forge", OK, "The forge accepts the token in %s for %s.", settings.TokenEnv, settings.Repo)
	}
}
