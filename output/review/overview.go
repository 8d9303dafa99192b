package review

import (
	"cmp"
	"database/sql"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/skillmend/skillmend/internal/concerns"
	"github.com/skillmend/skillmend/internal/notices"
	"github.com/skillmend/skillmend/internal/overlays"
	"github.com/skillmend/skillmend/output/internal/figures"
	"github.com/skillmend/skillmend/output/internal/web"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/runlog"
	"github.com/skillmend/skillmend/pipeline/warehouse"
)

const runsShown = 20

// scopeRow is a context, or with the empty id the global scope. It holds counts only.
type scopeRow struct {
	ContextID    string `json:"context_id"`
	RunCount     int    `json:"run_count"`
	FlaggedCount int    `json:"flagged_count"`
	// ConcernCount counts the concerns other than flags.
	ConcernCount int
	// Active proposals are live in an overlay. Waiting ones are drafts, or offered by git.
	Active, Waiting, Proposals int
}

type overviewPage struct {
	Visitor visitor
	Problem string
	Damaged []*proposal.DamageError
	Window  finding.Window
	Search  string
	Scopes  paged[scopeRow]
	Active  int
	// HasRuns tells that the window has a skill run.
	HasRuns bool
	Inbox   inbox
	Runs    []runlog.Record
	NextRun time.Time
}

func (s *server) overview(w http.ResponseWriter, r *http.Request) error {
	page := overviewPage{Visitor: visitorOf(r), Search: r.URL.Query().Get("q")}
	var source inboxSource
	scopes, err := s.scopes(r, &page, &source)
	if err != nil {
		return err
	}
	saved, damage := notices.Read(s.Data)
	source.notices = saved
	if page.Inbox, err = filterInbox(r, source.items()); err != nil {
		return err
	}
	if damage != nil {
		page.Inbox.Unknown = damage.Error()
	} else if !saved.Delivered && page.Active > 0 {
		page.Inbox.Unknown = "Held-back actions and stale overlays are not known until the next night has delivered."
	}
	search := strings.ToLower(strings.TrimSpace(page.Search))
	maps.DeleteFunc(scopes, func(id string, _ scopeRow) bool { return !strings.Contains(strings.ToLower(id), search) })
	rows := slices.SortedFunc(maps.Values(scopes), func(a, b scopeRow) int {
		return cmp.Or(b.Active+b.Waiting-a.Active-a.Waiting, b.FlaggedCount-a.FlaggedCount, b.ConcernCount-a.ConcernCount, cmp.Compare(a.ContextID, b.ContextID))
	})
	if page.Scopes, err = paginate(r, rows); err != nil {
		return err
	}
	if page.Scopes.Next != "" {
		page.Scopes.Next += "#scopes"
	}
	if page.Scopes.Previous != "" {
		page.Scopes.Previous += "#scopes"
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

// scopes returns every scope that has runs or proposals, by its context's id, and puts their totals in page.
// It fills in source from the same reading, unless that is nil.
func (s *server) scopes(r *http.Request, page *overviewPage, source *inboxSource) (map[string]scopeRow, error) {
	scopes := map[string]scopeRow{}
	page.Problem = s.readResults(r, func(db *warehouse.DB) error {
		page.Window = db.Window()
		rows, err := figures.Select[scopeRow](r.Context(), db, "review_contexts", sql.Named("by_context", s.ByContext))
		if err != nil {
			return err
		}
		for _, row := range rows {
			scopes[row.ContextID] = row
			page.HasRuns = true
		}
		if source != nil {
			if err := source.readResults(r.Context(), db); err != nil {
				return err
			}
		}
		all, err := db.Concerns(r.Context())
		for _, c := range concerns.Unflagged(all) {
			row := scopes[c.ContextID]
			row.ContextID, row.ConcernCount = c.ContextID, row.ConcernCount+1
			scopes[c.ContextID] = row
		}
		return err
	})
	proposals, damaged, err := s.store.Scan()
	if page.Damaged = damaged; source != nil {
		source.proposals = proposals
	}
	for _, p := range proposals {
		row := scopes[p.ContextID]
		row.ContextID, row.Proposals = p.ContextID, row.Proposals+1
		if overlays.Live(p) {
			row.Active++
			page.Active++
		} else if (web.Proposal{Proposal: p}).Open() {
			row.Waiting++
		}
		scopes[p.ContextID] = row
	}
	return scopes, err
}
