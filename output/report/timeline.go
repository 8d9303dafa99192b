package report

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/skillmend/skillmend/output/internal/figures"
	"github.com/skillmend/skillmend/output/internal/web"
)

// timeline is the window's runs as stacked columns, with the outages behind them. Coordinates are fractions of the chart.
type timeline struct {
	Columns []column
	// Width is a column's, and Seconds the time that it stands for.
	Width, Seconds float64
	Peak           int
	// HasUnknown and HasOlderText tell which blocks the legend needs.
	HasUnknown, HasOlderText bool
	Ticks                    []tick
	Outages                  figures.Top[outage]
}

type column struct {
	Slice            int `json:"slice"`
	RunCount         int `json:"run_count"`
	OwnCount         int `json:"own_count"`
	EnvironmentCount int `json:"environment_count"`
	UnknownCount     int `json:"unknown_count"`
	OlderTextCount   int `json:"older_text_count"`

	Start time.Time
	X     float64
	// Blocks stand on each other from the axis up.
	Blocks []block
}

type block struct {
	Class     string
	Y, Height float64
}

// tick is a midnight. On a phone, those with Minor have no label.
type tick struct {
	X     float64
	Label string
	Minor bool
}

type outage struct {
	StartAt      time.Time `json:"start_at"`
	EndAt        time.Time `json:"end_at"`
	RunCount     int       `json:"run_count"`
	SkillCount   int       `json:"skill_count"`
	SkillNames   []string  `json:"skill_names"`
	ContextCount int       `json:"context_count"`
	Patterns     []string  `json:"patterns"`
	figures.Counted

	Number           int
	X, Width, Middle float64
}

// Skills names the first of the skills that the outage hit, and counts the others.
func (o outage) Skills() string {
	var names []string
	for _, name := range o.SkillNames {
		names = append(names, web.Name(name))
	}
	if more := o.SkillCount - len(names); more > 0 {
		names = append(names, fmt.Sprintf("%d more", more))
	}
	return english.WordSeries(names, "and")
}

// Seconds is how long the outage lasted.
func (o outage) Seconds() float64 { return o.EndAt.Sub(o.StartAt).Seconds() }

const (
	// sliceCount gives a week columns of two hours.
	sliceCount = 84
	maxTicks   = 8
	// minBand keeps a short outage visible in a long window.
	minBand = 0.004
)

func (l *loader) timeline(ctx context.Context) (err error) {
	t, start, length := &l.Timeline, l.Window.Start, l.Window.End.Sub(l.Window.Start)
	place := func(at time.Time) float64 { return float64(at.Sub(start)) / float64(length) }
	slice := length / sliceCount
	t.Width, t.Seconds = 0.8/sliceCount, slice.Seconds()
	t.Columns, err = figures.Select[column](ctx, l.db, "report_timeline",
		sql.Named("start_us", start.UnixMicro()), sql.Named("slice_us", slice.Microseconds()), sql.Named("slice_count", sliceCount))
	if err != nil {
		return err
	}
	for _, c := range t.Columns {
		t.Peak = max(t.Peak, c.RunCount)
		t.HasUnknown, t.HasOlderText = t.HasUnknown || c.UnknownCount > 0, t.HasOlderText || c.OlderTextCount > 0
	}
	for i := range t.Columns {
		c := &t.Columns[i]
		c.Start, c.X = start.Add(time.Duration(c.Slice)*slice), (float64(c.Slice)+0.1)/sliceCount
		c.stack("own", c.OwnCount, t.Peak)
		c.stack("excused", c.EnvironmentCount, t.Peak)
		c.stack("passed", c.RunCount-c.OwnCount-c.EnvironmentCount-c.UnknownCount-c.OlderTextCount, t.Peak)
		c.stack("unjudged", c.UnknownCount, t.Peak)
		c.stack("older", c.OlderTextCount, t.Peak)
	}
	gap := (length/day/maxTicks + 1) * day
	for at := start.UTC().Truncate(day).Add(day); at.Before(l.Window.End); at = at.Add(gap) {
		// A label at the very edge would leave the chart.
		if x := place(at); x > 0.03 && x < 0.97 {
			t.Ticks = append(t.Ticks, tick{X: x, Label: web.AxisDay(at, start, l.Window.End), Minor: len(t.Ticks)%2 == 1})
		}
	}
	t.Outages, err = figures.SelectTop[outage](ctx, l.db, "report_outages", l.limit(40))
	for i := range t.Outages.Rows {
		o := &t.Outages.Rows[i]
		o.Number, o.X, o.Width = i+1, place(o.StartAt), max(place(o.EndAt)-place(o.StartAt), minBand)
		o.Middle = o.X + o.Width/2
	}
	return err
}

func (c *column) stack(class string, runs, peak int) {
	if runs == 0 {
		return
	}
	top, height := 1.0, float64(runs)/float64(peak)
	if len(c.Blocks) > 0 {
		top = c.Blocks[len(c.Blocks)-1].Y
	}
	c.Blocks = append(c.Blocks, block{Class: class, Y: top - height, Height: height})
}
