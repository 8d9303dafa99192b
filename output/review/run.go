package review

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/skillmend/skillmend/internal/judgments"
	"github.com/skillmend/skillmend/internal/runlist"
	"github.com/skillmend/skillmend/internal/runtext"
	"github.com/skillmend/skillmend/output/internal/figures"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/warehouse"
)

const (
	// maxStepText bounds each text of a step, and foldedText is the length from which a tool's result is folded.
	maxStepText = 20_000
	foldedText  = 400
	// stepsShown is the length of one page of a run.
	stepsShown = 200
)

// runPage is one run as the lake and the labels have it now. Run is redacted.
type runPage struct {
	Visitor visitor
	Of      figures.Runs
	Run     finding.RunDetail
	Steps   paged[stepRow]
	// Label is the person's verdict, if there is one.
	Label *finding.Score
	// Note is what the visitor had typed when the session ended.
	Note string
	// Saved tells that the visitor has just labelled the run.
	Saved bool
}

type stepRow struct {
	finding.Step
	// Diagnosis is set at the step where the run went wrong.
	Diagnosis *finding.Diagnosis
}

// Folded tells that a tool's result is shown only on a click.
func (s stepRow) Folded() bool { return len(s.Result) > foldedText && !s.IsError && s.Diagnosis == nil }

// MaxNote is the length that a label's note may have.
func (runPage) MaxNote() int { return judgments.MaxNote }

// FaultRuns names the runs that have this run's fault.
func (p runPage) FaultRuns() figures.Runs {
	runs := p.Of
	runs.FaultID = p.Run.Diagnosis.FaultID
	return runs
}

func (s *server) run(w http.ResponseWriter, r *http.Request) error {
	page := runPage{Visitor: visitorOf(r), Note: noteOf(r), Saved: r.URL.Query().Has("labelled")}
	run, err := s.readRun(r)
	if err != nil {
		return err
	}
	// The link goes to the scope in which the skill is mended, which has its faults.
	page.Of = figures.Runs{Scope: finding.Scopes{ByContext: s.ByContext}.Of(run.ContextID), SkillName: run.SkillName}
	page.Run = runtext.Redacted(run, maxStepText)
	if i := slices.IndexFunc(page.Run.Scores, func(score finding.Score) bool { return score.Name == judgments.LabelScore }); i >= 0 {
		page.Label = &page.Run.Scores[i]
	}
	steps := make([]stepRow, len(page.Run.Steps))
	for i, step := range page.Run.Steps {
		steps[i].Step = step
		if d := page.Run.Diagnosis; d != nil && d.StepIndex == step.Index {
			steps[i].Diagnosis = d
		}
	}
	start, err := intParameter(r, "offset", 0)
	if err != nil {
		return err
	}
	page.Steps = pageOf(r, "offset", section(steps, start, stepsShown), start, len(steps), stepsShown)
	s.render(w, r, http.StatusOK, "run.html", page)
	return nil
}

// noteOf makes each line break one character, as the form counts it. A browser sends two.
func noteOf(r *http.Request) string { return strings.ReplaceAll(r.FormValue("note"), "\r\n", "\n") }

func (s *server) labelRun(w http.ResponseWriter, r *http.Request) error {
	verdict, note := r.PostFormValue("label"), noteOf(r)
	if err := judgments.CheckLabel(verdict, note); err != nil {
		return statusErrorf(http.StatusBadRequest, "%v", err)
	}
	run, _, err := s.findInResults(r)
	if err != nil {
		inLake, err := s.readRun(r)
		if err != nil {
			return err
		}
		run = inLake.RunSummary
	}
	store := judgments.Store{Data: s.Data, Warn: func(damage error) { s.Log.Warnf("%v", damage) }}
	if err := judgments.Labels.Save(r.Context(), store, judgments.NewLabel(run, verdict, note)); err != nil {
		return err
	}
	s.Log.Infof("run %s is labelled %s by %s", runtext.ID(run.RunID), verdict, visitorOf(r).Name)
	http.Redirect(w, r, runLink(run.RunID, 0)+"&labelled", http.StatusSeeOther)
	return nil
}

// findInResults returns the request's run and the window that has it, if that is the last analysis's.
func (s *server) findInResults(r *http.Request) (finding.RunSummary, finding.Window, error) {
	db, err := warehouse.OpenResultsOfAll(r.Context(), s.Data)
	if err != nil {
		return finding.RunSummary{}, finding.Window{}, err
	}
	defer db.Close()
	run, err := runlist.Find(r.Context(), db, parameter(r, "id"))
	if err != nil {
		return run, finding.Window{}, err
	}
	return run, db.Window(), nil
}

// readRun returns the request's run from the lake, not redacted. For a run of the last analysis, at most that window's days are read.
// One request reads the lake at a time, since each may take as much memory as an analysis.
func (s *server) readRun(r *http.Request) (finding.RunDetail, error) {
	if s.OpenLake == nil {
		return finding.RunDetail{}, statusErrorf(http.StatusNotFound, "this server does not read the lake; `skillmend runs show` prints a run")
	}
	_, window, _ := s.findInResults(r) // Without the results, all days are searched.
	s.lakeMu.Lock()
	defer s.lakeMu.Unlock()
	db, err := s.OpenLake(r.Context(), window)
	if err != nil {
		return finding.RunDetail{}, err
	}
	defer db.Close()
	run, err := runlist.Read(r.Context(), db, parameter(r, "id"))
	if _, unknown := errors.AsType[runlist.IDError](err); unknown {
		err = statusErrorf(http.StatusNotFound, "%v", err)
	}
	return run, err
}
