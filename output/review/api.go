package review

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skillmend/skillmend/internal/jsontext"
	"github.com/skillmend/skillmend/output/internal/web"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/redact"
)

const apiRoot = "/platformadmin/contexts/{context_id}/api/skill-proposals"

func isAPI(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/platformadmin/") }

// writeJSON redacts all but the context's id, which the caller named, and the skill's own text.
func writeJSON[T any](w http.ResponseWriter, status int, value T) error {
	document, err := jsontext.Marshal(value, redact.Text, "context_id", "original_content", "proposed_content")
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	return json.NewEncoder(w).Encode(document)
}

// listed is a proposal without its contents and signals.
type listed struct {
	ID               string          `json:"id"`
	ContextID        string          `json:"context_id"`
	SkillName        string          `json:"skill_name"`
	SkillFileName    string          `json:"skill_file_name"`
	ChangeSummary    string          `json:"change_summary"`
	TotalExecutions  int             `json:"total_executions"`
	FailedExecutions int             `json:"failed_executions"`
	FailureRate      float64         `json:"failure_rate"`
	Inferred         bool            `json:"inferred"`
	Judged           bool            `json:"judged"`
	Status           proposal.Status `json:"status"`
	ReviewedBy       string          `json:"reviewed_by"`
	ReviewedAt       *time.Time      `json:"reviewed_at"`
	CreatedAt        time.Time       `json:"created_at"`
	Author           string          `json:"author"`
	Branch           string          `json:"branch"`
	PRURL            string          `json:"pr_url"`
}

type listing struct {
	Proposals []listed `json:"proposals"`
	// Total counts those that pass the filter, on all pages.
	Total int `json:"total"`
	// PendingCount counts the context's applied proposals, whatever the filter.
	PendingCount int `json:"pending_count"`
}

func (s *server) listProposals(w http.ResponseWriter, r *http.Request) error {
	status, err := statusFilter(r)
	if err != nil {
		return err
	}
	offset, err := intParameter(r, "offset", 0)
	if err != nil {
		return err
	}
	limit, err := intParameter(r, "limit", math.MaxInt)
	if err != nil {
		return err
	}
	all, err := s.proposalsOf(r.PathValue("context_id"))
	if err != nil {
		return err
	}
	matching := withStatus(all, status)
	answer := listing{Proposals: []listed{}, Total: len(matching), PendingCount: len(withStatus(all, proposal.Applied))}
	for _, p := range section(matching, offset, limit) {
		answer.Proposals = append(answer.Proposals, listed{
			ID: p.ID, ContextID: p.ContextID, SkillName: p.SkillName, SkillFileName: p.SkillFileName, ChangeSummary: p.ChangeSummary,
			TotalExecutions: p.TotalExecutions, FailedExecutions: p.FailedExecutions, FailureRate: p.FailureRate, Inferred: p.Inferred, Judged: p.Judged,
			Status: p.Status, ReviewedBy: p.ReviewedBy, ReviewedAt: p.ReviewedAt, CreatedAt: p.CreatedAt,
			Author: p.Author, Branch: p.Branch, PRURL: p.PRURL,
		})
	}
	return writeJSON(w, http.StatusOK, answer)
}

func (s *server) getProposal(w http.ResponseWriter, r *http.Request) error {
	p, err := s.inContext(r)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, struct {
		*proposal.Proposal
		Impact *finding.Impact `json:"impact"`
	}{p, s.withImpact(r, p).Impact})
}

type outcome struct {
	Success bool   `json:"success"`
	Message string `json:"message"`
}

func (s *server) decideOnApplied(decide Decide) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		p, err := s.inContext(r)
		if err != nil {
			return err
		}
		if p.Status != proposal.Applied {
			return statusErrorf(http.StatusNotFound, "proposal %s is %s, not applied", p.ID, p.Status)
		}
		if p, err = applyDecision(r, decide); err != nil {
			return err
		}
		return writeJSON(w, http.StatusOK, outcome{Success: true, Message: web.Line(describeStatus(p), 1000)})
	}
}

// inContext answers alike for a proposal that does not exist and for another context's.
func (s *server) inContext(r *http.Request) (*proposal.Proposal, error) {
	p, err := s.store.Get(r.PathValue("id"))
	if err == nil && p.ContextID != r.PathValue("context_id") {
		return nil, fmt.Errorf("%w: %s", proposal.ErrNotFound, p.ID)
	}
	return p, err
}

// proposalsOf returns a scope's proposals, newest first.
func (s *server) proposalsOf(contextID string) ([]*proposal.Proposal, error) {
	all, err := s.store.List()
	return slices.DeleteFunc(all, func(p *proposal.Proposal) bool { return p.ContextID != contextID }), err
}

// withStatus keeps all when status is empty.
func withStatus(all []*proposal.Proposal, status proposal.Status) []*proposal.Proposal {
	return slices.DeleteFunc(slices.Clone(all), func(p *proposal.Proposal) bool { return status != "" && p.Status != status })
}

func statusFilter(r *http.Request) (proposal.Status, error) {
	switch status := proposal.Status(strings.ToLower(r.URL.Query().Get("status_filter"))); {
	case status == "" || status == "all":
		return "", nil
	case status == "pending":
		return proposal.Applied, nil
	case slices.Contains(proposal.Statuses(), status):
		return status, nil
	}
	return "", statusErrorf(http.StatusBadRequest, "status_filter must be one of %v", proposal.Statuses())
}

func intParameter(r *http.Request, name string, absent int) (int, error) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return absent, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		return 0, statusErrorf(http.StatusBadRequest, "%s must be a whole number, from 0 up", name)
	}
	return n, nil
}

func section[T any](all []T, offset, limit int) []T {
	rest := all[min(offset, len(all)):]
	return rest[:min(limit, len(rest))]
}
