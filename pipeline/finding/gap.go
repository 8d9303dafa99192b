package finding

// GapKind says what keeps an analysis from judging runs.
type GapKind string

// The kinds of Gap.
const (
	// MissingVerdicts is a skill that is not flagged, and would be if its runs without a verdict had failed.
	MissingVerdicts GapKind = "missing_verdicts"
	// InferredOutcomes is MissingVerdicts where all those runs have an inferred outcome.
	InferredOutcomes GapKind = "inferred_outcomes"
	// UnreadScore is a score that no rule or known label reads.
	UnreadScore GapKind = "unread_score"
	// UnmatchedScore is a score that belongs to no run.
	UnmatchedScore GapKind = "unmatched_score"
	// UnknownOutcome is a logged outcome that is not understood.
	UnknownOutcome GapKind = "unknown_outcome"
	// UnmatchedSetting is a setting that names something which the telemetry does not have.
	UnmatchedSetting GapKind = "unmatched_setting"
)

// Gap is a reason why a failing skill may not be flagged. Unlike the rest of this package, its text is redacted.
type Gap struct {
	Kind GapKind `json:"kind"`
	// Name is the skill, score, outcome or setting.
	Name string `json:"name"`
	// Message is a full sentence that needs no other field.
	Message string `json:"message"`
}

// OfSkill tells whether the gap is a skill that lacks verdicts, and not one of the causes of that.
func (g Gap) OfSkill() bool { return g.Kind == MissingVerdicts || g.Kind == InferredOutcomes }
