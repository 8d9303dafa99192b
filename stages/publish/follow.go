package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/stages/publish/internal/forge"
)

const (
	// commentDays is how long after a pull request ended its comments are still fetched, which takes four requests.
	commentDays = 180
	// commentsLimit is how many characters of a pull request's comments are kept.
	commentsLimit = 2000
)

// followForge brings the record up to date with the forge, and sets j.open. It asks once a job, and needs gitLock.
func (j *job) followForge(ctx context.Context) error {
	if j.open != nil {
		return nil
	}
	client, err := j.forge()
	if err != nil {
		return err
	}
	all, err := j.store.List()
	if err != nil {
		return err
	}
	pulls, err := j.listPulls(ctx, client, all)
	if err != nil {
		return err
	}
	f := follower{job: j, all: all, stillOpen: map[string]string{}}
	// The first failure ends it, since a later pull request in the record would hide an earlier one from the next listing.
	for _, pull := range pulls {
		if err := f.follow(ctx, pull); err != nil {
			return fmt.Errorf("%s: %w", pull.URL, err)
		}
	}
	if len(j.rebuilt) > 0 {
		j.Log.Infof("Proposals recovered from the forge: %d.", len(j.rebuilt))
	}
	j.open = f.stillOpen
	return nil
}

// listPulls returns every pull request that may have changed since the last sync, oldest first.
func (j *job) listPulls(ctx context.Context, client *forge.Client, all []*proposal.Proposal) ([]forge.Pull, error) {
	// Everything older than the newest in the record was seen before. Of that, only an offer that waits,
	// or one so lately closed that someone may reopen it, is looked at again.
	var floor int
	var again []int
	var awaited []place
	for _, p := range all {
		floor = max(floor, p.PRNumber)
		if at, found := waiting(p); found && at.number != 0 {
			awaited, again = append(awaited, at), append(again, at.number)
		} else if withdrawn(p) && p.PRNumber != 0 && p.ReviewedAt.AddDate(0, 0, j.Config.Improve.CooldownDays).After(j.run.AsOf) {
			again = append(again, p.PRNumber)
		}
	}
	lost, err := j.oldestLostPull()
	if err != nil {
		return nil, err
	}
	pulls, complete, err := client.Pulls(ctx, forge.Filter{BranchPrefix: branchPrefix, From: min(floor, lost), Numbers: again})
	if err != nil {
		return nil, err
	}
	if !complete {
		j.Log.Warnf("the forge's search failed, so only the newest %d closed pull requests were read for earlier proposals; check that publish.repo is the repository's current name", forge.MaxClosed)
	}
	for _, at := range awaited {
		if slices.ContainsFunc(pulls, at.is) {
			continue
		}
		pull, err := client.Pull(ctx, at.number)
		if err != nil && !errors.Is(err, forge.ErrGone) {
			return nil, err
		}
		// It was deleted, or publish.repo now names another repository. No answer will come.
		if !at.is(pull) {
			pull = forge.Pull{Number: at.number, URL: at.url, Gone: true}
		}
		pulls = append(pulls, pull)
	}
	return pulls, nil
}

// is tells whether the place is that pull request. Its address changes when the repository is renamed.
func (at place) is(pull forge.Pull) bool {
	return at.number == pull.Number && (at.url == pull.URL || at.branch == pull.Branch)
}

func placeOf(pull forge.Pull) place {
	return place{branch: pull.Branch, url: pull.URL, number: pull.Number}
}

// follower is one pass over the forge's pull requests.
type follower struct {
	*job
	// all is kept as the store has it.
	all       []*proposal.Proposal
	stillOpen map[string]string
}

func (f *follower) follow(ctx context.Context, pull forge.Pull) (err error) {
	p := f.owner(pull)
	unknown := p == nil
	if unknown {
		p, err = f.recognize(ctx, pull)
	} else if pull.Open || pull.Merged {
		p, err = f.reopen(p, pull)
	}
	if p == nil || err != nil {
		return err
	}
	if pull.Open {
		f.stillOpen[pull.URL] = p.SkillName
	} else if at, found := waiting(p); found && at.is(pull) || pull.Merged && withdrawn(p) {
		a, err := f.answerTo(ctx, pull)
		if err != nil {
			return err
		}
		a.old = unknown
		if err := f.record(ctx, p, a); err != nil {
			return err
		}
	}
	return f.refresh(p.ID)
}

func (f *follower) refresh(id string) error {
	p, err := f.store.Get(id)
	if err == nil {
		f.all = append(slices.DeleteFunc(f.all, func(other *proposal.Proposal) bool { return other.ID == id }), p)
	}
	return err
}

// owners returns the proposals whose record names the pull request. A reopened one has several.
func (f *follower) owners(pull forge.Pull) []*proposal.Proposal {
	var found []*proposal.Proposal
	for _, p := range f.all {
		if slices.ContainsFunc(p.Decisions, func(d proposal.Decision) bool {
			if r := d.Revert; r != nil {
				return place{branch: r.Branch, url: r.PRURL, number: r.PRNumber}.is(pull)
			}
			return d.PRNumber != 0 && place{branch: d.Branch, url: d.PRURL, number: d.PRNumber}.is(pull)
		}) {
			found = append(found, p)
		}
	}
	return found
}

// owner is the proposal that stands for the pull request now, or nil.
func (f *follower) owner(pull forge.Pull) (owner *proposal.Proposal) {
	for _, p := range f.owners(pull) {
		if owner == nil || owner.Status == proposal.Declined {
			owner = p
		}
	}
	return owner
}

// reopen follows a person who has reopened a pull request that the record has as closed.
func (f *follower) reopen(p *proposal.Proposal, pull forge.Pull) (*proposal.Proposal, error) {
	d := f.decision("", "its pull request was reopened")
	switch r := p.Revert; {
	case p.Status == proposal.Applied:
		return f.store.Decide(p.ID, promote.decision(d, placeOf(pull)))
	case p.Status == proposal.Merged && r != nil && !r.Open && r.PRNumber == pull.Number:
		return f.store.Decide(p.ID, revert.decision(d, placeOf(pull)))
	case p.Status == proposal.Declined:
		// A declined proposal is never offered again, so the pull request gets a new one.
		again := *p
		again.ID = sum(fmt.Sprint(pull.URL, len(f.owners(pull))))[:12]
		d.Verification = p.Verification
		again.Decisions = []proposal.Decision{mend.decision(d, placeOf(pull))}
		return f.store.Create(again)
	}
	return p, nil
}

func (f *follower) answerTo(ctx context.Context, pull forge.Pull) (answer, error) {
	a := answer{taken: pull.Merged, by: "forge", at: pull.EndedAt, url: pull.URL}
	switch {
	case pull.Gone:
		a.reason = "its pull request is no longer on the forge"
		return a, nil
	case !pull.Merged:
		a.reason = "its pull request was closed"
	}
	if !a.at.IsZero() && a.at.AddDate(0, 0, commentDays).Before(f.run.AsOf) {
		return a, nil
	}
	a.by = cmp.Or(quote(f.client.EndedBy(ctx, pull), nameLimit), a.by)
	if pull.Merged {
		return a, nil
	}
	comments, err := f.client.Comments(ctx, pull.Number)
	var said []string
	for _, comment := range comments {
		said = append(said, quote(cmp.Or(comment.Login, "a reviewer"), nameLimit)+": "+quote(comment.Body, commentsLimit/2))
	}
	if len(said) > 0 {
		a.reason = redact.Cut(strings.Join(said, "\n"), commentsLimit)
	}
	return a, err
}
