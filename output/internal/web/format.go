package web

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/skillmend/skillmend/internal/display"
	"github.com/skillmend/skillmend/pipeline/inert"
	"github.com/skillmend/skillmend/pipeline/redact"
)

// Line is untrusted text, redacted, on one line of at most limit characters.
func Line(s string, limit int) string {
	return redact.Line(s, limit)
}

// Text is Line for text that keeps its line breaks.
func Text(s string, limit int) string {
	return inert.Text(redact.Cut(s, limit))
}

// Name is Line for the name of a skill, context, phase or tag. Two names that differ are never shown alike.
func Name(s string) string { return display.Name(s, 80) }

func count(n int) string { return humanize.Comma(int64(n)) }

func plural(n int, noun string) string { return count(n) + " " + english.PluralWord(n, noun, "") }

func share(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }

// position is a fraction as an SVG length, which lets a chart stretch while its text keeps its size.
func position(fraction float64) string {
	return strconv.FormatFloat(math.Round(fraction*1e4)/100, 'f', -1, 64) + "%"
}

func day(t time.Time) string { return t.UTC().Format("2 Jan 2006") }

// AxisDay labels a day on an axis from start to end. It has the year only where the axis covers more than one.
func AxisDay(t, start, end time.Time) string {
	if start.UTC().Year() == end.UTC().Year() {
		return t.UTC().Format("2 Jan")
	}
	return day(t)
}

func moment(t time.Time) string {
	if t.IsZero() {
		return "an unknown time"
	}
	return t.UTC().Format("2 Jan 2006, 15:04")
}

// Seconds formats a duration in the unit that suits its size.
func Seconds(s float64) string {
	switch size := math.Abs(s); {
	case size < 10:
		return fmt.Sprintf("%.1f s", s)
	case size < 120:
		return fmt.Sprintf("%.0f s", s)
	case size < 2*3600:
		return fmt.Sprintf("%.0f min", s/60)
	case size < 72*3600:
		return fmt.Sprintf("%.1f h", s/3600)
	}
	return fmt.Sprintf("%.1f days", s/86400)
}

// bar is a rate and its interval, drawn on a scale from 0 to 1.
type bar struct {
	Rate, Low, High float64
	// Alarm colours it as a fault.
	Alarm bool
}

func newBar(rate, low, high float64, alarm bool) bar { return bar{rate, low, high, alarm} }
