package review

import (
	"cmp"
	"context"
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
	Actions  []action
	// Done or Failure tells how the visitor's decision went.
	Done    string
	Failure *failure
}

// action is a decision that a proposal's status allows.
type action struct {
	Name, Label, Consequence string
	// Undoes marks the decisions that take an edit away.
	Undoes bool
	decide Decide
}

func (s *server) actions(p *proposal.Proposal) []action {
	const rest = " The skill then rests for its cooldown."
	decline := action{"decline", "Decline", "Turns the edit down, and closes its pull request if it has one." + rest, true, s.Decline}
	switch {
	case p.Status == proposal.Applied:
		return []action{
			{"revert", "Revert", "Takes the edit out of this context's overlay at once." + rest, true, s.Revert},
			{"promote", "Promote", promotion(p), false, s.Promote},
		}
	case p.Status == proposal.Draft && p.Verification != nil && p.ContextID != "":
		return []action{decline, {"apply", "Apply", "Writes the edit to this context's overlay, where its agents read it at once.", false, s.Apply}}
	case p.Status == proposal.Draft && p.Verification != nil:
		return []action{decline, {"apply", "Propose", "Commits the edit to a branch, and opens a pull request where a repository is set.", false, s.Apply}}
	case p.Status == proposal.Draft || p.Status == proposal.Proposed:
		return []action{decline}
	case p.Status == proposal.Merged && (p.Revert == nil || !p.Revert.Open):
		return []action{{"revert", "Revert", "Offers to take the edit out of the global skill, by git.", true, s.Revert}}
	}
	return nil
}

// promotion warns of what leaves the context. The evidence stays behind, but the edit's own words go to everyone.
func promotion(p *proposal.Proposal) string {
	if p.Author == proposal.RulesAuthor {
		return "Offers the edit to the global skill. It quotes this context's failures, which every context will then read."
	}
	return "Offers the edit to the global skill, with its counts. Check that the diff says nothing private to this context."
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
	page := detailPage{Visitor: visitorOf(r), Proposal: s.withImpact(r, p), Actions: s.actions(p), Failure: failed}
	if err := page.Proposal.Compare(); err != nil {
		return err
	}
	if r.URL.Query().Has("decided") {
		page.Done = standing(p)
	}
	status := http.StatusOK
	if failed != nil {
		status = failed.Status
	}
	s.render(w, r, status, "detail.html", page)
	return nil
}

func (s *server) decideOnPage(w http.ResponseWriter, r *http.Request) error {
	p, err := s.store.Get(r.PathValue("id"))
	if err != nil {
		return err
	}
	allowed := s.actions(p)
	// The status is sent along because Revert means one thing for an applied edit and another for a merged one.
	i := slices.IndexFunc(allowed, func(a action) bool { return a.Name == r.PathValue("action") })
	if i < 0 || r.PostFormValue("status") != string(p.Status) {
		err = refuse(http.StatusConflict, "the proposal is %s by now", p.Status)
	} else {
		_, err = carryOut(r, allowed[i].decide)
	}
	if err != nil {
		return s.showDetail(w, r, new(s.explain(r, err)))
	}
	http.Redirect(w, r, "/proposals/"+p.ID+"?decided", http.StatusSeeOther)
	return nil
}

// carryOut goes on when the client leaves: a push that is cut off helps nobody.
func carryOut(r *http.Request, decide Decide) (*proposal.Proposal, error) {
	reason := web.Line(r.PostFormValue("reason"), 500)
	return decide(context.WithoutCancel(r.Context()), r.PathValue("id"), visitorOf(r).Name, reason)
}

// standing words what a decision has led to.
func standing(p *proposal.Proposal) string {
	if p.Revert != nil && p.Revert.Open {
		return fmt.Sprintf("A revert of the edit to %s is offered: %s", p.SkillName, cmp.Or(p.Revert.PRURL, p.Revert.Branch, p.Revert.Patch))
	}
	if p.Status == proposal.Promoted || p.Status == proposal.Proposed {
		return fmt.Sprintf("The edit to %s is %s: %s", p.SkillName, p.Status, cmp.Or(p.PRURL, p.Branch, p.Patch))
	}
	return fmt.Sprintf("The edit to %s is %s.", p.SkillName, p.Status)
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
