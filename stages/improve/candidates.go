package improve

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/skillmend/skillmend/internal/cases"
	"github.com/skillmend/skillmend/internal/policy"
	"github.com/skillmend/skillmend/internal/runtext"
	"github.com/skillmend/skillmend/internal/search"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/stages/improve/internal/ask"
	"github.com/skillmend/skillmend/stages/improve/internal/rules"
)

// editors makes one edit with the model, or without one with the built-in editor. For a search it makes several, with both.
type editors struct {
	builtIn builtInEditor
	// model may be nil.
	model *modelEditor
	// recipes holds how each candidate with examples was made.
	recipes map[*proposal.Proposal]rules.Recipe
	// quotes finds the words of the runs of the skill that is being searched.
	quotes *runtext.Quotes
}

func (e *editors) Candidates(ctx context.Context, target policy.Target) ([]policy.Candidate, error) {
	switch {
	case target.Search == nil && e.model == nil:
		return e.builtIn.Candidates(ctx, target)
	case target.Search == nil:
		c, err := e.model.candidate(ctx, target, ask.Round{Fault: target.Fault})
		return []policy.Candidate{c}, err
	}
	wanted := e.builtIn.run.Config.Improve.Candidates
	builtIn, abstention := e.builtInCandidates(ctx, target)
	if e.model == nil {
		if len(builtIn) == 0 {
			return nil, abstention
		}
		return first(builtIn, wanted), nil
	}
	builtIn = first(builtIn, wanted/2)
	written, err := e.modelCandidates(ctx, target, wanted-len(builtIn))
	return append(written, builtIn...), err
}

// builtInCandidates leaves out those that need a proof if too few cases are held out for one.
// The error says why there are no notes.
func (e *editors) builtInCandidates(ctx context.Context, target policy.Target) (candidates []policy.Candidate, _ error) {
	e.recipes, e.quotes = map[*proposal.Proposal]rules.Recipe{}, wordsOf(target).inProse()
	for _, recipe := range rules.Recipes(e.examples(target, target.Search.Cases)) {
		if c := e.fromRecipe(target, recipe); c.Proposal != nil && !policy.HasEdit(candidates, c) {
			candidates = append(candidates, c)
		}
	}
	notes, err := e.builtIn.Candidates(ctx, target)
	for _, c := range notes {
		c.NeedsProof = e.model != nil
		candidates = append(candidates, c)
	}
	if !target.Search.CanProve {
		if abstention, ok := errors.AsType[policy.Abstention](err); ok && len(candidates) > 0 {
			err = policy.Abstention{Reason: "too few tasks are held out to prove worked examples, and " + abstention.Reason}
		}
		candidates = slices.DeleteFunc(candidates, func(c policy.Candidate) bool { return c.NeedsProof })
	}
	return candidates, err
}

// examples are those that pass every guard by themselves.
func (e *editors) examples(target policy.Target, from []cases.Case) []rules.Example {
	return rules.Examples(from, func(example rules.Example) bool {
		return !strings.Contains(target.Skill.Instructions, example.Request+"\n") && e.fromRecipe(target, rules.Recipe{Examples: []rules.Example{example}}).Proposal != nil
	})
}

// fromRecipe returns no proposal where a guard objects.
func (e *editors) fromRecipe(target policy.Target, recipe rules.Recipe) policy.Candidate {
	recipe.AnswerAlone = recipe.AnswerAlone && !strings.Contains(target.Skill.Instructions, rules.AnswerAlone)
	edit, summary := recipe.Edit()
	target.Fault = finding.Fault{}
	p, err := e.builtIn.propose(target, proposal.RulesAuthor, ask.Answer{Summary: summary, Edits: []proposal.Edit{edit}})
	if err != nil {
		return policy.Candidate{}
	}
	c := policy.Candidate{Proposal: p, NeedsProof: true}
	for _, example := range recipe.Examples {
		c.Copied = append(c.Copied, example.RunID)
	}
	p.RunQuotes = quotesIn(p, e.quotes)
	e.recipes[p] = recipe
	return c
}

// modelCandidates asks about each fault in turn, and then for other remedies. It stops when the model has nothing new.
func (e *editors) modelCandidates(ctx context.Context, target policy.Target, wanted int) (candidates []policy.Candidate, _ error) {
	faults := append([]finding.Fault{target.Fault}, target.OtherFaults...)
	for i := range wanted {
		round := ask.Round{Fault: faults[i%len(faults)]}
		for _, c := range candidates {
			round.Rivals = append(round.Rivals, c.Proposal)
		}
		c, err := e.model.candidate(ctx, target, round)
		switch {
		case err != nil && (i == 0 || ctx.Err() != nil):
			return nil, err
		case err != nil:
			e.model.run.Log.Warnf("%s gets only %d of the model's candidates: %v", policy.Label(target.Evidence.Rate), len(candidates), err)
			return candidates, nil
		case i == 0 || c.Objection == "" && !policy.HasEdit(candidates, c):
			candidates = append(candidates, c)
		case i+1 >= len(faults):
			return candidates, nil
		}
		if c.Objection != "" && i+1 >= len(faults) {
			break
		}
	}
	return candidates, nil
}

// Revise gives the author of the best candidate one more round. The built-in editor adds examples of what that still gets wrong.
func (e *editors) Revise(ctx context.Context, target policy.Target, best policy.Candidate, misses []search.Miss) (policy.Candidate, error) {
	const moreExamples = 4
	if recipe, found := e.recipes[best.Proposal]; found {
		var missed []cases.Case
		for _, miss := range misses {
			missed = append(missed, miss.Case)
		}
		// At most half of the misses become examples, so that the others can test the revision.
		more := first(e.examples(target, missed), min(moreExamples, len(misses)/2))
		if recipe.Examples = slices.Concat(recipe.Examples, more); len(more) == 0 {
			return policy.Candidate{}, nil
		}
		return e.fromRecipe(target, recipe), nil
	}
	if e.model == nil {
		return policy.Candidate{}, nil
	}
	round := ask.Round{Best: best.Proposal}
	for _, fault := range append([]finding.Fault{target.Fault}, target.OtherFaults...) {
		if fault.FaultID == best.Proposal.Fault.FaultID {
			round.Fault = fault
		}
	}
	for _, miss := range misses {
		run := finding.RunDetail{RunSummary: miss.Case.Run.RunSummary, Steps: miss.Trial.Turn.Steps(miss.Case.History)}
		run.Outcome, run.Reason = "ABORT", miss.Trial.Why
		round.Misses = append(round.Misses, run)
	}
	return e.model.candidate(ctx, target, round)
}
