package runner

// Analyzed is what the analysis found in its window.
type Analyzed struct {
	Runs    int64 `json:"runs"`
	Flagged int   `json:"flagged"`
}
