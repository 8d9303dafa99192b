package review

import (
	"context"
	"database/sql"
	"time"

	"github.com/skillmend/skillmend/output/internal/figures"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/warehouse"
)

const (
	day = 24 * time.Hour
	// maxTrendPoints makes a point stand for several days in a long window.
	maxTrendPoints = 60
)

func readTrend(ctx context.Context, db *warehouse.DB, of figures.Runs) (figures.Trend, error) {
	window := db.Window()
	first := window.Start.UTC().Truncate(day)
	step := (window.End.Sub(first)/day/maxTrendPoints + 1) * day
	points, err := figures.Select[figures.TrendPoint](ctx, db, "review_trend", append(figures.About(of.Scope, of.SkillName),
		sql.Named("start_us", first.UnixMicro()), sql.Named("step_us", step.Microseconds()))...)
	for i := range points {
		p := &points[i]
		p.Day = first.Add(time.Duration(p.Step) * step)
		// A point stands in the middle of the part of its days that the window covers.
		p.X = (max(place(window, p.Day), 0) + min(place(window, p.Day.Add(step)), 1)) / 2
		p.Y = 1 - float64(p.FailureCount)/float64(p.TotalCount)
	}
	return points, err
}

// place is between 0 and 1 for a time in the window.
func place(window finding.Window, at time.Time) float64 {
	return float64(at.Sub(window.Start)) / float64(window.End.Sub(window.Start))
}
