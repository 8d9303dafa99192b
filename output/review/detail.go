package review

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/skillmend/skillmend/output/internal/web"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/warehouse"
)

type detailPage struct {
	Visitor  visitor
	Proposal web.Proposal
	// Carried are the earlier edits that its promotion publishes too.
	Carried []web.Proposal
	Forms   []decisionForm
	// Done or Failure tells how the visitor's decision went.
	Done    string
	Failure *failure
}

func (s *server) detail(w http.ResponseWriter, r *http.Request) error {
	return s.showDetail(w, r, nil)
}

// showDetail shows the proposal as it stands, under the failure of a decision if there was one.
func (s *server) showDetail(w http.ResponseWriter, r *http.Request, failed *failure) error {
	p, err := s.store.Get(r.PathValue("id"))
	if err != nil {
		return err
	}
	page := detailPage{Visitor: visitorOf(r), Proposal: s.withImpact(r, p), Failure: failed}
	if err := page.Proposal.Compare(); err != nil {
		return err
	}
	if page.Carried, err = s.carried(p); err != nil {
		return err
	}
	page.Forms = s.decisionForms(r, page.Proposal, page.Carried)
	if r.URL.Query().Has("decided") {
		page.Done = describeStatus(p)
	}
	status := http.StatusOK
	if failed != nil {
		status = failed.Status
	}
	s.render(w, r, status, "detail.html", page)
	return nil
}

// describeStatus describes a proposal's state after a decision.
func describeStatus(p *proposal.Proposal) string {
	if p.Revert != nil && p.Revert.Open {
		return fmt.Sprintf("A revert of the edit to %s is offered: %s", p.SkillName, cmp.Or(p.Revert.PRURL, p.Revert.Branch, p.Revert.Patch))
	}
	if p.Status == proposal.Promoted || p.Status == proposal.Proposed {
		return fmt.Sprintf("The edit to %s is %s: %s", p.SkillName, p.Status, cmp.Or(p.PRURL, p.Branch, p.Patch))
	}
	if withdrawn(p) {
		return fmt.Sprintf("The edit to %s is applied in this context only: its promotion is withdrawn.", p.SkillName)
	}
	return fmt.Sprintf("The edit to %s is %s.", p.SkillName, p.Status)
}

// withdrawn tells that the last change of status took a promotion back and kept the overlay.
func withdrawn(p *proposal.Proposal) bool {
	changes := slices.DeleteFunc(slices.Clone(p.Decisions), func(d proposal.Decision) bool { return d.Status == "" })
	return p.Status == proposal.Applied && len(changes) > 1 && changes[len(changes)-2].Status == proposal.Promoted
}

func (s *server) withImpact(r *http.Request, p *proposal.Proposal) web.Proposal {
	shown := web.Proposal{Proposal: p}
	if p.LiveAt != nil {
		s.readResults(r, func(db *warehouse.DB) error {
			impacts, err := db.Impacts(r.Context())
			shown = web.WithImpacts([]*proposal.Proposal{p}, impacts)[0]
			return err
		})
	}
	return shown
}
