package sql_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/skillmend/skillmend/sql"
)

func TestWordsSkipCommentsAndText(t *testing.T) {
	got := sql.Words("/* it's\n */ From \"Spans\" -- don't\n, $$'$$, main.rejects where 'a''b -- c' = $1")
	if want := []string{"1", "from", "main", "rejects", "spans", "where"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEveryViewStatesItsGrain(t *testing.T) {
	for name, definition := range sql.Definitions() {
		if definition.Kind != sql.Macro && !strings.HasPrefix(definition.Text, "-- One row") {
			t.Errorf("%s does not start by saying what one row is", name)
		}
	}
}
