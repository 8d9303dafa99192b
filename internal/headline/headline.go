// Package headline writes the headline of an analysis that flags nothing, for the report, the summary and the terminal.
package headline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/skillmend/skillmend/internal/concerns"
	"github.com/skillmend/skillmend/internal/gaps"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/warehouse"
	views "github.com/skillmend/skillmend/sql"
)

// Doubts counts the skills that an analysis could not judge, or that came close to a flag.
type Doubts struct {
	// The window's runs are of the skills' current texts, or of older ones, which no rate counts.
	CurrentRunCount int `json:"current_run_count"`
	OlderRunCount   int `json:"older_run_count"`
	// TooFewCount skills have fewer runs than a flag needs. TooFewFailingCount of them fail at the flag's rate.
	TooFewCount        int `json:"too_few_count"`
	TooFewFailingCount int `json:"too_few_failing_count"`
	// DiscountedCount skills have the runs and the rate for a flag, but not the evidence.
	DiscountedCount int `json:"discounted_count"`
	// ContextFlaggedCount skills are flagged in some context.
	ContextFlaggedCount int `json:"context_flagged_count"`
}

// Read finds the doubts of an analysis.
func Read(ctx context.Context, db *warehouse.DB) (Doubts, error) {
	rows, err := warehouse.Select[Doubts](ctx, db, views.Read("queries/unjudged_skills.sql"))
	if err != nil {
		return Doubts{}, fmt.Errorf("query unjudged_skills: %w", err)
	}
	return rows[0], nil
}

// NothingFlagged is the headline of an analysis that flags nothing, or is empty where that is an all-clear.
// lack says which verdicts are missing.
func (d Doubts) NothingFlagged(all []finding.Concern, lack string) string {
	parts := []string{concerns.Brief(all), lack}
	add := func(count int, one, many, rest string) {
		if count > 0 {
			parts = append(parts, english.Plural(count, one, many)+" "+rest)
		}
	}
	add(d.ContextFlaggedCount, "skill is", "skills are", "flagged in single contexts")
	add(d.DiscountedCount, "skill reached", "skills reached", "the flag's rate through a few conversations or tasks, or as chance allows among many contexts")
	if d.CurrentRunCount == 0 && d.OlderRunCount > 0 {
		parts = append(parts, "no run was of a skill's current text, and "+gaps.Count(d.OlderRunCount, "run")+" of an older one cannot be judged")
	} else {
		add(d.TooFewFailingCount, "skill fails", "skills fail", "often in too few runs to judge")
		add(d.TooFewCount-d.TooFewFailingCount, "skill has", "skills have", "too few runs to judge")
	}
	if parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" }); len(parts) == 0 {
		return ""
	}
	return "Nothing flagged, but " + strings.Join(parts, "; ")
}

// Caveat says in a few words why a rate that is not flagged is no sign of health, or nothing.
func Caveat(r finding.Rate, minRuns int) string {
	if !r.Flagged && r.OwnTotal()+r.UnknownCount < minRuns {
		return "too few runs"
	}
	return r.Caveat()
}
