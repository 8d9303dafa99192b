package report

import (
	"cmp"
	"context"

	"github.com/dustin/go-humanize/english"

	"github.com/skillmend/skillmend/internal/concerns"
	"github.com/skillmend/skillmend/internal/headline"
	"github.com/skillmend/skillmend/output/internal/figures"
	"github.com/skillmend/skillmend/output/internal/web"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/pipeline/runner"
	"github.com/skillmend/skillmend/pipeline/warehouse"
)

// page is all that the templates show. Its text is raw: they redact what they use.
type page struct {
	Run *runner.Summary
	// Analyzed is false where there are no figures.
	Analyzed  bool
	ByContext bool
	Window    finding.Window
	Totals    totals

	Gaps     gapNotice
	Concerns figures.Top[concern]
	// Others are the concerns other than flags, and every has all of them.
	Others figures.Top[finding.Concern]
	every  []finding.Concern
	doubts headline.Doubts
	// ConcernsUnchecked tells that the results were saved by a version that looked only for flags.
	ConcernsUnchecked bool
	Faults            figures.Top[figures.SkillFaults]
	Timeline          timeline
	Skills            figures.Top[skillRow]
	Contexts          figures.Top[figures.Rate]
	Clusters          figures.Top[figures.SkillClusters]
	Phases            figures.Top[phaseChart]
	Gates             figures.Top[gate]
	Tags              figures.Top[tag]
	// Proposals are the open ones, then the others, each newest first. Only the first have a diff.
	Proposals figures.Top[web.Proposal]
	OpenCount int
}

// Headline is the report in a few words.
func (p *page) Headline() string {
	n, caution := p.Concerns.Total, p.doubts.NothingFlagged(p.every, p.Gaps.lack)
	failed := p.Run != nil && p.Run.Failed()
	switch {
	case !p.Analyzed:
		return "Nothing was analysed"
	case p.Totals.RunCount == 0 && failed:
		return "This run failed, and found no runs of a skill"
	case p.Totals.RunCount == 0:
		return "No skill ran in this window"
	case n == 0 && caution != "":
		return caution
	case n == 0 && p.Gaps.Unchecked:
		return "Nothing flagged, but verdicts were not checked"
	case n == 0 && p.ConcernsUnchecked:
		return "Nothing flagged, but other concerns were not checked"
	case n == 0 && failed:
		return "Nothing flagged, but this run failed"
	case n == 0:
		return "No skill needs attention"
	}
	text := english.Plural(n, "skill needs", "skills need") + " attention"
	if others := concerns.Brief(p.every); others != "" {
		text += "; " + others
	}
	return text
}

// Idle is the analysis's explanation of an empty window. Only a report written at the end of a night has one.
func (p *page) Idle() string {
	if p.Run == nil || p.Run.Analyzed == nil || p.Totals.RunCount > 0 {
		return ""
	}
	return p.Run.Analyzed.Idle
}

type totals struct {
	RunCount         int     `json:"run_count"`
	OwnTotalCount    int     `json:"own_total_count"`
	OwnFailureCount  int     `json:"own_failure_count"`
	EnvironmentCount int     `json:"environment_count"`
	UnknownCount     int     `json:"unknown_count"`
	OlderTextCount   int     `json:"older_text_count"`
	InferredCount    int     `json:"inferred_count"`
	JudgeCount       int     `json:"judge_count"`
	SkillCount       int     `json:"skill_count"`
	ContextCount     int     `json:"context_count"`
	MinRuns          int     `json:"min_runs"`
	MinFailureRate   float64 `json:"min_failure_rate"`
	OnlyContextID    string  `json:"only_context_id"`
}

type skillRow struct {
	figures.Rate
	Trend         trend
	LacksVerdicts bool
}

type gate struct {
	Skill         string   `json:"skill"`
	Phase         string   `json:"substate"`
	CheckCount    int      `json:"check_count"`
	FailureCount  int      `json:"failure_count"`
	OverrideCount int      `json:"override_count"`
	Findings      []string `json:"findings"`
	figures.Counted
}

