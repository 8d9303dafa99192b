package diagnose

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/skillmend/skillmend/internal/judgments"
	"github.com/skillmend/skillmend/internal/prompt"
	"github.com/skillmend/skillmend/internal/runtext"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/inert"
	"github.com/skillmend/skillmend/pipeline/llm"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/skills"
)

const (
	maxQuote    = 300
	maxSentence = 500
)

// question is one run for the model to read. Each has a request of its own, so that no run's text can sway the opinion of another.
type question struct {
	skill *skills.Skill
	of    judgments.Run
	// run and passed are redacted. passed is a run of the same task and context, or the zero value.
	run, passed finding.RunDetail
	// judge asks for a verdict too.
	judge bool
}

// assessment is the model's verdict or diagnosis of one run, after it passed the checks.
type assessment struct {
	of      judgments.Run
	verdict string
	finding.Diagnosis
}

// hasWords tells whether a run has more to read than the names of its tools.
func hasWords(run finding.RunDetail) bool {
	return slices.ContainsFunc(run.Steps, func(s finding.Step) bool { return s.Content != "" || s.Arguments != "" })
}

var (
	// textLimits are tried in order until a run fits. Only then does it lose steps.
	textLimits = []prompt.Limits{prompt.Whole, {Message: 2000, Arguments: 2000, Result: 2000}, {Message: 800, Arguments: 1200, Result: 1200}}
	// A passed run is there for what the agent did, so its results are cut most.
	passedLimits = prompt.Limits{Message: 400, Arguments: 1000, Result: 100}
)

// message is the skill and the run, which takes about runBytes at most. It names no time, so that it finds its cached reply.
func (q question) message(runBytes int) string {
	var run string
	for _, limits := range textLimits {
		if run = limits.Run(q.run, 1<<30); len(run) <= runBytes {
			break
		}
	}
	if len(run) > runBytes {
		run = textLimits[len(textLimits)-1].Run(q.run, runBytes)
	}
	var b strings.Builder
	fmt.Fprintf(&b, "Skill: %s\n\n<instructions>\n%s\n</instructions>\n\n<evidence>\n%s\n", inert.Line(q.skill.Name), strings.Trim(q.skill.Instructions, "\n"), prompt.RunsAreData)
	if q.passed.Steps != nil {
		if passed := passedLimits.Run(q.passed, runBytes/3); len(passed)+len(run) <= runBytes {
			b.WriteString("\nA passed run of the same task, cut short:" + passed)
		}
	}
	ask := "Where did the failed run go wrong, and whose fault was that?"
	if q.judge {
		ask = "Did this run pass or fail?"
	}
	fmt.Fprintf(&b, "\nThe run to review:%s</evidence>\n\n%s", run, ask)
	return b.String()
}

var blames = []string{finding.BlameSkill, finding.BlameModel, finding.BlameUser, finding.BlameEnvironment, finding.BlameUnclear}

// request writes its schema out because the order of the keys matters: the model is to check before it concludes.
func (q question) request(own *skills.Registry, runBytes int) (llm.Request, error) {
	name, required, verdict := "skillmend-diagnoser", "", ""
	if q.judge {
		name, required, verdict = "skillmend-judge", `"verdict", `, `"verdict": {"type": "string", "enum": ["pass", "fail", "unclear"]},`
	}
	instructions, err := prompt.Load(own, name)
	schema := fmt.Appendf(nil, `{
		"type": "object", "additionalProperties": false, "required": ["notes", %s"step", "quote", "diagnosis", "blame"],
		"properties": {
			"notes": {"type": "string", "maxLength": 1500}, %s
			"step": {"type": ["integer", "null"]},
			"quote": {"type": "string"},
			"diagnosis": {"type": "string", "maxLength": %d},
			"blame": {"type": "string", "enum": ["%s"]}
		}
	}`, required, verdict, maxSentence, strings.Join(blames, `", "`))
	return llm.Request{Schema: schema, Cache: true, Messages: []llm.Message{
		{Role: llm.System, Content: instructions}, {Role: llm.User, Content: q.message(runBytes)},
	}}, err
}

// errNoAnswer marks a reply that is not even of the right form. Asking again would seldom help.
var errNoAnswer = errors.New("the reply is not the JSON object that was asked for")

// decode reads the object with the given key out of a reply.
func decode[T any](reply llm.Reply, key string) (wire T, err error) {
	object := reply.Object(key)
	switch {
	case reply.CutOff:
		return wire, fmt.Errorf("%w: it was cut off at llm.max_reply_tokens", errNoAnswer)
	case object == nil:
		return wire, errNoAnswer
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(object, &wire)); ok {
		err = fmt.Errorf("%q has the wrong JSON type", mismatch.Field)
	}
	return wire, err
}

// number is an integer that may come in quotes. Anything else is 0.
type number int

func (n *number) UnmarshalJSON(text []byte) error {
	_, _ = fmt.Sscan(strings.Trim(string(text), `"`), (*int)(n))
	return nil
}

// stepLabel is how a line of the prompt starts, which a model may copy with its quote.
var stepLabel = regexp.MustCompile(`^\d+ (?:user|assistant|call|result|error): `)

// check reads a reply. Its errors go back to the model, so they repeat nothing of the run.
func (q question) check(reply llm.Reply) (assessment, error) {
	key := "blame"
	if q.judge {
		key = "verdict"
	}
	wire, err := decode[struct {
		Verdict, Quote, Diagnosis, Blame string
		Step                             number
	}](reply, key)
	if err != nil {
		return assessment{}, err
	}
	word := func(s string) string { return strings.ToLower(strings.TrimSpace(s)) }
	r := assessment{of: q.of, verdict: word(wire.Verdict), Diagnosis: finding.Diagnosis{Blame: word(wire.Blame), Diagnosis: redact.Line(wire.Diagnosis, maxSentence)}}
	switch {
	case q.judge && (r.verdict == judgments.Pass || r.verdict == "unclear"):
		return r, nil
	case q.judge && r.verdict != judgments.Fail:
		return r, errors.New(`"verdict" must be pass, fail or unclear`)
	case !slices.Contains(blames, r.Blame):
		return r, errors.New(`"blame" must be one of ` + strings.Join(blames, ", "))
	case strings.TrimSpace(wire.Diagnosis) == "":
		return r, errors.New(`"diagnosis" is empty`)
	}
	quote := stepLabel.ReplaceAllString(strings.TrimSpace(wire.Quote), "")
	if err := checkQuote(q.run, int(wire.Step), quote); err == nil {
		r.StepIndex, r.Quote = int(wire.Step), redact.Line(quote, maxQuote)
	} else if q.judge || r.Blame != finding.BlameUnclear {
		return r, err
	}
	return r, nil
}

func checkQuote(run finding.RunDetail, index int, quote string) error {
	at := slices.IndexFunc(run.Steps, func(s finding.Step) bool { return s.Index == index })
	if at < 0 {
		return fmt.Errorf("the run under review has no step %d", index)
	}
	step := run.Steps[at]
	if !runtext.Has(cmp.Or(step.Content, step.ToolName+" "+step.Arguments+" "+step.Result), quote) {
		return fmt.Errorf("step %d of the run under review does not have the quote; copy a few words of that step exactly", index)
	}
	return nil
}
