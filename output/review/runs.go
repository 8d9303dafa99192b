package review

import (
	"context"
	"database/sql"
	"math"
	"net/http"
	"strings"

	"github.com/skillmend/skillmend/internal/runlist"
	"github.com/skillmend/skillmend/output/internal/figures"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/warehouse"
)

// runsPage lists the runs behind a figure, as the last analysis saw them.
type runsPage struct {
	Visitor visitor
	Problem string
	Of      figures.Runs
	Window  finding.Window
	// Narrowed tells that a kind of failure, a fault or a tool error is asked for. Filter describes it, if the window has it.
	Narrowed bool
	Filter   *filterWords
	Runs     paged[runRow]
}

type filterWords struct {
	Label string `json:"label"`
	Text  string `json:"text"`
}

type runRow struct {
	finding.RunSummary
	Cause         string `json:"cause"`
	OlderText     bool   `json:"older_text"`
	Diagnosis     string `json:"diagnosis"`
	DiagnosedStep int    `json:"diagnosed_step"`
	figures.Counted
}

// WithOutcome names the skill's runs with an outcome, or all.
func (p runsPage) WithOutcome(word string) figures.Runs {
	return figures.Runs{Scope: p.Of.Scope, SkillName: p.Of.SkillName, Outcome: word}
}

// Outcomes are the choices of the page's filter.
func (runsPage) Outcomes() []string { return []string{"", "failed", "passed", "unknown"} }

func (s *server) runs(w http.ResponseWriter, r *http.Request) error {
	of, err := s.linkedSkill(r)
	if err != nil {
		return err
	}
	of.Outcome, of.KindID, of.Cause, of.FaultID = parameter(r, "outcome"), parameter(r, "kind"), parameter(r, "cause"), parameter(r, "fault")
	if _, err := runlist.ParseOutcome(of.Outcome); err != nil {
		return statusErrorf(http.StatusBadRequest, "%v", err)
	}
	offset, err := intParameter(r, "offset", 0)
	if err != nil {
		return err
	}
	// DuckDB refuses an enormous offset.
	offset = min(offset, math.MaxInt32)
	toolError := parameter(r, "tool_error")
	page := runsPage{Visitor: visitorOf(r), Of: of, Narrowed: of.KindID+of.FaultID+toolError != ""}
	page.Problem = s.readResults(r, func(db *warehouse.DB) error {
		page.Window = db.Window()
		found, err := listRuns(r.Context(), db, of, toolError, offset, pageSize)
		if err == nil && found.Total == 0 && offset > 0 {
			// A later analysis has made the list shorter.
			offset = 0
			found, err = listRuns(r.Context(), db, of, toolError, offset, pageSize)
		}
		if page.Runs = pageOf(r, "offset", found.Rows, offset, found.Total, pageSize); err != nil || !page.Narrowed {
			return err
		}
		words, err := figures.Select[filterWords](r.Context(), db, "review_run_filter", filterArgs(of, toolError)...)
		if len(words) > 0 {
			page.Filter = &words[0]
		}
		return err
	})
	s.render(w, r, http.StatusOK, "runs.html", page)
	return nil
}

// listRuns takes a kind of tool error by its digest, since its text may be long.
func listRuns(ctx context.Context, db *warehouse.DB, of figures.Runs, toolError string, offset, limit int) (figures.Top[runRow], error) {
	outcomes, err := runlist.ParseOutcome(of.Outcome)
	if err != nil {
		return figures.Top[runRow]{}, err
	}
	return figures.SelectTop[runRow](ctx, db, "review_runs", limit, append(filterArgs(of, toolError),
		sql.Named("cause", of.Cause), sql.Named("outcomes", strings.Join(outcomes, ",")), sql.Named("offset", offset))...)
}

func filterArgs(of figures.Runs, toolError string) []any {
	return append(figures.About(of.Scope, of.SkillName),
		sql.Named("kind_id", of.KindID), sql.Named("fault_id", of.FaultID), sql.Named("tool_error", toolError))
}
