package report

import (
	"context"
	"database/sql"
	"time"

	"github.com/skillmend/skillmend/output/internal/figures"
	"github.com/skillmend/skillmend/pipeline/finding"
)

const (
	day = 24 * time.Hour
	// maxTrendSteps makes a point stand for several days in a long window.
	maxTrendSteps = 32
)

// trend is a skill's own failure rate over the window.
type trend struct {
	Points      figures.Trend
	First, Last time.Time
	// Limit is the rate that flags a skill, and LimitY its distance from the top, as a fraction of the chart.
	Limit, LimitY float64
}

// Line is the points of a polyline in a box of 100 by 100.
func (t trend) Line() string { return t.Points.Line() }

// Newest is the last point.
func (t trend) Newest() figures.TrendPoint { return t.Points[len(t.Points)-1] }

type skillSteps struct {
	SkillName string        `json:"skill_name"`
	Steps     figures.Trend `json:"steps"`
}

// trends returns the trend of one skill in a scope, or of each when skill is empty. All share the scale from 0 to 100%.
func (l *loader) trends(ctx context.Context, scope finding.Scope, skill string) (map[string]trend, error) {
	first := l.Window.Start.UTC().Truncate(day)
	days := int(l.Window.End.Sub(first) / day)
	stepDays := days/maxTrendSteps + 1
	rows, err := figures.Select[skillSteps](ctx, l.db, "report_trends", append(figures.About(scope, skill),
		sql.Named("start_us", first.UnixMicro()), sql.Named("step_us", int64(stepDays)*day.Microseconds()))...)
	trends := make(map[string]trend, len(rows))
	for _, row := range rows {
		for i := range row.Steps {
			p := &row.Steps[i]
			p.Day = first.AddDate(0, 0, p.Step*stepDays)
			p.X, p.Y = float64(p.Step*stepDays)/float64(days), 1-float64(p.FailureCount)/float64(p.TotalCount)
		}
		trends[row.SkillName] = trend{
			Points: row.Steps, First: first, Last: l.Window.End, Limit: l.Totals.MinFailureRate, LimitY: 1 - l.Totals.MinFailureRate,
		}
	}
	return trends, err
}
