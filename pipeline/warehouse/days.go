package warehouse

import (
	"fmt"
	"time"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/lake"
)

// Days is a range of the lake's daily partitions, both ends included. The zero value is all history.
type Days struct {
	First, Last time.Time
}

// A failure is compared with the runs of its own period and those around it, never with whatever a session has read.
// The window is one period, and the time before it is cut into periods of equal length. See sql/intermediate/periods.sql.
const (
	day = 24 * time.Hour
	// periodLength is that of each period before the window.
	periodLength = 14 * day
	// baseline is how far the comparison reaches to either side of a period.
	baseline = 7 * day
	// lookahead limits how far any comparison reaches past the window's end.
	lookahead = day
	// traceMargin takes in the rest of the traces that cross an end of the compared time.
	traceMargin = day
)

func (o Options) window() finding.Window {
	end := o.AsOf.UTC()
	return finding.Window{Start: end.AddDate(0, 0, -o.Config.Analyze.Days), End: end}
}

// WindowDays returns the fewest days from which the window's views can be computed.
func (o Options) WindowDays() Days { return daysAround(o.window(), o.window().Start) }

// daysAround returns the days that decide the runs from start to the window's end.
func daysAround(window finding.Window, start time.Time) Days {
	periodStart := window.Start
	for periodStart.After(start) {
		periodStart = periodStart.Add(-periodLength)
	}
	return Days{
		First: periodStart.Add(-baseline - traceMargin).Truncate(day),
		Last:  window.End.Add(lookahead + traceMargin).Truncate(day),
	}
}

// checkDays refuses a range from which the window's views would come out wrong.
func (o Options) checkDays() error {
	if needed := o.WindowDays(); !o.Days.contains(needed.First) || !o.Days.contains(needed.Last) {
		return fmt.Errorf("the days to read must include %s to %s, which the window needs",
			needed.First.Format(time.DateOnly), needed.Last.Format(time.DateOnly))
	}
	return nil
}

// Days returns those that the session reads.
func (db *DB) Days() Days { return db.options.Days }

func (d Days) contains(date time.Time) bool {
	return d == Days{} || (!date.Before(d.First) && !date.After(d.Last))
}

// holds tells whether a partition's folder is in the range. Rows without a time are in every range.
func (d Days) holds(partition string) bool {
	date, err := partitionDate(partition)
	return d == Days{} || partition == lake.NoDate || (err == nil && d.contains(date))
}

func partitionDate(partition string) (time.Time, error) {
	return time.Parse("date="+time.DateOnly, partition)
}
