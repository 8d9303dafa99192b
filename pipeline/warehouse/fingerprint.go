package warehouse

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/skillmend/skillmend/internal/judgments"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/proposal"
	views "github.com/skillmend/skillmend/sql"
)

// fingerprint is a hash of all that the reusable marts of a window are computed from: files, settings, skills, live edits and the SQL.
func (db *DB) fingerprint(window finding.Window) (uint64, error) {
	formats, err := db.formatsJSON()
	if err != nil {
		return 0, err
	}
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
	// The window's views are the same for any range of days, so that is left out.
	settings := db.settings(window, Days{})
	verdicts := judgments.Dir(db.data)
	files := FingerprintFiles(slices.Concat(
		[]string{db.data.Lake(), filepath.Join(verdicts, judgments.Labels.Name), filepath.Join(verdicts, judgments.Verdicts.Name)}, db.options.Lakes))

	hash := xxh3.New()
	err = json.NewEncoder(hash).Encode([]any{files, settings, formats, history, liveAt, db.options.Instructions, db.options.Config.Redact, views.Definitions()})
	return hash.Sum64(), err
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
