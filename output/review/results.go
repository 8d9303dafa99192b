package review

import (
	"errors"
	"io/fs"
	"net/http"
	"os"

	"github.com/skillmend/skillmend/output/report"
	"github.com/skillmend/skillmend/pipeline/warehouse"
)

// readResults calls read with the last analysis, and returns why there are no figures, if so.
// A page goes on without them: a damaged result must not keep anyone from a revert.
func (s *server) readResults(r *http.Request, read func(*warehouse.DB) error) (problem string) {
	db, err := warehouse.OpenResultsOfAll(r.Context(), s.Data)
	if errors.Is(err, warehouse.ErrNoResults) {
		return "Nothing has been analysed yet. Figures appear after the first run."
	}
	if err == nil {
		err = errors.Join(read(db), db.Close())
	}
	if err != nil {
		return "The last analysis cannot be read: " + s.explain(r, err).Message
	}
	return ""
}

func (s *server) report(w http.ResponseWriter, _ *http.Request) error {
	html, err := os.ReadFile(report.PathsIn(s.Data).HTML)
	if errors.Is(err, fs.ErrNotExist) {
		return statusErrorf(http.StatusNotFound, "there is no report yet: each run writes one")
	} else if err != nil {
		return err
	}
	// The file may be another version's, with another style sheet. Its own policy names that sheet, and holds beside this one.
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, err = w.Write(html)
	return err
}
