package cli_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/skillmend/skillmend/pipeline/warehouse"
	"github.com/skillmend/skillmend/sql"
)

// A view's header names its key as in "Key: archive, entry_id." or "Key: reason, which is empty where none was given."
var statedKey = regexp.MustCompile(`(?m)^--.* Key: (\w+(?:, \w+)*?)(?:\.|, which |, the )`)

// The rows of these views may be equal in every column.
var viewsWithoutAKey = []string{"compared_runs", "run_messages", "run_tools", "session_faults", "trace_tools"}

func TestStatedKeysAreUnique(t *testing.T) {
	t.Parallel()
	db, _ := openEveryView(t)
	definitions := sql.Definitions()
	for _, name := range viewsWithoutAKey {
		if definition, ok := definitions[name]; !ok || statedKey.MatchString(definition.Text) {
			t.Errorf("%s is listed as a view without a key, and is none", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(definitions)) {
		definition := definitions[name]
		switch key := statedKey.FindStringSubmatch(definition.Text); {
		case definition.Kind == sql.Macro || slices.Contains(viewsWithoutAKey, name):
		case strings.HasPrefix(definition.Text, "-- One row:"):
			if rows, err := warehouse.Select[struct{ Total int }](t.Context(), db, "select count(*) as total from "+name); err != nil || rows[0].Total != 1 {
				t.Errorf("%s should have one row: got %+v, %v", name, rows, err)
			}
		case key == nil:
			t.Errorf("%s states no key", name)
		default:
			checkKey(t, db, name, key[1])
		}
	}
}

func checkKey(t *testing.T, db *warehouse.DB, view, key string) {
	t.Helper()
	type group struct {
		Key   string
		Total int
	}
	largest, err := warehouse.Select[group](t.Context(), db,
		fmt.Sprintf("select row(%[1]s)::varchar as key, count(*) as total from %[2]s group by %[1]s order by total desc limit 2", key, view))
	switch {
	case err != nil:
		t.Errorf("%s: %v", view, err)
	case len(largest) > 0 && largest[0].Total > 1:
		t.Errorf("%s has %d rows whose key (%s) is %s", view, largest[0].Total, key, largest[0].Key)
	case len(largest) < 2:
		t.Errorf("%s has fewer than two rows, so its key is not tested: add some to %s", view, everyViewFile)
	}
}
