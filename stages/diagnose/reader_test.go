package diagnose

import (
	"context"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/pipeline/llm"
	"github.com/skillmend/skillmend/pipeline/runner"
	"github.com/skillmend/skillmend/skills"
)

// smallModel takes prompts of up to contextBytes, and counts a token for four bytes.
type smallModel struct {
	contextBytes, refused int
	used                  llm.Usage
}

func (m *smallModel) Name() string     { return "small" }
func (m *smallModel) Usage() llm.Usage { return m.used }

func (m *smallModel) Chat(ctx context.Context, request llm.Request) (llm.Reply, error) {
	if ctx.Err() != nil {
		return llm.Reply{}, context.Cause(ctx)
	}
	if len(request.Messages[1].Content) > m.contextBytes {
		m.refused++
		return llm.Reply{}, llm.ErrTooLong
	}
	m.used.Prompt += requestTokens(request)
	return llm.Reply{Content: `{"step": 1, "quote": "word", "diagnosis": "Too wordy.", "blame": "model"}`}, nil
}

// tenQuestions returns a reader that asks one at a time, and questions about runs of 40 kB.
func tenQuestions(t *testing.T, model Model, tokenLimit int) (*reader, []question) {
	registry, err := skills.Load(nil)
	if err != nil {
		t.Fatal(err)
	}
	run := &runner.Run{Config: config.Default(t.TempDir()), Data: &lake.Writer{}, Log: runner.NewLog(io.Discard, false)}
	run.Config.Diagnose.Parallel = 1
	q := question{skill: &skills.Skill{Name: "refund"}}
	for i := range 40 {
		q.run.Steps = append(q.run.Steps, finding.Step{Index: i + 1, Kind: finding.UserStep, Content: strings.Repeat("word ", 200)})
	}
	return Stage{Skills: registry, Model: model}.newReader(run, tokenLimit), slices.Repeat([]question{q}, 10)
}

func TestRunsAreCutToWhatTheServerTakes(t *testing.T) {
	model := &smallModel{contextBytes: 20_000}
	r, questions := tenQuestions(t, model, 1_000_000)
	if assessments, shortfall := r.readAll(t.Context(), subject{}, questions, 0); len(assessments) != 10 || model.refused != 2 {
		t.Errorf("got %d readings after %d refusals: %s", len(assessments), model.refused, shortfall)
	}
}

func TestReadingStopsShortOfTheTokensToKeep(t *testing.T) {
	model := &smallModel{contextBytes: 100_000}
	r, questions := tenQuestions(t, model, 50_000)
	assessments, shortfall := r.readAll(t.Context(), subject{}, questions, 10_000)
	if len(assessments) != 3 || model.used.Prompt > 40_000 || !strings.HasPrefix(shortfall, "7 of 10 runs were not read: too few tokens") {
		t.Errorf("got %d readings for %d tokens: %s", len(assessments), model.used.Prompt, shortfall)
	}
}

func TestRunningOutOfTimeIsNotHeldAgainstTheModel(t *testing.T) {
	r, questions := tenQuestions(t, &smallModel{}, 1_000_000)
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(errTime)
	if _, shortfall := r.readAll(ctx, subject{}, questions, 0); !strings.Contains(shortfall, "raise timeout") || r.stopped != nil {
		t.Errorf("got %q, and stopped for %v", shortfall, r.stopped)
	}
}

// proseModel answers in prose about the skill "odd", and properly about others.
type proseModel struct {
	smallModel
	asked  int
	cached bool
}

func (m *proseModel) Chat(ctx context.Context, request llm.Request) (llm.Reply, error) {
	if m.asked++; strings.HasPrefix(request.Messages[1].Content, "Skill: odd") {
		return llm.Reply{Content: "Hard to say.", Cached: m.cached}, nil
	}
	return m.smallModel.Chat(ctx, request)
}

func TestRunsThatGetNoReadingDoNotKeepOthersFromBeingRead(t *testing.T) {
	for name, c := range map[string]struct {
		// Each turn is a skill's runs: o for one that gets prose, and r for one that is read.
		turns              []string
		cached             bool
		asked, assessments int
	}{
		"another skill":            {turns: []string{"ooooo", "rr"}, asked: 5, assessments: 2},
		"last night's replies":     {turns: []string{"ooooooooor"}, cached: true, asked: 10, assessments: 1},
		"a model that never reads": {turns: slices.Repeat([]string{"ooooo"}, 20), asked: 8},
		"one that stops reading":   {turns: []string{"rooooooooo", "r"}, asked: 9, assessments: 1},
	} {
		model := &proseModel{smallModel: smallModel{contextBytes: 100_000}, cached: c.cached}
		r, readable := tenQuestions(t, model, 1_000_000)
		byLetter := map[rune]question{'r': readable[0], 'o': {skill: &skills.Skill{Name: "odd"}}}
		count := 0
		for _, turn := range c.turns {
			var questions []question
			for _, letter := range turn {
				questions = append(questions, byLetter[letter])
			}
			assessments, _ := r.readAll(t.Context(), subject{}, questions, 0)
			count += len(assessments)
		}
		if model.asked != c.asked || count != c.assessments {
			t.Errorf("%s: got %d readings for %d requests, want %d for %d", name, count, model.asked, c.assessments, c.asked)
		}
	}
}
