package history

import (
	"fmt"
	"time"

	"github.com/skillmend/skillmend/pipeline/finding"
)

// Version is a row of the view skill_versions. The pointers are nil where it has null, as for all that is measured of a first text.
type Version struct {
	SkillName    string    `json:"skill_name"`
	TextNumber   int       `json:"text_number"`
	SkillVersion *string   `json:"skill_version"`
	Commit       string    `json:"commit"`
	LiveAt       time.Time `json:"live_at"`
	Author       string    `json:"author"`
	Subject      string    `json:"subject"`
	ProposalID   *string   `json:"proposal_id"`

	Verdict         *finding.Verdict `json:"verdict"`
	VerdictReason   *string          `json:"verdict_reason"`
	MeasuredUntilAt *time.Time       `json:"measured_until_at"`

	BeforeTotalCount   *int     `json:"before_total_count"`
	BeforeFailureCount *int     `json:"before_failure_count"`
	BeforeRate         *float64 `json:"before_rate"`
	BeforeRateLow      *float64 `json:"before_rate_low"`
	BeforeRateHigh     *float64 `json:"before_rate_high"`
	AfterTotalCount    *int     `json:"after_total_count"`
	AfterFailureCount  *int     `json:"after_failure_count"`
	AfterRate          *float64 `json:"after_rate"`
	AfterRateLow       *float64 `json:"after_rate_low"`
	AfterRateHigh      *float64 `json:"after_rate_high"`

	ImprovedP          *float64 `json:"improved_p"`
	RegressedP         *float64 `json:"regressed_p"`
	ComparedBeforeRate *float64 `json:"compared_before_rate"`
	ComparedAfterRate  *float64 `json:"compared_after_rate"`
}

// Before formats the failures before the text went live, such as "3 of 60 (5%)".
func (v Version) Before() string { return share(v.BeforeFailureCount, v.BeforeTotalCount) }

// After formats the failures since the text went live.
func (v Version) After() string { return share(v.AfterFailureCount, v.AfterTotalCount) }

func share(failures, total *int) string {
	switch {
	case failures == nil || total == nil:
		return "-"
	case *total == 0:
		return "no runs"
	}
	return fmt.Sprintf("%d of %d (%.0f%%)", *failures, *total, 100*float64(*failures)/float64(*total))
}
