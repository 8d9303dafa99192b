package runner

// Ingested counts spans, archive entries and transcript lines. Read is the sum of the other three.
type Ingested struct {
	Read       int64 `json:"read"`
	Loaded     int64 `json:"loaded"`
	Duplicates int64 `json:"duplicates"`
	Rejected   int64 `json:"rejected"`
}
