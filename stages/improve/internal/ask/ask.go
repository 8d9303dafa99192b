// Package ask gets an edit from a model: it writes the prompt, reads the reply, and gives a refused reply one retry.
package ask

import (
	"context"
	"errors"
	"slices"

	"github.com/skillmend/skillmend/internal/prompt"
	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/llm"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/skills"
)

// EditorPrompt names the prompt skill that asks for an edit.
const EditorPrompt = "skillmend-editor"

// Model is the part of llm.Client that asking needs.
type Model interface {
	Chat(context.Context, llm.Request) (llm.Reply, error)
}

// Question is one skill in one scope.
type Question struct {
	Skill    *skills.Skill
	Evidence finding.Evidence
	// Concern is what the edit is to answer.
	Concern finding.Concern
	Round
	// RunBytes bounds the runs that the prompt shows step by step.
	RunBytes int
	// TurnedDown are the scope's refused, declined and reverted proposals for the skill, newest first.
	TurnedDown []*proposal.Proposal
	Limits     config.Guards
	// Prompts is searched for the user's own prompt skills.
	Prompts *skills.Registry
	// Check says what is wrong with an answer that changes something, or nil.
	Check func(Answer) error
}

// Answer is what a model proposes. Its prose is redacted; its edits are as they came.
type Answer struct {
	Diagnosis, Summary string
	Edits              []proposal.Edit
	MaxTurns           *int
	// Citations name runs and steps that exist. UnknownCitations counts those that the model named and that do not.
	Citations        []proposal.Citation
	UnknownCitations int
	// RunBytes is nil unless the server refused the question's as too long. Then it is the bound that was used.
	RunBytes *int
	// NoRunFits tells that there were runs to show, and that the prompt had room for none.
	NoRunFits bool
	// Objection says why the answer cannot be used. It is nil for one that passed, and for one that is Empty.
	Objection error
}

// Empty tells that the answer changes nothing. Without an Objection, the model means that no edit would help.
func (a Answer) Empty() bool {
	return len(a.Edits) == 0 && a.MaxTurns == nil
}

// Ask returns the model's last answer. An error means that the model could not be asked.
// A prompt that is too long for the server, or for the tokens that are left, is sent again with half as much of the runs.
func (q Question) Ask(ctx context.Context, model Model) (Answer, error) {
	budget, refusedAsLong := q.RunBytes, false
	for {
		runs := q.shownRuns(budget)
		answer, err := q.askWithRetry(ctx, model, fullLists, runs)
		tooLong := errors.Is(err, llm.ErrTooLong)
		if runs != "" && (tooLong || errors.Is(err, llm.ErrBudget)) {
			budget, refusedAsLong = len(runs)/2, refusedAsLong || tooLong
			continue
		}
		if tooLong {
			answer, err = q.askWithRetry(ctx, model, shortLists, "")
		}
		if refusedAsLong {
			answer.RunBytes = &budget
		}
		answer.NoRunFits = runs == "" && slices.ContainsFunc(q.Evidence.FailedRuns, isReadable)
		return answer, err
	}
}

func (q Question) askWithRetry(ctx context.Context, model Model, lists listLimits, runs string) (Answer, error) {
	editor, err := prompt.Load(q.Prompts, EditorPrompt)
	if err != nil {
		return Answer{}, err
	}
	request := llm.Request{Schema: q.schema(nil, runs != ""), Cache: true, Messages: []llm.Message{
		{Role: llm.System, Content: editor},
		{Role: llm.User, Content: q.userMessage(lists, runs)},
	}}
	reply, err := model.Chat(ctx, request)
	if err != nil {
		return Answer{}, err
	}
	answer := q.checkReply(reply)
	if answer.Objection == nil {
		return answer, nil
	}
	if errors.Is(answer.Objection, skills.ErrAnchor) {
		request.Schema = q.schema(anchors(q.Skill.Instructions), runs != "")
	}
	if request, err = prompt.Retry(q.Prompts, request, reply, answer.Objection); err != nil {
		return Answer{}, err
	}
	if reply, err = model.Chat(ctx, request); err != nil {
		return Answer{}, err
	}
	return q.checkReply(reply), nil
}

func (q Question) checkReply(reply llm.Reply) Answer {
	answer, err := parse(reply)
	answer.Citations, answer.UnknownCitations = checkCitations(answer.Citations, q.Evidence)
	if answer.MaxTurns != nil && *answer.MaxTurns == q.Skill.MaxTurns {
		answer.MaxTurns = nil
	}
	if err == nil && !answer.Empty() {
		err = q.Check(answer)
	}
	answer.Objection = err
	return answer
}
