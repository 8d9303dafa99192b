package warehouse

import (
	"slices"
	"time"

	"github.com/skillmend/skillmend/pipeline/lake"
)

// Days is a range of the lake's daily partitions, both ends included. The zero value is all history.
type Days struct {
	First, Last time.Time
}

const (
	day = 24 * time.Hour
	// baseline is the least history by which an outage is told from the usual.
	baseline = 7 * day
)

// daysAround returns the days that decide the runs from start to the window's end.
// A day's margin on either side takes in the rest of traces that cross an end.
func (db *DB) daysAround(start time.Time) Days {
	start = slices.MinFunc([]time.Time{start, db.window.Start, db.window.End.Add(-baseline)}, time.Time.Compare)
	return Days{First: start.Add(-day).Truncate(day), Last: db.window.End.Add(day).Truncate(day)}
}

// Days returns those that an analysis reads.
func (db *DB) Days() Days { return db.days }

// holds tells whether a partition's folder is in the range. Rows without a time are in every range.
func (d Days) holds(partition string) bool {
	date, err := time.Parse("date="+time.DateOnly, partition)
	return d == Days{} || partition == lake.NoDate || (err == nil && !date.Before(d.First) && !date.After(d.Last))
}
