package report

import (
	"context"
	"slices"

	"github.com/skillmend/skillmend/output/internal/figures"
	"github.com/skillmend/skillmend/output/internal/web"
	"github.com/skillmend/skillmend/pipeline/proposal"
)

const (
	// A diff in the report has at most this many rows, and this many characters in each part of a line.
	maxDiffRows  = 120
	maxDiffWidth = 1000
	// comparedBytes, times maxRows, bounds the time spent on diffs: both texts are redacted whole.
	comparedBytes = 5000
)

func (l *loader) proposals(ctx context.Context) error {
	every, err := proposal.NewStore(l.source.Data).List()
	if err != nil {
		return err
	}
	// A global proposal may quote any context, so one context's report leaves those out too.
	only := l.Totals.OnlyContextID
	stored := slices.DeleteFunc(slices.Clone(every), func(p *proposal.Proposal) bool { return only != "" && p.ContextID != only && !l.madeInThisRun(p) })
	impacts, err := l.db.Impacts(ctx)
	if err != nil {
		return err
	}
	if only != "" {
		l.hideForeignProposals(stored)
		// The rates of the contexts that served as controls are theirs.
		for i := range impacts {
			impacts[i].ControlBeforeRate, impacts[i].ControlAfterRate = nil, nil
		}
	}
	l.all = web.WithImpacts(stored, impacts)
	open := slices.DeleteFunc(slices.Clone(l.all), func(p web.Proposal) bool { return !p.Open() })
	shown := slices.Concat(open, slices.DeleteFunc(slices.Clone(l.all), web.Proposal.Open))
	l.OpenCount = len(open)
	l.Proposals = figures.Top[web.Proposal]{Rows: shown[:min(len(shown), l.maxRows)], Total: len(shown)}
	for i, spent := 0, 0; i < min(len(shown), l.limit(4)) && spent <= l.maxRows*comparedBytes; i++ {
		spent += len(shown[i].OriginalContent) + len(shown[i].ProposedContent)
		if err := shown[i].Compare(); err != nil {
			return err
		}
		if only != "" {
			shown[i].Diff.KeepChanged(foreignText(shown[i].Proposal, every))
		}
		shown[i].Diff.Shorten(maxDiffRows, maxDiffWidth)
	}
	return nil
}

// madeInThisRun tells that p comes from this run's analysis, and so quotes nothing that the report may not show.
func (l *loader) madeInThisRun(p *proposal.Proposal) bool {
	return l.Run != nil && p.ContextID == "" && p.CreatedAt.Equal(l.Run.AsOf) &&
		slices.ContainsFunc(l.Run.Proposals, func(made *proposal.Proposal) bool { return made.ID == p.ID })
}
