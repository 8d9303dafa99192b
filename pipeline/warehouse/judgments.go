package warehouse

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/skillmend/skillmend/internal/judgments"
)

// scanJudgments is scan for a table of package judgments. Only this data directory's judgments are read.
func (db *DB) scanJudgments(t table) (string, error) {
	paths, err := parquetFiles(filepath.Join(judgments.Dir(db.data), t.folder))
	if err != nil {
		return "", err
	}
	var files []string
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return "", err
		}
		db.held = append(db.held, file)
		info, err := file.Stat()
		if err != nil {
			return "", err
		}
		if damage := t.checkJudgments(file, info.Size()); damage != nil {
			db.warn(fmt.Errorf("%s cannot be read (%w), so that month's %s are left out; restore it from a backup, or delete it", path, damage, t.folder))
		} else {
			files = append(files, descriptorPath(file))
		}
	}
	return t.selectFrom(files, false), nil
}
