package diagnose

import (
	"context"
	"fmt"

	"github.com/skillmend/skillmend/internal/judgments"
	"github.com/skillmend/skillmend/internal/prompt"
	"github.com/skillmend/skillmend/internal/runtext"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/pipeline/runner"
	"github.com/skillmend/skillmend/pipeline/warehouse"
	views "github.com/skillmend/skillmend/sql"
)

// Judge gives verdicts on a sample of the window's runs that have none, for the next analysis to count.
// A run that it fails is diagnosed by the same reply. It takes at most half of the tokens, and a timeout of its own.
func (s Stage) Judge(ctx context.Context, run *runner.Run, window *warehouse.DB) error {
	subjects, err := warehouse.Select[subject](ctx, window, views.Read("queries/judge_subjects.sql"))
	if err != nil {
		return err
	}
	limited, cancel := context.WithTimeoutCause(ctx, run.Config.Timeout, errTime)
	defer cancel()
	r := s.newReader(run, run.Config.LLM.MaxRunTokens/2)
	for _, subject := range subjects {
		questions, wordless, err := r.unjudged(ctx, window, subject)
		if err != nil {
			return err
		} else if len(questions)+wordless == 0 {
			continue
		}
		run.Summary.Tokens.Needed.Judge += r.tokens(questions)
		assessments, shortfall := r.readAll(limited, subject, questions, 0)
		if shortfall == "" && wordless > 0 {
			shortfall = fmt.Sprintf("%d of the sampled runs had no message or argument to read; `skillmend doctor` says what their source lacks", wordless)
		}
		entry := runner.Judged{SkillName: redact.Text(subject.SkillName), ContextID: redact.Text(subject.ContextID), Model: s.Model.Name(), Shortfall: shortfall}
		if err := r.saveVerdicts(ctx, assessments, &entry); err != nil {
			return err
		}
		run.Summary.Judged = append(run.Summary.Judged, entry)
	}
	return nil
}

// unjudged returns a question for each run that is to be judged tonight, and counts those that have nothing to read.
func (r *reader) unjudged(ctx context.Context, window *warehouse.DB, of subject) (questions []question, wordless int, _ error) {
	skill := r.skillOf(r.run, of)
	if skill == nil {
		return nil, 0, nil
	}
	type row struct {
		judgments.Run
		Expected string         `json:"expected"`
		Steps    []finding.Step `json:"steps"`
	}
	rows, err := warehouse.Select[row](ctx, window, views.Read("queries/judge_runs.sql"), of.parameters()...)
	since := r.lastChange(ctx, skill)
	for _, row := range rows {
		run := finding.RunDetail{RunSummary: finding.RunSummary{RunID: row.RunID, Expected: row.Expected}, Steps: row.Steps}
		if !hasWords(run) {
			wordless++
		} else if row.RunAt == 0 || row.RunAt >= since.UnixMicro() {
			questions = append(questions, question{skill: skill, of: row.Run, run: runtext.Redacted(run, prompt.MaxText), judge: true})
		}
	}
	return questions, wordless, err
}

// saveVerdicts also counts them in entry.
func (r *reader) saveVerdicts(ctx context.Context, assessments []assessment, entry *runner.Judged) error {
	var verdicts []judgments.Verdict
	var diagnoses []judgments.Diagnosis
	for _, assessment := range assessments {
		verdict := judgments.Verdict{Run: assessment.of, Label: assessment.verdict, Explanation: assessment.Diagnosis.Diagnosis, Model: r.Model.Name(), JudgedAt: r.run.AsOf.UnixMicro()}
		switch assessment.verdict {
		case judgments.Pass:
			entry.Passed++
		case judgments.Fail:
			entry.Failed++
			diagnoses = append(diagnoses, r.diagnosisOf(assessment))
		default:
			entry.Unclear++
			verdict.Label = ""
		}
		verdicts = append(verdicts, verdict)
	}
	if err := judgments.Diagnoses.Save(ctx, r.store, diagnoses...); err != nil {
		return err
	}
	return judgments.Verdicts.Save(ctx, r.store, verdicts...)
}
