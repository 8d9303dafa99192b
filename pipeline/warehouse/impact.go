package warehouse

import (
	"context"

	"github.com/skillmend/skillmend/pipeline/finding"
)

// Impacts returns the before and after of every proposal that went live, oldest first.
func (db *DB) Impacts(ctx context.Context) ([]finding.Impact, error) {
	return Select[finding.Impact](ctx, db, "from proposal_impact order by live_at, id")
}
