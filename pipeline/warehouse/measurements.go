package warehouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/skillmend/skillmend/internal/quarantine"
	"github.com/skillmend/skillmend/pipeline/internal/disk"
	"github.com/skillmend/skillmend/pipeline/lake"
	views "github.com/skillmend/skillmend/sql"
)

// frozenFile, in the data directory, keeps finished measurements, so that their days need not be read or kept any longer.
const frozenFile = "measurements.parquet"

func (db *DB) frozenPath() string { return filepath.Join(db.data.Path, frozenFile) }

// readFrozen has the session read the frozen measurements. Those of a damaged file are made again from the lake.
func (db *DB) readFrozen() error {
	file, err := os.Open(db.frozenPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	db.held = append(db.held, file)
	if db.frozenDamage = checkFooter(file); db.frozenDamage != nil {
		db.warn(fmt.Errorf("%w; past edits are measured again, as far as the lake still holds their runs", db.frozenDamage))
		return nil
	}
	db.redefine("frozen_measurements", readFiles(descriptorPath(file)))
	return nil
}

// readOpenChanges widens the session's days to those of the changes that are still being measured.
func (db *DB) readOpenChanges(ctx context.Context) error {
	open, err := Select[struct{ Start *time.Time }](ctx, db,
		"select min(before_from_at) as start from open_changes where after_until_at >= $1::timestamptz", db.firstDay())
	if err != nil || open[0].Start == nil {
		return err
	}
	if days := daysAround(db.window, *open[0].Start); days != db.options.Days {
		db.options.Days, db.stale = days, true
	}
	return nil
}

// firstDay is the oldest that has runs in any lake, or the zero time. A change that ended before it stays open, in case older logs are loaded.
func (db *DB) firstDay() time.Time {
	first, _ := db.dayRange()
	return first
}

// dayRange returns the oldest and the newest day that have runs in any lake, or zero times.
func (db *DB) dayRange() (first, last time.Time) {
	for _, dir := range slices.Concat([]string{db.data.Lake()}, db.options.Lakes) {
		for _, table := range []string{lake.RunSignalsTable, lake.TranscriptEventsTable} {
			partitions, _ := os.ReadDir(filepath.Join(dir, table)) // A table that cannot be listed fails when it is read.
			for _, partition := range partitions {
				date, err := partitionDate(partition.Name())
				if err == nil && (first.IsZero() || date.Before(first)) {
					first = date
				}
				if err == nil && date.After(last) {
					last = date
				}
			}
		}
	}
	return first, last
}

// Freeze adds the measurements that have finished to the frozen ones. Only the holder of the write lock may call it.
// A session over one context keeps none, since it measures a global change on that context's runs alone.
func (db *DB) Freeze(ctx context.Context) error {
	if db.options.ContextID != "" {
		return nil
	}
	if db.frozenDamage != nil {
		if _, err := quarantine.Move(db.frozenPath(), db.frozenPath()+"-damaged"); err != nil {
			return err
		}
	}
	finished := fmt.Sprintf("select * from (%s) where measured_until_at >= %s", views.Read("queries/finished_measurements.sql"), literal(db.firstDay().Format(time.RFC3339)))
	if found, err := Select[struct{ ID string }](ctx, db, finished+" limit 1"); err != nil || len(found) == 0 {
		return err
	}
	staged := db.frozenPath() + ".new"
	all := "with finished as (" + finished + ") from finished union all by name from frozen_measurements anti join finished using (id, live_at)"
	if err := db.WriteParquet(ctx, all, staged); err != nil {
		return err
	}
	if err := cmp.Or(os.Chmod(staged, lake.FileMode), disk.Sync(staged)); err != nil {
		return err
	}
	return disk.Rename(staged, db.frozenPath())
}
