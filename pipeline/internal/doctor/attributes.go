package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/skillmend/skillmend/internal/gaps"
	"github.com/skillmend/skillmend/internal/schema"
	"github.com/skillmend/skillmend/pipeline/warehouse"
	views "github.com/skillmend/skillmend/sql"
)

// attribute is one key of the spans in a sample of traces.
type attribute struct {
	Key        string `json:"key"`
	TraceCount int    `json:"trace_count"`
	ValueCount int    `json:"value_count"`
	// Repeats means that most traces have one value on several spans.
	Repeats bool `json:"repeats"`
	// Values are the commonest short ones.
	Values []string `json:"values"`
}

// words is the key with spaces between its words, as in "gen ai agent name".
func (a attribute) words() string { return strings.Join(gaps.Words(a.Key), " ") }

// attributes returns those of the traces with or without a run, commonest first.
func (s snapshot) attributes(ctx context.Context, hasRun bool) ([]attribute, error) {
	db, err := warehouse.OpenAnalysis(ctx, s.options)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	all, err := warehouse.Select[attribute](ctx, db, views.Read("queries/doctor_attributes.sql"), hasRun, schema.PlainRun)
	return slices.DeleteFunc(all, func(a attribute) bool { return !gaps.Writable(a.Key) }), err
}

// candidate is an attribute with the settings that would make the analysis read it. The first adds it to a list under otel.
type candidate struct {
	attribute
	settings []gaps.Setting
}

// maxTries is how many candidates are tried for each part of a run.
const maxTries = 3

// suggestAttributes tries the likeliest attributes for what runs lack, and suggests those that supply it.
func (r *Report) suggestAttributes(ctx context.Context, s snapshot) error {
	if s.spans.InRuns == 0 {
		return nil
	}
	attributes, err := s.attributes(ctx, true)
	if err != nil {
		return err
	}
	candidates := make([][]candidate, len(parts))
	for i, part := range parts {
		candidates[i] = part.candidates(s, attributes)
	}
	var accepted []gaps.Setting
	for try := range maxTries {
		settings := slices.Clone(accepted)
		for _, list := range candidates {
			if try < len(list) {
				settings = append(settings, list[try].settings...)
			}
		}
		if len(settings) == len(accepted) {
			break
		}
		trial, err := s.with(ctx, settings)
		if err != nil {
			return err
		}
		for i, part := range parts {
			if gained := trial.total(part.count) - s.total(part.count); try < len(candidates[i]) && gained > 0 {
				c := candidates[i][try]
				r.add("attributes", Note, fmt.Sprintf("The attribute %q gives the %s of %s.", gaps.Name(c.Key), part.name, gaps.Count(gained, "more run")), c.settings...)
				accepted, candidates[i] = append(accepted, c.settings...), nil
			}
		}
	}
	return nil
}
