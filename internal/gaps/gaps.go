// Package gaps finds the reasons why a failing skill may not be flagged, and suggests the settings that remove them.
package gaps

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/pipeline/warehouse"
	views "github.com/skillmend/skillmend/sql"
)

// Gap is a finding with its remedy.
type Gap struct {
	finding.Gap
	// Settings are empty where no setting helps.
	Settings []Setting
	// Entry is what an unmatched setting names, as it is written there.
	Entry string
}

// List holds gaps, skills first.
type List []Gap

// Find returns the gaps in a session's window. It reads marts only, so saved results are enough.
func Find(ctx context.Context, db *warehouse.DB) (List, error) {
	var all List
	for _, find := range []func(context.Context, *warehouse.DB) (List, error){
		from[coverage](views.Read("queries/skills_lacking_verdicts.sql")),
		from[unreadScore]("from unread_scores order by unread_count desc, name"),
		from[unknownOutcome]("from unknown_outcomes order by run_count desc, value, attributes"),
		from[scoreWithoutRuns]("from scores_without_runs order by score_count desc, name"),
		from[unmatchedSetting]("from unmatched_settings order by setting, entry"),
	} {
		found, err := find(ctx, db)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// from returns a function that makes a gap of each row of a query.
func from[Row interface{ gap() Gap }](query string) func(context.Context, *warehouse.DB) (List, error) {
	return func(ctx context.Context, db *warehouse.DB) (found List, err error) {
		rows, err := warehouse.Select[Row](ctx, db, query)
		for _, row := range rows {
			found = append(found, row.gap())
		}
		return found, err
	}
}

// Findings returns the gaps without their settings.
func (l List) Findings() []finding.Gap {
	findings := make([]finding.Gap, len(l))
	for i, gap := range l {
		findings[i] = gap.Gap
	}
	return findings
}

// Settings returns those of all gaps.
func (l List) Settings() (settings []Setting) {
	for _, gap := range l {
		settings = append(settings, gap.Settings...)
	}
	return settings
}

// First returns at most limit gaps of each kind.
func (l List) First(limit int) List {
	seen := map[finding.GapKind]int{}
	return slices.DeleteFunc(slices.Clone(l), func(gap Gap) bool {
		seen[gap.Kind]++
		return seen[gap.Kind] > limit
	})
}

// Name is a name from telemetry as a message shows it.
func Name(name string) string { return redact.Line(name, 60) }

// Names joins the first few names for a message.
func Names(names []string) string {
	const shown = 5
	var parts []string
	for _, name := range names[:min(len(names), shown)] {
		parts = append(parts, Name(name))
	}
	if len(names) > shown {
		parts = append(parts, "…")
	}
	return strings.Join(parts, ", ")
}

// Count is a number with its noun, as in "1,200 runs".
func Count(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}

func newGap(kind finding.GapKind, name, format string, args ...any) Gap {
	return Gap{Gap: finding.Gap{Kind: kind, Name: name, Message: fmt.Sprintf(format, args...)}}
}
