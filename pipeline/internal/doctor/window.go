package doctor

import (
	"context"
	"slices"
	"time"

	"github.com/skillmend/skillmend/pipeline/warehouse"
	views "github.com/skillmend/skillmend/sql"
)

// activity is when a source, or with an empty Source any span, was last heard from.
type activity struct {
	Source      string    `json:"source"`
	WindowCount int       `json:"window_count"`
	NewestAt    time.Time `json:"newest_at"`
}

// chooseWindow returns the end of the window to examine, and false where there is no data at all.
// Where the configured window is empty, it is the midnight after the newest data.
func (r *Report) chooseWindow(ctx context.Context, options warehouse.Options) (end time.Time, found bool, err error) {
	db, err := warehouse.Open(ctx, options)
	if err != nil {
		return end, false, err
	}
	defer db.Close()
	r.Window = db.Window()
	if err := r.reportRejects(ctx, db); err != nil {
		return end, false, err
	}
	all, err := warehouse.Select[activity](ctx, db, views.Read("queries/doctor_activity.sql"))
	if err != nil {
		return end, false, err
	}
	if len(all) == 0 {
		r.addf("runs", Problem, "There are no runs. Name your telemetry under spans, archives or transcripts, or run skillmend init.")
		return end, false, nil
	}
	if !slices.ContainsFunc(all, func(a activity) bool { return a.WindowCount > 0 }) {
		end = all[0].NewestAt.UTC().Truncate(24*time.Hour).AddDate(0, 0, 1)
		r.addf("runs", Problem, "The window from %s to %s is empty, so the newest data was examined in its place. To analyse that, add --as-of %s.",
			formatTime(r.Window.Start), formatTime(r.Window.End), formatTime(end))
		return end, true, nil
	}
	for _, a := range all {
		if a.Source != "" && a.WindowCount == 0 {
			r.addf("runs", Note, "The source %q has no run in the window. Its newest is of %s.", a.Source, formatTime(a.NewestAt))
		}
	}
	return options.AsOf, true, nil
}
