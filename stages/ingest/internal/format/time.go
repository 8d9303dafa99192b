package format

import (
	"strconv"
	"strings"
	"time"

	"github.com/skillmend/skillmend/stages/ingest/internal/jsonview"
)

// Time reads a field that holds a time, and returns Unix microseconds, or 0 for no time.
// It takes ISO 8601, where no offset means UTC, and Unix time in seconds, milliseconds, microseconds or nanoseconds.
func Time(field string, v jsonview.Value) (int64, error) {
	micros, _, err := timeIn(time.UTC, field, v)
	return micros, err
}

// timeIn also tells whether the time had no offset, and so was read in zone.
func timeIn(zone *time.Location, field string, v jsonview.Value) (micros int64, local bool, err error) {
	text := strings.TrimSpace(v.Text())
	if text == "" {
		return 0, false, nil
	}
	var ok bool
	if len(text) > 4 && text[4] == '-' {
		micros, local, ok = isoTime(text, zone)
	} else {
		micros, ok = unixTime(text)
	}
	if ok {
		return micros, local, nil
	}
	// A long text is not quoted in part, since half a secret could no longer be redacted.
	found := strconv.Quote(text)
	if len(text) > 60 {
		found = "a long text"
	}
	return 0, false, &Fault{CauseBadTime, field + " is " + found + ", which is neither ISO 8601 nor Unix time"}
}

var (
	zonedLayouts = []string{
		"2006-01-02T15:04:05Z07:00", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04Z07:00",
		"2006-01-02T15:04:05 Z07:00", "2006-01-02T15:04:05 Z0700", "2006-01-02T15:04:05 -0700 MST", "2006-01-02T15:04:05 UTC",
	}
	localLayouts = []string{"2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly}
)

func isoTime(text string, zone *time.Location) (micros int64, local, ok bool) {
	t, local, ok := parseISO(text, zone)
	year := t.Year()
	if ok && year == 1 {
		return 0, false, true // Go and .NET write an unset time so.
	}
	return t.UnixMicro(), local, ok && year >= 1000 && year < 9999
}

func parseISO(text string, zone *time.Location) (t time.Time, local, ok bool) {
	if date := len(time.DateOnly); len(text) > date && text[date] == ' ' {
		text = text[:date] + "T" + text[date+1:]
	}
	// Only RFC 3339 has a quick parser, so first try the text as that.
	if len(text) >= len(time.DateTime) {
		exact := append(make([]byte, 0, 40), text...)
		if local = text[len(text)-1] != 'Z' && (len(text) == len(time.DateTime) || text[len(text)-3] != ':'); local {
			exact = append(exact, 'Z')
		}
		if (!local || zone == time.UTC) && t.UnmarshalText(exact) == nil {
			return t, local, true
		}
	}
	text = strings.ToUpper(text)
	for _, layout := range localLayouts {
		if t, err := time.ParseInLocation(layout, text, zone); err == nil {
			return t, true, true
		}
	}
	for _, layout := range zonedLayouts {
		if t, err := time.ParseInLocation(layout, text, time.UTC); err == nil {
			return t, false, true
		}
	}
	return time.Time{}, false, false
}

// unixTime tells the unit by the number of digits, and works on those, since a float would lose the last of them.
func unixTime(text string) (micros int64, ok bool) {
	if strings.ContainsAny(text, "eE") {
		number, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return 0, false
		}
		text = strconv.FormatFloat(number, 'f', -1, 64)
	}
	whole, fraction, _ := strings.Cut(text, ".")
	if whole == "" || strings.Trim(whole+fraction, "0123456789") != "" {
		return 0, false
	}
	whole = strings.TrimLeft(whole, "0")
	// Seconds have up to 11 digits, and each finer unit three more.
	length := len(whole) + 6 - 3*min(max(len(whole)-9, 0)/3, 3)
	micros, err := strconv.ParseInt((whole + fraction + "000000")[:length], 10, 64)
	const year2300 = 10_413_792_000e6 // A later one is something else, such as YYYYMMDDhhmmss.
	return micros, err == nil && micros < year2300
}
