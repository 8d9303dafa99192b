// Package diagnose has a model read runs. It says where each failed run went wrong and groups those diagnoses into faults,
// and as a judge it gives verdicts on runs that have none. If the model fails at this, the night goes on without an error.
package diagnose

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/skillmend/skillmend/internal/judgments"
	"github.com/skillmend/skillmend/internal/policy"
	"github.com/skillmend/skillmend/internal/prompt"
	"github.com/skillmend/skillmend/internal/runtext"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/llm"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/pipeline/runner"
	"github.com/skillmend/skillmend/pipeline/warehouse"
	"github.com/skillmend/skillmend/skills"
	views "github.com/skillmend/skillmend/sql"
)

// Model reads the runs.
type Model interface {
	Chat(context.Context, llm.Request) (llm.Reply, error)
	Name() string
	Usage() llm.Usage
}

// Stage is the diagnose stage.
type Stage struct {
	Skills *skills.Registry
	Model  Model
	// LastChange, unless nil, tells when a person last changed a skill's file, or the zero time.
	LastChange func(ctx context.Context, path string) (time.Time, error)
}

// subject is a skill in a scope.
type subject struct {
	ContextID string `json:"context_id"`
	SkillName string `json:"skill_name"`
}

func (s subject) label() string {
	return policy.Label(finding.Rate{SkillName: s.SkillName, ContextID: s.ContextID})
}

func (s subject) parameters() []any {
	return []any{sql.Named("skill_name", s.SkillName), sql.Named("context_id", s.ContextID)}
}

// savedSubject is a subject of which an analysis has saved runs.
type savedSubject struct {
	subject
	// Pooled and OnlyContextID are the analysis's settings.
	Pooled        bool   `json:"pooled"`
	OnlyContextID string `json:"only_context_id"`
	RunBytes      int    `json:"run_bytes"`
	ReadTonight   int    `json:"read_tonight"`
	// due tells that the editor is to be asked about it.
	due bool
}

// Run diagnoses the failed runs that the results have saved, and adds the faults to those results.
// It leaves the editor the tokens that it needs, and a quarter of the time at least.
func (s Stage) Run(ctx context.Context, run *runner.Run, results *warehouse.DB) error {
	if results.Unsaved("faults") {
		return nil
	}
	subjects, err := s.savedSubjects(ctx, run, results)
	if err != nil {
		return err
	}
	needed := &run.Summary.Tokens.Needed
	needed.Limit = run.Config.LLM.MaxRunTokens
	for _, subject := range subjects {
		if skill := s.skillOf(run, subject.subject); subject.due && skill != nil {
			needed.Edits += editTokens(run, skill, subject.RunBytes)
		}
	}
	if !run.Config.Diagnoses() {
		return nil
	}
	toRead, cancel := shareOfTimeLeft(ctx, 0.5)
	defer cancel()
	toGroup, cancel := shareOfTimeLeft(ctx, 0.75)
	defer cancel()
	r := s.newReader(run, needed.Limit-needed.Edits)
	first := len(run.Summary.Diagnosed)
	for _, subject := range subjects {
		if skill := s.skillOf(run, subject.subject); skill != nil {
			err = errors.Join(err, r.diagnose(ctx, toRead, toGroup, results, subject, skill))
		}
	}
	return errors.Join(err, addFaults(ctx, results, run.Summary.Diagnosed[first:]))
}

// savedSubjects puts those that are due for an edit first.
func (s Stage) savedSubjects(ctx context.Context, run *runner.Run, results *warehouse.DB) ([]savedSubject, error) {
	saved, err := warehouse.Select[savedSubject](ctx, results, views.Read("queries/diagnose_subjects.sql"), sql.Named("as_of", run.AsOf))
	if err != nil {
		return nil, err
	}
	due, err := policy.Improver{Findings: results, Skills: s.Skills, Store: proposal.NewStore(run.Data.Dir)}.Due(ctx, run)
	if err != nil {
		return nil, err
	}
	isDue := map[subject]bool{}
	for _, d := range due {
		isDue[subject{d.ContextID, d.SkillName}] = true
	}
	var first, others []savedSubject
	for _, subject := range saved {
		switch subject.due = isDue[subject.subject]; {
		case !run.Scopes().Include(subject.ContextID):
		case subject.due:
			first = append(first, subject)
		default:
			others = append(others, subject)
		}
	}
	return append(first, others...), nil
}

// skillOf returns the text that a subject's agents run. It is nil for a skill that has no file, or that improve.exclude keeps from the model.
func (s Stage) skillOf(run *runner.Run, of subject) *skills.Skill {
	registry, err := s.Skills.ForContext(run.Config.Publish.OverlayDir, of.ContextID)
	if err != nil {
		return nil // The improve stage reports it.
	}
	skill, found := registry.Find(of.SkillName)
	if !found || policy.Excluded(run.Config.Improve.Exclude, s.Skills, of.SkillName, skill) {
		return nil
	}
	return skill
}

