package warehouse

import (
	"encoding/json"

	"github.com/skillmend/skillmend/pipeline/runlog"
)

func (db *DB) runsJSON() ([]byte, error) {
	records, err := runlog.List(db.data, 0)
	if err != nil {
		return nil, err
	}
	return json.Marshal(records)
}
