package warehouse

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/skillmend/skillmend/internal/judgments"
	"github.com/skillmend/skillmend/internal/schema"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/proposal"
	views "github.com/skillmend/skillmend/sql"
)

// fingerprintInputs is a hash of all that a window's runs are computed from: files, settings, skills and the program.
func (db *DB) fingerprintInputs(window finding.Window) (uint64, error) {
	formats, err := db.formatsJSON()
	if err != nil {
		return 0, err
	}
	judged := judgments.Dir(db.data)
	dirs := []string{db.data.Lake(), filepath.Join(judged, judgments.Labels.Name), filepath.Join(judged, judgments.Verdicts.Name)}
	var version string
	if build, ok := debug.ReadBuildInfo(); ok {
		version = build.Main.Version
	}
	return hashJSON(
		FingerprintFiles(slices.Concat(dirs, db.options.Lakes)),
		// The window's views are the same for any range of days, so that is left out.
		db.settings(window, Days{}), formats, db.options.Config.Redact, db.options.Instructions,
		version, schema.DerivedVersion, views.Definitions(),
	)
}

// fingerprintEdits is a hash of the skills' commits and of the edits that were live by the window's end. A concern names them as a cause.
func (db *DB) fingerprintEdits(window finding.Window) (uint64, error) {
	history, err := db.historyJSON()
	if err != nil {
		return 0, err
	}
	proposals, _, err := proposal.NewStore(db.data).Scan()
	if err != nil {
		return 0, err
	}
	liveAt := map[string]time.Time{}
	for _, p := range proposals {
		if p.LiveAt != nil && !p.LiveAt.After(window.End) {
			liveAt[p.ID] = *p.LiveAt
		}
	}
	return hashJSON(history, liveAt)
}

func hashJSON(values ...any) (uint64, error) {
	text, err := json.Marshal(values)
	return xxh3.Hash(text), err
}

// FingerprintFiles changes when a file in the folders is added, removed or replaced. What cannot be listed is left for a query to report.
func FingerprintFiles(dirs []string) uint64 {
	hash := xxh3.New()
	for _, dir := range dirs {
		// The final separator makes the walk follow a folder that is a link.
		_ = filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				fmt.Fprintln(hash, err)
			} else if info, err := entry.Info(); err == nil && !info.IsDir() {
				fmt.Fprintln(hash, path, info.Size(), info.ModTime().UnixNano())
			}
			return nil
		})
	}
	return hash.Sum64()
}
