package report

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"github.com/skillmend/skillmend/internal/faults"
	"github.com/skillmend/skillmend/output/internal/figures"
	"github.com/skillmend/skillmend/output/internal/web"
	"github.com/skillmend/skillmend/pipeline/finding"
)

// concern is a skill that needs attention: how badly it fails, why, and what is being done.
type concern struct {
	figures.Rate
	// Pooled is false where the figures are those of the skill's worst context.
	Pooled bool `json:"pooled"`
	// PooledFailureCount counts its own failures in all contexts.
	PooledFailureCount int `json:"pooled_failure_count"`

	Trend trend
	// Reasons are the largest kinds of its own failures.
	Reasons []figures.Cluster
	// Faults stand in for the failures that logged no reason.
	Faults []finding.Fault
	// MostlySilent tells that those failures are its largest kind.
	MostlySilent bool
	// Proposal is the newest open one, or else the newest. OpenCount counts the open ones of all contexts shown.
	Proposal  *web.Proposal
	OpenCount int
	// Listed tells that the page has an entry for Proposal to link to.
	Listed bool
	// Skipped is why this run made no proposal.
	Skipped string
}

const maxReasons = 3

func (l *loader) concerns(ctx context.Context) (err error) {
	if l.Concerns, err = figures.SelectTop[concern](ctx, l.db, "report_concerns", l.limit(64), sql.Named("by_context", l.ByContext)); err != nil {
		return err
	}
	for i := range l.Concerns.Rows {
		c := &l.Concerns.Rows[i]
		scope := finding.Scope{Pooled: c.Pooled, ContextID: c.ContextID}
		trends, err := l.trends(ctx, scope, c.SkillName)
		if err != nil {
			return err
		}
		c.Trend = trends[c.SkillName]
		clusters, err := figures.Clusters(ctx, l.db, scope, c.SkillName, 1)
		if err != nil {
			return err
		}
		for _, skill := range clusters.Rows {
			own := slices.DeleteFunc(skill.Clusters, func(c figures.Cluster) bool { return c.Cause != "skill" })
			c.Reasons = own[:min(len(own), maxReasons)]
		}
		l.findProposalOrSkip(c)
	}
	return nil
}

func (l *loader) otherConcerns(ctx context.Context) (err error) {
	l.every, err = l.db.Concerns(ctx)
	l.Others, l.ConcernsUnchecked = figures.OtherConcerns(l.every, l.limit(4)), l.db.Unsaved("concerns")
	return err
}

// covers tells whether the card's figures include a skill's runs in a context.
func (c *concern) covers(skill, contextID string) bool {
	return skill == c.SkillName && (c.Pooled || contextID == c.ContextID)
}

// explain puts the largest recurring faults in the place of the failures that logged no reason.
func (c *concern) explain(all []finding.Fault) {
	silent := slices.IndexFunc(c.Reasons, func(kind figures.Cluster) bool { return len(kind.Examples) == 0 })
	if silent < 0 {
		return
	}
	own := slices.DeleteFunc(slices.Clone(all), func(f finding.Fault) bool { return !c.covers(f.SkillName, f.ContextID) })
	slices.SortStableFunc(own, func(a, b finding.Fault) int { return cmp.Compare(b.ConversationCount, a.ConversationCount) })
	if c.Faults = faults.Recurring(own); len(c.Faults) > 0 {
		c.Reasons, c.MostlySilent = slices.Delete(c.Reasons, silent, silent+1), silent == 0
	}
}

func (l *loader) findProposalOrSkip(c *concern) {
	for i, p := range l.all {
		if !c.covers(p.SkillName, p.ContextID) {
			continue
		}
		if c.Proposal == nil || (p.Open() && c.OpenCount == 0) {
			c.Proposal = &l.all[i]
		}
		if p.Open() {
			c.OpenCount++
		}
	}
	c.Listed = c.Proposal != nil && slices.ContainsFunc(l.Proposals.Rows, func(p web.Proposal) bool { return p.ID == c.Proposal.ID })
	if l.Run == nil || c.OpenCount > 0 {
		return
	}
	for _, skip := range l.Run.Skipped {
		if c.covers(skip.SkillName, skip.ContextID) {
			c.Skipped = skip.Reason
			return
		}
	}
}
