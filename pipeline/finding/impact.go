package finding

import "time"

// Verdict is what later runs say of a live edit.
type Verdict string

// The verdicts.
const (
	Improved  Verdict = "improved"
	Regressed Verdict = "regressed"
	Unchanged Verdict = "unchanged"
	TooEarly  Verdict = "too_early"
)

// Impact is a row of proposal_impact. Counts leave out the environment's failures, and intervals are 95% Wilson intervals.
type Impact struct {
	ID      string    `json:"id"`
	Verdict Verdict   `json:"verdict"`
	LiveAt  time.Time `json:"live_at"`

	BeforeTotalCount   int     `json:"before_total_count"`
	BeforeFailureCount int     `json:"before_failure_count"`
	BeforeRate         float64 `json:"before_rate"`
	BeforeRateLow      float64 `json:"before_rate_low"`
	BeforeRateHigh     float64 `json:"before_rate_high"`

	AfterTotalCount   int     `json:"after_total_count"`
	AfterFailureCount int     `json:"after_failure_count"`
	AfterRate         float64 `json:"after_rate"`
	AfterRateLow      float64 `json:"after_rate_low"`
	AfterRateHigh     float64 `json:"after_rate_high"`
}
