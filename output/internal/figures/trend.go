package figures

import (
	"fmt"
	"strings"
	"time"
)

// Trend is a skill's own failure rate over time, oldest point first.
type Trend []TrendPoint

// TrendPoint is a UTC day, or several from Day on. Days without runs have none.
type TrendPoint struct {
	Step         int `json:"step"`
	FailureCount int `json:"failure_count"`
	TotalCount   int `json:"total_count"`

	Day time.Time
	// X and Y are fractions of the chart, from its top left.
	X, Y float64
}

// Line is the points of a polyline in a box of 100 by 100.
func (t Trend) Line() string {
	places := make([]string, len(t))
	for i, p := range t {
		places[i] = fmt.Sprintf("%.1f,%.1f", 100*p.X, 100*p.Y)
	}
	return strings.Join(places, " ")
}
