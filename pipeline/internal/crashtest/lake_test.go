package crashtest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
)

func day(n int) time.Time { return time.Date(2026, 3, n, 0, 0, 0, 0, time.UTC) }

// span has an event and two signals. Its id gives its day, the 1st or the 2nd, and traces cross midnight.
func span(id int) string {
	return fmt.Sprintf(`{"name": "skill.execution.s", "context": {"trace_id": "t%d", "span_id": "%d"}, "start_time": %d, `+
		`"events": [{"name": "debug.supervisor", "attributes": {"debug.event_data": "{}"}}]}`+"\n", id/3, id, day(1+id%2).Unix())
}

func spans(first, last int) string {
	var text strings.Builder
	for id := first; id <= last; id++ {
		text.WriteString(span(id))
	}
	return text.String()
}

func appendTo(path, text string) {
	must(0, os.MkdirAll(filepath.Dir(path), 0o755))
	file := must(os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644))
	must(file.WriteString(text))
	must(0, file.Close())
}

// row has the columns that tell the rows of any one table apart.
type row struct {
	SpanID  string `parquet:"span_id,optional"`
	Seq     int32  `parquet:"seq"`
	EntryID string `parquet:"entry_id"`
	UUID    string `parquet:"uuid"`
	Excerpt string `parquet:"excerpt,optional"`
	Notes   string `parquet:"notes,optional"`
}

// content is what a plain glob over the lake finds: each row's table and key, and its notes.
type content map[string]string

// glob reads the lake as an outsider would. It fails on a partial file and on a duplicate.
func glob(dir string) (content, error) {
	root := filepath.Join(dir, "skillmend-data", "lake")
	var names []string
	for _, pattern := range []string{"*/*.parquet", "*/*/*.parquet"} {
		names = slices.Concat(names, must(fs.Glob(os.DirFS(root), pattern)))
	}
	found := content{}
	for _, name := range names {
		rows, err := parquet.ReadFile[row](filepath.Join(root, name))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		table, _, _ := strings.Cut(name, "/")
		for _, r := range rows {
			key := fmt.Sprint(table, " ", r.SpanID, r.EntryID, r.UUID, r.Excerpt, " ", r.Seq)
			if _, twice := found[key]; twice {
				return nil, fmt.Errorf("%s is there twice", key)
			}
			found[key] = r.Notes
		}
	}
	return found, nil
}

// watched spawns a task with a glob reader beside it, which also reads once after it.
// The reader may miss a file only where compact has a part.
func watched(t task, compacts bool, check func(content) error) (stopped bool, err error) {
	done, verdict := make(chan struct{}), make(chan error)
	go func() {
		for last := false; !last; {
			// The pause leaves the processor to the task. Nothing depends on it.
			select {
			case <-done:
				last = true
			case <-time.After(50 * time.Millisecond):
			}
			found, err := glob(t.Dir)
			if err == nil {
				err = check(found)
			}
			if err != nil && (last || !compacts || !errors.Is(err, fs.ErrNotExist)) {
				verdict <- err
				return
			}
		}
		verdict <- nil
	}()
	stopped, err = t.spawn()
	close(done)
	return stopped, errors.Join(err, <-verdict)
}

// within requires a lake to have all rows of least, and none that most lacks.
func within(least, most content) func(content) error {
	return func(found content) error {
		for key := range least {
			if _, ok := found[key]; !ok {
				return fmt.Errorf("%s is missing", key)
			}
		}
		for key := range found {
			if _, ok := most[key]; !ok {
				return fmt.Errorf("%s should not be there", key)
			}
		}
		return nil
	}
}