// editTokens estimates the editor's requests about a skill.
func editTokens(run *runner.Run, skill *skills.Skill, runBytes int) int {
	const listsAndReply = 3000
	tokens := len(skill.Instructions)/prompt.BytesPerToken + listsAndReply
	if run.Config.Evidence.Content {
		tokens += min(runBytes/prompt.BytesPerToken, run.Config.Evidence.MaxTokens)
	}
	if run.Config.ReplaysRuns() {
		tokens *= run.Config.Improve.Candidates + 1
	}
	return tokens
}

func shareOfTimeLeft(ctx context.Context, share float64) (context.Context, context.CancelFunc) {
	deadline, ok := ctx.Deadline()
	if !ok {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, time.Duration(share*float64(time.Until(deadline))), errTime)
}

// diagnose reads and groups one subject's runs. toRead and toGroup bound the requests to the model.
// The replies are saved under ctx, which lasts longer.
func (r *reader) diagnose(ctx, toRead, toGroup context.Context, results *warehouse.DB, subject savedSubject, skill *skills.Skill) error {
	questions, err := r.unread(ctx, results, subject, skill)
	if err != nil {
		return err
	}
	waiting, err := warehouse.Select[judgments.Diagnosis](ctx, results, views.Read("queries/diagnose_ungrouped.sql"), subject.parameters()...)
	if err != nil {
		return err
	}
	grouping := groupingTokens(len(questions) + len(waiting))
	r.run.Summary.Tokens.Needed.Diagnosis += r.tokens(questions) + grouping
	assessments, shortfall := r.readAll(toRead, subject.subject, questions, grouping)
	var made []judgments.Diagnosis
	for _, assessment := range assessments {
		made = append(made, r.diagnosisOf(assessment))
	}
	if err := judgments.Diagnoses.Save(ctx, r.store, made...); err != nil {
		return err
	}
	waiting = append(waiting, slices.DeleteFunc(slices.Clone(made), func(d judgments.Diagnosis) bool { return d.Blame == finding.BlameUnclear })...)
	ungrouped, err := r.group(ctx, toGroup, results, subject, skill, waiting)
	entry := runner.Diagnosed{
		SkillName: subject.SkillName, ContextID: subject.ContextID, NewRuns: len(made), Faults: []finding.Fault{}, Shortfall: cmp.Or(shortfall, ungrouped),
	}
	r.run.Summary.Diagnosed = append(r.run.Summary.Diagnosed, entry)
	return err
}

// unread returns a question for each run that is to be diagnosed tonight.
func (r *reader) unread(ctx context.Context, results *warehouse.DB, subject savedSubject, skill *skills.Skill) ([]question, error) {
	type row struct {
		judgments.Run
		PassedRunID string `json:"passed_run_id"`
	}
	rows, err := warehouse.Select[row](ctx, results, views.Read("queries/diagnose_unread.sql"), subject.parameters()...)
	limit := r.run.Config.Diagnose.MaxRuns - subject.ReadTonight
	if err != nil || len(rows) == 0 || limit <= 0 {
		return nil, err
	}
	sampled, err := results.SampledRuns(ctx, finding.Subject{
		Scope: finding.Scope{Pooled: subject.Pooled, ContextID: subject.ContextID}, SkillName: subject.SkillName, Since: r.lastChange(ctx, skill),
	})
	details := map[string]finding.RunDetail{}
	for _, run := range sampled {
		details[run.RunID] = run
	}
	var questions []question
	for _, row := range rows {
		if run := details[row.RunID]; hasWords(run) && len(questions) < limit {
			q := question{skill: skill, of: row.Run, run: runtext.Redacted(run, prompt.MaxText)}
			if passed := details[row.PassedRunID]; hasWords(passed) {
				q.passed = runtext.Redacted(passed, prompt.MaxText)
			}
			questions = append(questions, q)
		}
	}
	return questions, err
}

// lastChange is when the runs of a skill's present text begin, or the zero time where that is not known.
func (r *reader) lastChange(ctx context.Context, skill *skills.Skill) time.Time {
	if r.LastChange == nil {
		return time.Time{}
	}
	at, err := r.LastChange(ctx, skill.Path)
	if err != nil || at.After(r.run.AsOf) {
		return time.Time{} // The improve stage warns of it.
	}
	return at
}

// addFaults saves the new diagnoses among the results, and gives each entry its faults.
func addFaults(ctx context.Context, results *warehouse.DB, entries []runner.Diagnosed) error {
	if len(entries) == 0 {
		return nil
	}
	if err := results.SaveDiagnoses(ctx); err != nil {
		return fmt.Errorf("add the diagnoses to the results: %w", err)
	}
	faults, err := results.Faults(ctx)
	bySubject := map[subject][]finding.Fault{}
	for _, fault := range faults {
		of := subject{fault.ContextID, fault.SkillName}
		bySubject[of] = append(bySubject[of], runtext.RedactedFault(fault))
	}
	for i, entry := range entries {
		entries[i].Faults = append(entries[i].Faults, bySubject[subject{entry.ContextID, entry.SkillName}]...)
		entries[i].SkillName, entries[i].ContextID = redact.Text(entry.SkillName), redact.Text(entry.ContextID)
	}
	return err
}
