package ingest

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillmend/skillmend/internal/quarantine"
	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/pipeline/runner"
	"github.com/skillmend/skillmend/stages/ingest/internal/derive"
	"github.com/skillmend/skillmend/stages/ingest/internal/table"
)

// Rebuilt counts what a rebuild read and wrote.
type Rebuilt struct {
	Spans      int64 `json:"spans"`
	LogRecords int64 `json:"log_records"`
	Signals    int64 `json:"signals"`
	Messages   int64 `json:"messages"`
	Scores     int64 `json:"scores"`
}

// damagedFolder is where files that cannot be read are moved to, in the data directory.
const damagedFolder = "lake-damaged"

// Repair rebuilds the derived tables if older rules made them, or if a file of theirs or of the raw tables is not as it was committed.
func Repair(ctx context.Context, data *lake.Writer, log *runner.Log) error {
	_, err := repair(ctx, data, log, false)
	return explain(err)
}

// Rebuild makes the derived tables again from the raw ones. It replaces all of them in one commit, or none.
func Rebuild(ctx context.Context, data *lake.Writer, log *runner.Log) (Rebuilt, error) {
	done, err := repair(ctx, data, log, true)
	return done, explain(err)
}

func repair(ctx context.Context, data *lake.Writer, log *runner.Log, always bool) (done Rebuilt, err error) {
	c := readCatalog(data.Lake())
	changed, err := c.changed(data.Lake())
	if err != nil {
		return done, err
	}
	for _, name := range changed {
		if err := acceptChange(data, c, name, log); err != nil {
			return done, err
		}
	}
	tx, err := data.Begin()
	if err != nil {
		return done, err
	}
	defer tx.Discard()
	first := slices.IndexFunc(changed, func(name string) bool { return isRaw(name) || isDerived(name) })
	isOld := c.Version != derive.Version && slices.ContainsFunc(slices.Collect(maps.Keys(c.Files)), isRaw)
	switch {
	case isOld:
		log.Infof("rebuilding the derived tables by this version's rules")
	case first >= 0:
		log.Warnf("lake/%s is new, missing or altered; rebuilding the derived tables", changed[first])
	}
	if always || isOld || first >= 0 {
		if done, err = replaceDerived(ctx, data, tx, c); err != nil {
			return done, err
		}
	}
	c.Version = derive.Version
	if err := c.stage(tx, data.Lake()); err != nil {
		return done, err
	}
	return done, tx.Commit()
}

// acceptChange lists a file as it now is. A damaged file that only the inputs can replace is moved out of the lake.
func acceptChange(data *lake.Writer, c *catalog, name string, log *runner.Log) error {
	path := filepath.Join(data.Lake(), name)
	delete(c.Files, name)
	if isDerived(name) {
		return nil
	}
	damage := table.Check(path)
	switch {
	case damage == nil:
		return c.add(name, path)
	case errors.Is(damage, fs.ErrNotExist):
		return nil
	case errors.Is(damage, fs.ErrPermission):
		return damage
	case isRaw(name):
		return fmt.Errorf("%w; restore it from a backup, or move %s out of the lake, and the next ingest loads that day again from the inputs that still hold it",
			damage, filepath.Join(data.Lake(), "*", filepath.Base(filepath.Dir(path))))
	}
	// Without the state, the next ingest reads its inputs from their start.
	if err := os.RemoveAll(data.State()); err != nil {
		return err
	}
	moved, err := quarantine.Move(path, filepath.Join(data.Path, damagedFolder, name))
	if err == nil {
		log.Warnf("%v; it is moved to %s. Ingest loads its rows again from the inputs that still hold them; any others are lost", damage, moved)
	}
	return err
}

// replaceDerived has tx remove the old files before it publishes the new, so that no reader sees a row twice.
func replaceDerived(ctx context.Context, data *lake.Writer, tx *lake.Tx, c *catalog) (Rebuilt, error) {
	work := tx.Stage()
	if err := os.Mkdir(work, lake.DirMode); err != nil {
		return Rebuilt{}, err
	}
	files, done, err := deriveLake(ctx, data.Lake(), work, tx.Stage)
	if err != nil {
		return done, fmt.Errorf("rebuild the derived tables: %w", err)
	}
	old, err := datedFiles(data.Lake())
	if err != nil {
		return done, err
	}
	for _, name := range old {
		if isDerived(name) {
			tx.Remove(filepath.Join(data.Lake(), name))
			delete(c.Files, name)
		}
	}
	return done, publish(tx, data, c, files)
}

// publish has tx move finished files into the lake, and lists them in the catalog.
func publish(tx *lake.Tx, data *lake.Writer, c *catalog, files []table.File) error {
	for _, file := range files {
		name := filepath.Join(file.Folder, fileName(file.Staged))
		if err := c.add(name, file.Staged); err != nil {
			return err
		}
		tx.Publish(file.Staged, filepath.Join(data.Lake(), name))
	}
	return nil
}

// DeriveIfStale is for readers, which must not write to a lake. Where the derived tables of the one in lakeDir are old, missing or damaged,
// it makes them in the empty folder into, and returns true.
func DeriveIfStale(ctx context.Context, lakeDir, into string) (bool, error) {
	c := readCatalog(lakeDir)
	if c.Version == derive.Version {
		// A file that is not listed belongs to a commit that is going on.
		isLost := func(name string) bool { return isDerived(name) && !c.intact(lakeDir, name) }
		if !slices.ContainsFunc(slices.Collect(maps.Keys(c.Files)), isLost) {
			return false, nil
		}
	} else if names, err := datedFiles(lakeDir); err != nil || !slices.ContainsFunc(names, isRaw) {
		return false, err
	}
	files, _, err := deriveLake(ctx, lakeDir, into, func() string { return filepath.Join(into, rand.Text()+".parquet") })
	for _, file := range files {
		folder := filepath.Join(into, file.Folder)
		err = cmp.Or(err, os.MkdirAll(folder, lake.DirMode), os.Rename(file.Staged, filepath.Join(folder, filepath.Base(file.Staged))))
	}
	if err != nil {
		return false, fmt.Errorf("derive the tables of %s: %w", lakeDir, err)
	}
	return true, nil
}
