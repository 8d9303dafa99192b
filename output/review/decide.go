package review

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"sync"

	"github.com/skillmend/skillmend/internal/judgments"
	"github.com/skillmend/skillmend/internal/overlays"
	"github.com/skillmend/skillmend/output/internal/web"
	"github.com/skillmend/skillmend/pipeline/proposal"
)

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
			{"promote", "Promote", "Offers all that is shown below to the global skill, with its counts. Check that it says nothing private to this context.", false, s.Promote},
		}
	case p.Status == proposal.Promoted:
		return []action{
			{"revert", "Revert", "Withdraws the promotion, and takes the edit out of this context's overlay at once." + rest, true, s.Revert},
			{"decline", "Withdraw", "Withdraws the promotion, and closes its pull request if it has one. This context's overlay stays as it is.", true, s.Decline},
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

// decisionForm asks whether to carry out an action.
type decisionForm struct {
	action
	Visitor  visitor
	Proposal *proposal.Proposal
	// Resumed tells that the visitor had filled the form in already, with Reason. It is then shown in the page, and not as a dialog.
	Resumed bool
	Reason  string
	// Publishes are the edits that a promotion takes out of their context, oldest first.
	Publishes      []web.Proposal
	QuotesFailures bool
}

// decisionForms returns a form for each action. The one that the request was about, if any, is resumed.
func (s *server) decisionForms(r *http.Request, p web.Proposal, carried []web.Proposal) (forms []decisionForm) {
	for _, a := range s.actions(p.Proposal) {
		form := decisionForm{action: a, Visitor: visitorOf(r), Proposal: p.Proposal}
		if a.Name == r.PathValue("action") || a.Name == r.URL.Query().Get("resume") {
			form.Resumed, form.Reason = true, reasonOf(r)
		}
		if a.Name == "promote" {
			form.Publishes = append(slices.Clone(carried), p)
			form.QuotesFailures = slices.ContainsFunc(form.Publishes, func(p web.Proposal) bool { return overlays.QuotesFailures(p.Proposal) })
		}
		forms = append(forms, form)
	}
	return forms
}

// carried returns the earlier edits that a promotion of p publishes too, with their diffs.
func (s *server) carried(p *proposal.Proposal) ([]web.Proposal, error) {
	if !p.FromOverlay || p.Status != proposal.Applied && !p.Was(proposal.Promoted) {
		return nil, nil
	}
	all, err := s.proposalsOf(p.ContextID)
	if err != nil {
		return nil, err
	}
	shown := web.WithImpacts(overlays.Carried(p, all), nil)
	for i := range shown {
		if err := shown[i].Compare(); err != nil {
			return nil, err
		}
	}
	return shown, nil
}

func reasonOf(r *http.Request) string { return web.Line(r.FormValue("reason"), 500) }

var decisionPath = regexp.MustCompile(`^(/proposals/\w+)/(\w+)$`)

// resumeLink is the page on which a form that was not accepted can be sent again, with what was typed into it. It is empty for other requests.
func resumeLink(r *http.Request) string {
	if r.URL.Path == "/run" && r.Method == http.MethodPost {
		return address("/run", url.Values{"id": {parameter(r, "id")}, "note": {web.Text(noteOf(r), judgments.MaxNote)}})
	}
	parts := decisionPath.FindStringSubmatch(r.URL.Path)
	if parts == nil || r.Method != http.MethodPost {
		return ""
	}
	return parts[1] + "?" + url.Values{"resume": {parts[2]}, "reason": {reasonOf(r)}}.Encode()
}

// proposalLocks makes the second of two clicks wait for the first. It holds a *sync.Mutex for each proposal that was decided on.
type proposalLocks struct{ byID sync.Map }

func (l *proposalLocks) lock(id string) (unlock func()) {
	stored, _ := l.byID.LoadOrStore(id, new(sync.Mutex))
	mu := stored.(*sync.Mutex)
	mu.Lock()
	return mu.Unlock
}

func (s *server) decideOnPage(w http.ResponseWriter, r *http.Request) error {
	p, err := s.store.Get(r.PathValue("id"))
	if err != nil {
		return err
	}
	if err := s.decideOnce(r, p.ID); err != nil {
		return s.showDetail(w, r, new(s.explain(r, err)))
	}
	http.Redirect(w, r, "/proposals/"+p.ID+"?decided", http.StatusSeeOther)
	return nil
}

// decideOnce carries out the form's decision. Sending the same form again succeeds, and changes nothing.
func (s *server) decideOnce(r *http.Request, id string) error {
	defer s.deciding.lock(id)()
	p, err := s.store.Get(id)
	if err != nil {
		return err
	}
	// The status is sent along because Revert means one thing for an applied edit and another for a merged one.
	name, seen := r.PathValue("action"), proposal.Status(r.PostFormValue("status"))
	allowed := s.actions(p)
	if i := slices.IndexFunc(allowed, func(a action) bool { return a.Name == name }); i >= 0 && seen == p.Status {
		_, err = applyDecision(r, allowed[i].decide)
		return err
	}
	if n := len(p.Decisions); n > 0 && p.Decisions[n-1].By == visitorOf(r).Name && resultsFrom(p.Decisions[n-1], name, seen) {
		return nil
	}
	return statusErrorf(http.StatusConflict, "the proposal is %s by now", p.Status)
}

// resultsFrom tells whether d is what the named action records for a proposal in that status.
func resultsFrom(d proposal.Decision, name string, from proposal.Status) bool {
	switch name {
	case "apply":
		return d.Status == proposal.Applied || d.Status == proposal.Proposed
	case "decline":
		return d.Status == proposal.Declined || from == proposal.Promoted && d.Status == proposal.Applied
	case "promote":
		return d.Status == proposal.Promoted
	case "revert":
		return d.Status == proposal.Reverted || from == proposal.Merged && d.Revert != nil && d.Revert.Open
	}
	return false
}

// applyDecision makes the decision even if the client disconnects, so that a push is never cut off.
func applyDecision(r *http.Request, decide Decide) (*proposal.Proposal, error) {
	return decide(context.WithoutCancel(r.Context()), r.PathValue("id"), visitorOf(r).Name, web.Line(r.PostFormValue("reason"), 500))
}
