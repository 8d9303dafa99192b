package review

import (
	"context"
	"net/http"
	"slices"

	"github.com/skillmend/skillmend/internal/notices"
	"github.com/skillmend/skillmend/output/internal/figures"
	"github.com/skillmend/skillmend/output/internal/web"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/warehouse"
)

// newestRunsShown is the length of the list of runs on a skill's page.
const newestRunsShown = 8

// skillPage is one skill in one scope. All its telemetry is that scope's own.
type skillPage struct {
	Visitor   visitor
	Problem   string
	Of        figures.Runs
	ByContext bool
	Window    finding.Window
	Rule      flagRule
	// Rate is nil where the window has no run of the skill.
	Rate          *figures.Rate
	LacksVerdicts bool
	Trend         figures.Trend
	Changes       []change
	Concerns      []finding.Concern
	// Faults are all of the skill's, also those that do not recur.
	Faults    []figures.Fault
	Clusters  figures.Top[figures.SkillClusters]
	Proposals []web.Proposal
	// Runs are the newest failed ones, or where none failed, the newest.
	Runs     figures.Top[runRow]
	RunsLink figures.Runs

	// Open is the newest proposal that is live in an overlay or waits for a decision. Without one, Skip and Chosen help to say why.
	Open *web.Proposal
	Skip *notices.Skip
	// Chosen tells that improve.concerns names one of the concerns.
	Chosen bool
}

type flagRule struct {
	MinRuns        int     `json:"min_runs"`
	MinFailureRate float64 `json:"min_failure_rate"`
}

// Y is the place of the rule's rate on the trend.
func (r flagRule) Y() float64 { return 1 - r.MinFailureRate }

// Mended tells whether edits are made in the page's scope.
func (p *skillPage) Mended() bool { return p.Of.Pooled != p.ByContext }

func (s *server) skill(w http.ResponseWriter, r *http.Request) error {
	of, err := s.linkedSkill(r)
	if err != nil {
		return err
	}
	proposals, err := s.proposalsOf(of.ContextID)
	if err != nil {
		return err
	}
	proposals = slices.DeleteFunc(proposals, func(p *proposal.Proposal) bool { return p.SkillName != of.SkillName })
	page := &skillPage{Visitor: visitorOf(r), Of: of, ByContext: s.ByContext, Proposals: web.WithImpacts(proposals, nil)}
	page.Problem = s.readResults(r, func(db *warehouse.DB) error {
		impacts, err := db.Impacts(r.Context())
		if err != nil {
			return err
		}
		page.Window, page.Proposals = db.Window(), web.WithImpacts(proposals, impacts)
		lacking, err := s.skillsLackingVerdicts(r.Context(), db, of.ContextID)
		page.LacksVerdicts = lacking[of.SkillName]
		for _, read := range []func(context.Context, *warehouse.DB) error{page.readRates, page.readFindings, page.readRuns} {
			if err == nil {
				err = read(r.Context(), db)
			}
		}
		return err
	})
	if page.Problem == "" && page.Rate == nil && len(proposals)+len(page.Concerns)+len(page.Runs.Rows) == 0 {
		return statusErrorf(http.StatusNotFound, "this scope has no proposal for that skill, and the last analysis has no run of it")
	}
	if i := slices.IndexFunc(page.Proposals, web.Proposal.Open); i >= 0 {
		page.Open = &page.Proposals[i]
	}
	page.Chosen = s.GetsEdit == nil || slices.ContainsFunc(page.Concerns, s.GetsEdit)
	saved, _ := notices.Read(s.Data) // The first page warns of a damaged file.
	if i := slices.IndexFunc(saved.Skips, func(skip notices.Skip) bool { return skip.ContextID == of.ContextID && skip.SkillName == of.SkillName }); i >= 0 {
		page.Skip = &saved.Skips[i]
	}
	s.render(w, r, http.StatusOK, "skill.html", page)
	return nil
}

func (p *skillPage) readRates(ctx context.Context, db *warehouse.DB) error {
	rules, err := warehouse.Select[flagRule](ctx, db, "select min_runs, min_failure_rate from settings")
	if err != nil {
		return err
	}
	p.Rule = rules[0]
	rates, err := figures.Rates(ctx, db, figures.RateFilter{Scope: p.Of.Scope, SkillName: p.Of.SkillName}, 1)
	if err != nil {
		return err
	} else if len(rates.Rows) > 0 {
		p.Rate = &rates.Rows[0]
	}
	if p.Trend, err = readTrend(ctx, db, p.Of); err != nil {
		return err
	}
	p.Changes, err = readChanges(ctx, db, p.Of, p.Proposals)
	return err
}

func (p *skillPage) readFindings(ctx context.Context, db *warehouse.DB) error {
	all, err := db.Concerns(ctx)
	if err != nil {
		return err
	}
	p.Concerns = slices.DeleteFunc(all, func(c finding.Concern) bool {
		return c.SkillName != p.Of.SkillName || c.Pooled != p.Of.Pooled || c.ContextID != p.Of.ContextID
	})
	faults, err := db.Faults(ctx)
	if err != nil {
		return err
	}
	for _, f := range faults {
		if p.Mended() && f.SkillName == p.Of.SkillName && f.ContextID == p.Of.ContextID {
			p.Faults = append(p.Faults, figures.Fault{Fault: f})
		}
	}
	p.Clusters, err = figures.Clusters(ctx, db, p.Of.Scope, p.Of.SkillName, 1)
	return err
}

func (p *skillPage) readRuns(ctx context.Context, db *warehouse.DB) (err error) {
	if p.RunsLink = p.Of; len(p.Clusters.Rows) > 0 {
		p.RunsLink.Outcome = "failed"
	}
	p.Runs, err = listRuns(ctx, db, p.RunsLink, "", 0, newestRunsShown)
	return err
}