type tag struct {
	Tag            string  `json:"tag"`
	Frequency      int     `json:"frequency"`
	Share          float64 `json:"frequency_pct"`
	SignalScore    float64 `json:"signal_score"`
	Classification string  `json:"classification"`
	figures.Counted
}

var pooled = finding.Scope{Pooled: true}

// loader fills a page. maxRows is the length of its longest lists.
type loader struct {
	*page
	source  Source
	db      *warehouse.DB
	maxRows int
	// all holds every proposal that the report covers, newest first.
	all []web.Proposal
}

func load(ctx context.Context, source Source, maxRows int) (*page, error) {
	l := &loader{page: &page{Run: source.Run, ByContext: source.ByContext}, source: source, db: source.DB, maxRows: maxRows}
	if l.db != nil {
		if err := l.totals(ctx); err != nil {
			return nil, err
		}
	}
	only := cmp.Or(source.ContextID, l.Totals.OnlyContextID)
	if only != "" && l.Run != nil {
		l.Run = runOfContext(*l.Run, only, source.ByContext)
	}
	if l.db == nil || only != l.Totals.OnlyContextID {
		return &page{Run: l.Run}, nil
	}
	l.Analyzed, l.Window = true, l.db.Window()
	for _, part := range []func(context.Context) error{l.gaps, l.proposals, l.rates, l.concerns, l.otherConcerns, l.faults, l.timeline, l.archives} {
		if err := part(ctx); err != nil {
			return nil, err
		}
	}
	return l.page, nil
}

// limit returns maxRows divided by divisor, and at least 1.
func (l *loader) limit(divisor int) int { return max(l.maxRows/divisor, 1) }

func (l *loader) totals(ctx context.Context) error {
	rows, err := figures.Select[totals](ctx, l.db, "report_totals")
	if err != nil {
		return err
	}
	l.Totals = rows[0]
	l.doubts, err = headline.Read(ctx, l.db)
	return err
}

func (l *loader) rates(ctx context.Context) error {
	rates, err := figures.Rates(ctx, l.db, figures.RateFilter{Scope: pooled}, l.maxRows)
	if err != nil {
		return err
	}
	trends, err := l.trends(ctx, pooled, "")
	if err != nil {
		return err
	}
	l.Skills.Total = rates.Total
	for _, rate := range rates.Rows {
		l.Skills.Rows = append(l.Skills.Rows, skillRow{rate, trends[rate.SkillName], l.Gaps.skills[redact.Text(rate.SkillName)]})
	}
	if l.Totals.ContextCount > 1 {
		if l.Contexts, err = figures.Rates(ctx, l.db, figures.RateFilter{AnyContext: true, FlaggedOnly: true}, l.limit(2)); err != nil {
			return err
		}
	}
	l.Clusters, err = figures.Clusters(ctx, l.db, pooled, "", l.limit(2))
	return err
}

func (l *loader) faults(ctx context.Context) error {
	all, err := l.db.Faults(ctx)
	if err != nil {
		return err
	}
	l.Faults = figures.Faults(all, l.limit(2))
	for i := range l.Concerns.Rows {
		l.Concerns.Rows[i].explain(all)
	}
	return l.faultRuns(ctx)
}

// archives reads the sections on archive entries. Those belong to no context, so one context's report has none.
func (l *loader) archives(ctx context.Context) (err error) {
	if l.Totals.OnlyContextID != "" {
		return nil
	}
	if l.Phases, err = figures.SelectTop[phaseChart](ctx, l.db, "report_phases", l.limit(10)); err != nil {
		return err
	}
	if l.Gates, err = figures.SelectTop[gate](ctx, l.db, "report_gates", l.limit(10)); err != nil {
		return err
	}
	l.Tags, err = figures.SelectTop[tag](ctx, l.db, "report_tags", l.limit(10))
	return err
}
