package web

import (
	"slices"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/proposal"
)

// Proposal is what the "proposal" part shows.
type Proposal struct {
	*proposal.Proposal
	// Impact is nil until an analysis has seen the edit live.
	Impact *finding.Impact
	// Diff is nil in lists.
	Diff *Diff
}

// WithImpacts pairs each proposal with its impact.
func WithImpacts(proposals []*proposal.Proposal, impacts []finding.Impact) []Proposal {
	byID := make(map[string]*finding.Impact, len(impacts))
	for i := range impacts {
		byID[impacts[i].ID] = &impacts[i]
	}
	shown := make([]Proposal, len(proposals))
	for i, p := range proposals {
		shown[i] = Proposal{Proposal: p, Impact: byID[p.ID]}
	}
	return shown
}

// Compare fills in Diff. A refusal of a reply that held no usable edit has nothing to compare.
func (p *Proposal) Compare() error {
	if p.ProposedContent == "" {
		p.Diff = &Diff{}
		return nil
	}
	diff, err := NewDiff(p.OriginalContent, p.ProposedContent)
	p.Diff = &diff
	return err
}

// Open tells whether the edit is live in an overlay or waits for a decision.
func (p Proposal) Open() bool {
	return slices.Contains([]proposal.Status{proposal.Draft, proposal.Applied, proposal.Proposed, proposal.Promoted}, p.Status)
}
