package doctor

import (
	"context"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/skillmend/skillmend/internal/gaps"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/warehouse"
)

// examine checks how runs are identified, then their verdicts, then their other attributes.
// Each step assumes the settings that the earlier ones suggested.
func (r *Report) examine(ctx context.Context, options warehouse.Options) error {
	end, found, err := r.chooseWindow(ctx, options)
	if err != nil || !found {
		return err
	}
	options.AsOf = end
	s, err := takeSnapshot(ctx, options)
	if err != nil {
		return err
	}
	r.Window, r.Sources = s.window, s.sources
	if s, err = r.suggestSkills(ctx, s); err != nil {
		return err
	}
	if s, err = r.reportGaps(ctx, s); err != nil {
		return err
	}
	if err := r.suggestAttributes(ctx, s); err != nil {
		return err
	}
	if s, err = s.with(ctx, r.settings); err != nil {
		return err
	}
	if err := r.reportUnmatchedScores(ctx, s); err != nil {
		return err
	}
	r.skillNames = s.skillNames
	if s.spans.All > 0 && s.spans.InRuns == 0 {
		var names string
		if len(r.outerNames) > 0 {
			names = " (" + gaps.Names(r.outerNames) + ")"
		}
		r.addf("runs", Problem, "The window has %s, but no span names a skill. Set the attribute gen_ai.skill.name on the span of each run, "+
			"name yours under otel.skill_attributes, or pair a name in the traces%s with its skill under otel.skill_names.", gaps.Count(s.spans.All, "span"), names)
	} else if len(s.sources) == 0 {
		r.addf("runs", Problem, "The window holds no run.")
	}
	for _, source := range s.sources {
		r.reportMissing(source, s)
	}
	r.checkEvidence(s)
	return r.reportJudge(ctx, s.options)
}

// maxGaps is how many gaps of one kind are reported.
const maxGaps = 50

var checkOfGap = map[finding.GapKind]string{
	finding.MissingVerdicts: "verdicts", finding.InferredOutcomes: "verdicts", finding.UnknownOutcome: "verdicts",
	finding.UnreadScore: "scores", finding.UnmatchedSetting: "settings",
}

func (r *Report) reportGaps(ctx context.Context, s snapshot) (snapshot, error) {
	// reportUnmatchedScores says more exactly which scores match no run.
	all := slices.DeleteFunc(slices.Clone(s.gaps), func(gap gaps.Gap) bool { return gap.Kind == finding.UnmatchedScore })
	shown, lacksVerdicts := all.First(maxGaps), s.lacksVerdicts()
	for _, gap := range shown {
		level, check := Problem, checkOfGap[gap.Kind]
		// A score may be meant for another reader, so it is a problem only where verdicts are missing.
		if gap.Kind == finding.InferredOutcomes || check == "scores" && !lacksVerdicts {
			level = Note
		}
		r.add(check, level, gap.Message, gap.Settings...)
	}
	if left := len(all) - len(shown); left > 0 {
		r.addf("verdicts", Note, "Not shown: %s of the same kinds, with fewer runs.", gaps.Count(left, "more finding"))
	}
	// A guessed rule must not keep a better source of verdicts from being looked for.
	return s.with(ctx, slices.DeleteFunc(shown.Settings(), func(setting gaps.Setting) bool { return setting.Doubt != "" }))
}

// reportUnmatchedScores reads all days, since a score may come long after its run.
func (r *Report) reportUnmatchedScores(ctx context.Context, s snapshot) error {
	db, err := warehouse.Open(ctx, s.options)
	if err != nil {
		return err
	}
	defer db.Close()
	type unmatched struct {
		Name       string `json:"name"`
		ScoreCount int    `json:"score_count"`
	}
	all, err := warehouse.Select[unmatched](ctx, db, "from unmatched_scores order by score_count desc, name limit $1", maxGaps)
	level := Note
	if s.lacksVerdicts() {
		level = Problem
	}
	for _, score := range all {
		r.addf("scores", level, "No run matches %s named %q. %s", gaps.Count(score.ScoreCount, "score"), gaps.Name(score.Name), gaps.ScoreIDs)
	}
	return err
}

const addVerdicts = "Log a gen_ai.evaluation.result for each run, give plain runs a field passed, or name a file of scores under scores. " +
	"Failing that, diagnose.judge has a model judge a sample."

// reportMissing names what a source would lack even with the suggested lines.
func (r *Report) reportMissing(source Source, s snapshot) {
	switch {
	case source.VerdictCount == source.RunCount && slices.ContainsFunc(r.Sources, source.sameVerdicts):
		r.addf("verdicts", OK, "Every run of the source %q has a verdict.", source.Name)
	case source.VerdictCount == source.RunCount:
	case source.VerdictCount == 0 && source.InferredCount > 0:
		r.addf("verdicts", Note, "The source %q has no verdicts, so its outcomes are inferred. A file under scores can judge its runs by run_id or conversation_id.", source.Name)
	case source.VerdictCount == 0 && source.FailureCount == 0:
		r.addf("verdicts", Problem, "The source %q has no verdicts, so a wrong answer counts as a success. %s", source.Name, addVerdicts)
	case source.VerdictCount > 0 && !s.lacksVerdicts():
		r.addf("verdicts", Note, "The source %q has no verdict for %d of %s.", source.Name, source.RunCount-source.VerdictCount, gaps.Count(source.RunCount, "run"))
	default:
		r.addf("verdicts", Note, "The source %q has no verdict for %d of %s. %s", source.Name, source.RunCount-source.VerdictCount,
			gaps.Count(source.RunCount, "run"), addVerdicts)
	}
	if source.WithSteps == 0 {
		r.addf("steps", Note, "The source %q has no steps, so a model cannot read what its runs did. Record messages and tool calls where you can.", source.Name)
	}
	if source.WithContext == 0 && s.options.Config.Publish.OverlayDir != "" {
		r.addf("contexts", Note, "The source %q has no contexts, so its runs lead to no overlay, though publish.overlay_dir is set.", source.Name)
	}
	var missing []string
	for _, part := range parts {
		if part.optional && part.count(source) == 0 {
			missing = append(missing, part.name)
		}
	}
	if len(missing) > 0 {
		r.addf("runs", Note, "The runs of the source %q name no %s, which is optional.", source.Name, english.WordSeries(missing, "or"))
	}
}

func (s Source) sameVerdicts(other Source) bool {
	return s.Name == other.Name && s.VerdictCount == other.VerdictCount
}

func (r *Report) checkEvidence(s snapshot) {
	switch cfg := s.options.Config; {
	case !cfg.Evidence.Content:
		r.addf("steps", Note, "evidence.content is false, so no model is shown what runs said.")
	case len(cfg.Transcripts) > 0 && !cfg.Evidence.Transcripts:
		r.add("steps", Note, "The words of transcripts are not kept, so a model cannot read those runs.",
			gaps.Setting{Path: []string{"evidence", "transcripts"}, Value: "true", Doubt: "keeps those words, redacted, and sends them to the model"})
	}
}
