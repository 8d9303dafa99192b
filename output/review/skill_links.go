package review

import (
	"cmp"
	"fmt"
	"html/template"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/skillmend/skillmend/internal/concerns"
	"github.com/skillmend/skillmend/internal/runtext"
	"github.com/skillmend/skillmend/output/internal/figures"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/pipeline/warehouse"
)

// funcs are those that only the review page's templates call.
func funcs() template.FuncMap {
	return template.FuncMap{
		"scopeLink": scopeLink, "skillLink": skillLink, "runsLink": runsLink, "runLink": runLink,
		"runID": runtext.ID, "scoreText": runtext.Score, "concernRuns": figures.RunsOfConcern, "concernCounts": concerns.Counts, "skillRuns": runsOf,
	}
}

// skillLink leads to the page of the skill whose runs these are.
func skillLink(runs figures.Runs) string { return address("/skill", skillQuery(runs)) }

func runsLink(runs figures.Runs) string {
	query := skillQuery(runs)
	maps.Copy(query, url.Values{"outcome": {runs.Outcome}, "kind": {runs.KindID}, "cause": {runs.Cause}, "fault": {runs.FaultID}})
	if runs.Pattern != "" {
		query.Set("tool_error", digest(runs.ToolName+"\n"+runs.Pattern))
	}
	return address("/runs", query)
}

// runLink leads to a run's page, at a step unless that is 0.
func runLink(runID string, step int) string {
	link := address("/run", url.Values{"id": {runtext.ID(runID)}})
	if step > stepsShown {
		link += fmt.Sprintf("&offset=%d", (step-1)/stepsShown*stepsShown)
	}
	if step > 0 {
		link += fmt.Sprintf("#step-%d", step)
	}
	return link
}

// skillQuery names a skill and its scope. As in scopeLink, a name that the page redacts is given by its digest.
func skillQuery(runs figures.Runs) url.Values {
	query := url.Values{}
	for key, name := range map[string]string{"context": runs.ContextID, "skill": runs.SkillName} {
		if redact.Text(name) != name {
			key, name = key+"_digest", digest(name)
		}
		query.Set(key, name)
	}
	if runs.Pooled {
		query.Set("pooled", "1")
	}
	return query
}

func address(path string, query url.Values) string {
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	return (&url.URL{Path: path, RawQuery: query.Encode()}).String()
}

// parameter returns a value of the query as DuckDB accepts it.
func parameter(r *http.Request, name string) string {
	return strings.ToValidUTF8(r.URL.Query().Get(name), "\uFFFD")
}

// linkedSkill returns all runs of the skill that a skillQuery names. Without a context, that is the global scope.
func (s *server) linkedSkill(r *http.Request) (runs figures.Runs, err error) {
	if runs.ContextID, err = s.linkedContext(r); err != nil {
		return runs, err
	}
	runs.ContextID = strings.ToValidUTF8(runs.ContextID, "\uFFFD")
	runs.Pooled = runs.ContextID == "" && (!s.ByContext || r.URL.Query().Has("pooled"))
	wanted := parameter(r, "skill_digest")
	if runs.SkillName = parameter(r, "skill"); runs.SkillName != "" {
		return runs, nil
	} else if wanted == "" {
		return runs, statusErrorf(http.StatusBadRequest, "the address names no skill")
	}
	proposals, err := s.proposalsOf(runs.ContextID)
	if i := slices.IndexFunc(proposals, func(p *proposal.Proposal) bool { return digest(p.SkillName) == wanted }); i >= 0 {
		runs.SkillName = proposals[i].SkillName
	}
	if err != nil || runs.SkillName != "" {
		return runs, err
	}
	problem := s.readResults(r, func(db *warehouse.DB) error {
		rates, err := warehouse.Select[finding.Rate](r.Context(), db, "select skill_name from pooled_failure_rates")
		for _, rate := range rates {
			if digest(rate.SkillName) == wanted {
				runs.SkillName = rate.SkillName
			}
		}
		return err
	})
	if runs.SkillName == "" {
		return runs, statusErrorf(http.StatusNotFound, "%s", cmp.Or(problem, "no skill in the last analysis has that digest"))
	}
	return runs, nil
}
