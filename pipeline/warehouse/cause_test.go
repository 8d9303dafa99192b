package warehouse_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/pipeline/warehouse"
)

// story is ten days of twelve skills, of which s0 and s1 are broken, with failures of a known cause.
type story struct {
	name string
	runs int
	// From 50 hours before the end, for so many hours, the first hit skills fail with one of these reasons.
	hours   float64
	hit     int
	reasons []string
	// skillsFault says that those failures are no outage.
	skillsFault bool
}

var strayReasons = []string{"Answer left out the {w} that the user asked for", "Output was not valid for step {n}", "Résumé tronqué: {w} 漢字 🙂"}

// write labels each failure with its true cause.
func (s story) write(f *fixture, seed uint64) {
	rng := rand.New(rand.NewPCG(seed, 1))
	word := func() string {
		return strings.Map(func(r rune) rune { return r - '0' + 'm' }, fmt.Sprint(rng.IntN(1+rng.IntN(3000))))
	}
	var rows []lake.RunSignal
	for i := range s.runs {
		hoursAgo, skill := 240*(1-float64(i)/float64(s.runs)), rng.IntN(12)
		reasons, cause := []string(nil), "skill"
		switch {
		case hoursAgo <= 50 && hoursAgo > 50-s.hours && 11-skill < s.hit:
			if reasons = s.reasons; !s.skillsFault {
				cause = "environment"
			}
		case skill < 2 && rng.Float64() < 0.55:
			reasons = [][]string{{"Clicked element #{n} before the page had loaded"}, {"Ran testcase TC_{n} without taking control"}}[skill]
		case skill >= 2 && rng.Float64() < 0.07:
			reasons = strayReasons
		}
		row := verdictAt(fmt.Sprint(i), ago(hoursAgo), fmt.Sprint("s", skill), "success", "")
		if reasons != nil {
			row.Outcome, row.StepLabel, row.Reason = "replan", cause, reasons[rng.IntN(len(reasons))]
			row.Reason = strings.NewReplacer("{n}", fmt.Sprint(rng.IntN(999)), "{skill}", row.SkillName).Replace(row.Reason)
			for strings.Contains(row.Reason, "{w}") {
				row.Reason = strings.Replace(row.Reason, "{w}", word(), 1)
			}
		}
		rows = append(rows, row)
	}
	f.signals(rows...)
}

func TestOutagesByPattern(t *testing.T) {
	plain := []string{"The flux is out of phase by {n} turns", "Upstream said: pool {n} is draining"}
	for seed, s := range []story{
		{name: "no outage", runs: 20000},
		{name: "two days", runs: 6000, hours: 48, hit: 12, reasons: plain},
		{name: "three hours", runs: 6000, hours: 3, hit: 12, reasons: plain},
		{name: "three quiet hours", runs: 1500, hours: 3, hit: 12, reasons: plain},
		{name: "a third of the skills", runs: 6000, hours: 12, hit: 4, reasons: plain},
		{name: "in the words of an everyday failure", runs: 6000, hours: 48, hit: 12, reasons: strayReasons[1:2]},
		{name: "in words that keep changing", runs: 6000, hours: 6, hit: 12, reasons: []string{"{w} {w} {w} {w}"}},
		{name: "in short words", runs: 6000, hours: 48, hit: 12, reasons: []string{"lost {w} link"}},
		{name: "naming each skill", runs: 6000, hours: 3, hit: 12, reasons: []string{"No worker is free to take {skill}"}},
		{name: "without a reason", runs: 6000, hours: 3, hit: 12, reasons: []string{""}},
		{name: "one skill breaks", runs: 6000, hours: 48, hit: 1, reasons: []string{"connection refused on port {n}"}, skillsFault: true},
		{name: "two skills break in everyday words", runs: 6000, hours: 48, hit: 2, reasons: strayReasons[1:2], skillsFault: true},
	} {
		t.Run(s.name, func(t *testing.T) {
			f := newFixture(t)
			s.write(f, uint64(seed))
			db := f.open()
			counts, err := warehouse.Select[struct{ Truth, Found, Right, Incidents int }](t.Context(), db, `
				select count(*) filter (step_label = 'environment') as truth, count(*) filter (cause = 'environment') as found,
					count(*) filter (cause = 'environment' and step_label = cause) as "right", (select count(*) from incidents) as incidents
				from window_runs`)
			must(t, err)
			got := counts[0]
			if 10*got.Right < 9*got.Truth || 10*got.Found > 11*got.Truth || got.Incidents != min(got.Truth, 1) {
				t.Errorf("got %+v, want one incident for an outage, with 90-110%% of its failures", got)
			}
			if !s.skillsFault {
				wantLines(t, db, "select skill_name from pooled_failure_rates where flagged", "s0", "s1")
			}
		})
	}
}

func TestOutagesByWording(t *testing.T) {
	f := newFixture(t)
	f.options.Config.Analyze.EnvironmentReasons = []string{"Device Farm (offline"}
	f.signals(
		verdictAt("1", ago(9), "a", "abort", "Supervisor unavailable: timeout"),
		verdictAt("2", ago(9), "a", "abort", "Claimed that the Supervisor unavailable"),
		verdictAt("3", ago(8.5), "a", "replan", "the DEVICE FARM (offline since noon)"),
		verdictAt("4", ago(8), "a", "abort", "HTTP 503 Service Unavailable"),
		verdictAt("5", ago(7.5), "b", "abort", "HTTP 503 Service Unavailable"),
		verdictAt("6", ago(7), "c", "abort", "connection refused"),
		verdictAt("7", ago(7), "a", "retry", "Supervisor unavailable"),
		verdictAt("8", ago(1), "a", "abort", "Supervisor unavailable"),
	)
	db := f.open()
	wantLines(t, db, "select trace_id, cause from window_runs",
		"1|environment", "2|skill", "3|environment", "4|environment", "5|environment", "6|skill", "7|-", "8|environment")
	wantLines(t, db, "select start_at, end_at, run_count, skill_names, found_by from incidents",
		"2026-02-28 15:00:00+00|2026-02-28 16:30:00+00|4|[a, b]|[wording]")
}

func TestOneBadTraceIsNoOutage(t *testing.T) {
	f := newFixture(t)
	story{runs: 1000}.write(f, 1)
	var rows []lake.RunSignal
	for i := range 20 {
		rows = append(rows, verdictAt("one", ago(20)+int64(i), fmt.Sprint("s", i%4), "replan", "The request makes no sense"))
	}
	f.signals(rows...)
	wantLines(t, f.open(), "select distinct cause from window_runs where trace_id = 'one'", "skill")
}

// Skills that all failed from their first run on, until they were mended, had no outage.
func TestAnOutageNeedsHealthBeforeIt(t *testing.T) {
	f := newFixture(t)
	var rows []lake.RunSignal
	for i := range 400 {
		outcome := "success"
		if i < 60 {
			outcome = "abort"
		}
		rows = append(rows, verdictAt(fmt.Sprint(i), ago(100-float64(i)/4), fmt.Sprint("s", i%5), outcome, "Did not read the page"))
	}
	f.signals(rows...)
	wantLines(t, f.open(), "select cause, count(*) from window_runs group by cause", "skill|60", "-|340")
}
