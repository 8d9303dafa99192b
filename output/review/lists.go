package review

import (
	"cmp"
	"database/sql"
	"errors"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skillmend/skillmend/output/internal/figures"
	"github.com/skillmend/skillmend/output/internal/web"
	"github.com/skillmend/skillmend/output/report"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/runlog"
	"github.com/skillmend/skillmend/pipeline/warehouse"
)

const (
	pageSize  = 25
	runsShown = 20
	// skillsShown limits a scope's rates and clusters.
	skillsShown = 100
)

// readResults calls read with the last analysis, and returns why there are no figures, if so.
// A page goes on without them: a damaged result must not keep anyone from a revert.
func (s *server) readResults(r *http.Request, read func(*warehouse.DB) error) (problem string) {
	db, err := warehouse.OpenResults(r.Context(), s.Data)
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

// scopeRow is a context, or with the empty id the global scope. It holds counts only.
type scopeRow struct {
	ContextID    string `json:"context_id"`
	RunCount     int    `json:"run_count"`
	FlaggedCount int    `json:"flagged_count"`
	// Active proposals are applied. Waiting ones are drafts, or offered by git.
	Active, Waiting, Proposals int
}

type overviewPage struct {
	Visitor visitor
	Problem string
	Window  finding.Window
	Search  string
	Scopes  paged[scopeRow]
	Active  int
	Runs    []runlog.Record
	NextRun time.Time
}

func (s *server) overview(w http.ResponseWriter, r *http.Request) error {
	page := overviewPage{Visitor: visitorOf(r), Search: r.URL.Query().Get("q")}
	scopes := map[string]scopeRow{}
	page.Problem = s.readResults(r, func(db *warehouse.DB) error {
		page.Window = db.Window()
		rows, err := figures.Select[scopeRow](r.Context(), db, "review_contexts", sql.Named("by_context", s.ByContext))
		for _, row := range rows {
			scopes[row.ContextID] = row
		}
		return err
	})
	proposals, err := s.store.List()
	if err != nil {
		return err
	}
	for _, p := range proposals {
		row := scopes[p.ContextID]
		row.ContextID, row.Proposals = p.ContextID, row.Proposals+1
		if p.Status == proposal.Applied {
			row.Active++
			page.Active++
		} else if (web.Proposal{Proposal: p}).Open() {
			row.Waiting++
		}
		scopes[p.ContextID] = row
	}
	search := strings.ToLower(strings.TrimSpace(page.Search))
	maps.DeleteFunc(scopes, func(id string, _ scopeRow) bool { return !strings.Contains(strings.ToLower(id), search) })
	rows := slices.SortedFunc(maps.Values(scopes), func(a, b scopeRow) int {
		return cmp.Or(b.Active+b.Waiting-a.Active-a.Waiting, b.FlaggedCount-a.FlaggedCount, cmp.Compare(a.ContextID, b.ContextID))
	})
	if page.Scopes, err = paginate(r, rows); err != nil {
		return err
	}
	if page.Runs, err = runlog.List(s.Data, runsShown); err != nil {
		return err
	}
	if s.NextRun != nil {
		page.NextRun = s.NextRun()
	}
	s.render(w, r, http.StatusOK, "overview.html", page)
	return nil
}

// qualityPage is one scope's view. All its text is that scope's own.
type qualityPage struct {
	Visitor   visitor
	Problem   string
	ContextID string
	ByContext bool
	Active    int
	Filters   []filter
	Proposals paged[web.Proposal]
	Window    finding.Window
	Rates     figures.Top[figures.Rate]
	Clusters  figures.Top[figures.SkillClusters]
}

type filter struct {
	// Status is empty for all.
	Status  proposal.Status
	Count   int
	Current bool
}

func (s *server) skillQuality(w http.ResponseWriter, r *http.Request) error {
	page := qualityPage{Visitor: visitorOf(r), ContextID: r.URL.Query().Get("context"), ByContext: s.ByContext}
	chosen, err := statusFilter(r)
	if err != nil {
		return err
	}
	all, err := s.proposalsOf(page.ContextID)
	if err != nil {
		return err
	}
	page.Active = len(withStatus(all, proposal.Applied))
	for _, status := range append([]proposal.Status{""}, proposal.Statuses()...) {
		if count := len(withStatus(all, status)); count > 0 || status == chosen || status == "" {
			page.Filters = append(page.Filters, filter{status, count, status == chosen})
		}
	}
	var impacts []finding.Impact
	page.Problem = s.readResults(r, func(db *warehouse.DB) (err error) {
		page.Window = db.Window()
		scope := finding.Scope{Pooled: page.ContextID == "" && !s.ByContext, ContextID: page.ContextID}
		if page.Rates, err = figures.Rates(r.Context(), db, figures.RateFilter{Scope: scope}, skillsShown); err != nil {
			return err
		}
		if page.Clusters, err = figures.Clusters(r.Context(), db, scope, "", skillsShown); err != nil {
			return err
		}
		impacts, err = db.Impacts(r.Context())
		return err
	})
	if page.Proposals, err = paginate(r, web.WithImpacts(withStatus(all, chosen), impacts)); err != nil {
		return err
	}
	s.render(w, r, http.StatusOK, "quality.html", page)
	return nil
}

func (s *server) report(w http.ResponseWriter, _ *http.Request) error {
	html, err := os.ReadFile(report.PathsIn(s.Data).HTML)
	if errors.Is(err, fs.ErrNotExist) {
		return refuse(http.StatusNotFound, "there is no report yet: each run writes one")
	} else if err != nil {
		return err
	}
	// The file may be another version's, with another style sheet. Its own policy names that sheet, and holds beside this one.
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, err = w.Write(html)
	return err
}

// scopeLink has the context in its query, since a browser would resolve an id such as ".." in a path.
func scopeLink(contextID string, status proposal.Status) string {
	query := url.Values{"context": {contextID}, "status_filter": {string(status)}}
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	return (&url.URL{Path: "/skill-quality", RawQuery: query.Encode()}).String()
}

// paged is one page of a list. Previous and Next are addresses, or empty at the list's ends.
type paged[T any] struct {
	Rows               []T
	First, Last, Total int
	Previous, Next     string
}

func paginate[T any](r *http.Request, all []T) (paged[T], error) {
	offset, err := wholeNumber(r, "offset", 0)
	if offset >= len(all) {
		offset = max(len(all)-1, 0) / pageSize * pageSize
	}
	link := func(offset int) string {
		query := r.URL.Query()
		query.Set("offset", strconv.Itoa(offset))
		return "?" + query.Encode()
	}
	p := paged[T]{Rows: section(all, offset, pageSize), First: offset + 1, Total: len(all)}
	if p.Last = offset + len(p.Rows); p.Last < len(all) {
		p.Next = link(p.Last)
	}
	if offset > 0 {
		p.Previous = link(max(offset-pageSize, 0))
	}
	return p, err
}
