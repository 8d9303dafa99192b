package gaps

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/skillmend/skillmend/pipeline/finding"
)

// unreadScore is a row of unread_scores.
type unreadScore struct {
	Name        string `json:"name"`
	UnreadCount int    `json:"unread_count"`
	ReadCount   int    `json:"read_count"`
	HasRule     bool   `json:"has_rule"`
	// Low and High are nil for a score that has labels only.
	Low      *float64 `json:"low"`
	High     *float64 `json:"high"`
	IsBinary bool     `json:"is_binary"`
	Labels   []string `json:"labels"`
}

func (s unreadScore) gap() Gap {
	var holds string
	switch {
	case s.Low != nil && *s.Low == *s.High:
		holds = ", always " + number(*s.Low)
	case s.Low != nil:
		holds = fmt.Sprintf(", from %s to %s", number(*s.Low), number(*s.High))
	case len(s.Labels) > 0:
		holds = ", labelled " + Names(s.Labels)
	}
	gap := newGap(finding.UnreadScore, Name(s.Name), "No rule reads the score %q (%s%s).", Name(s.Name), Count(s.UnreadCount, "run"), holds)
	switch rule, doubt := s.rule(); {
	case s.HasRule && s.ReadCount > 0:
		gap.Message += " Its rule needs a number, which only its other scores have."
	case namesMeasure(s.Name):
		gap.Message += " By its name it measures time or cost, and needs none."
	case rule == "" || !Writable(s.Name):
		gap.Message += " Write one under outcomes."
	default:
		gap.Settings = []Setting{{Path: []string{"outcomes", s.Name}, Value: rule, Doubt: doubt}}
	}
	return gap
}

// rule returns the likeliest rule, or "" where the score's values suggest none.
func (s unreadScore) rule() (rule, doubt string) {
	moreIsWorse := Polarity(s.Name) < 0
	bound := "min"
	if moreIsWorse {
		bound = "max"
	}
	switch {
	case s.Low == nil:
		return s.labelRule(moreIsWorse), "a guess: list the labels that pass"
	case s.IsBinary && namesVerdict(s.Name):
		return "{min: 0.5}", ""
	case s.IsBinary && moreIsWorse:
		return "{max: 0}", Guess
	}
	return fmt.Sprintf("{%s: %s}", bound, number(middleOfScale(*s.Low, *s.High))), "a guess: set the bound, as min or max"
}

func (s unreadScore) labelRule(moreIsWorse bool) string {
	labels := slices.DeleteFunc(slices.Clone(s.Labels), func(label string) bool { return !Writable(label) })
	passing := slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return Meaning(label, moreIsWorse) <= 0 })
	if len(passing) == 0 {
		// The commonest label that is not plainly a failure is the likeliest to pass.
		passing = slices.DeleteFunc(labels, func(label string) bool { return Meaning(label, moreIsWorse) < 0 })
		passing = passing[:min(len(passing), 1)]
	}
	if len(passing) == 0 {
		return ""
	}
	return "{pass: " + Sequence(passing) + "}"
}

// middleOfScale returns the middle of the smallest usual scale that holds the values, else of the values themselves.
func middleOfScale(low, high float64) float64 {
	for _, scale := range [][2]float64{{0, 1}, {-1, 1}, {1, 5}, {0, 5}, {0, 10}, {0, 100}} {
		if low >= scale[0] && high <= scale[1] {
			low, high = scale[0], scale[1]
			break
		}
	}
	return low/2 + high/2
}

func number(value float64) string {
	if value == math.Trunc(value) && math.Abs(value) < 1e15 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 4, 64)
}

// scoreWithoutRuns is a row of scores_without_runs.
type scoreWithoutRuns struct {
	Name       string `json:"name"`
	ScoreCount int    `json:"score_count"`
}

// ScoreIDs says how a score finds its run.
const ScoreIDs = "A score needs the span_id, trace_id, run_id or conversation_id of a run."

func (s scoreWithoutRuns) gap() Gap {
	return newGap(finding.UnmatchedScore, Name(s.Name), "No run in the window matches %s named %q. %s", Count(s.ScoreCount, "score"), Name(s.Name), ScoreIDs)
}
