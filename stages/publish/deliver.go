package publish

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/stages/publish/internal/git"
)

// deliver makes an offer and records it: as a pull request, on a local branch without publish.repo, or as a patch outside a repository.
func (j *job) deliver(ctx context.Context, o *offer) error {
	o.quoteRuns = j.Config.Publish.QuoteRuns
	path, err := j.globalPath(o.p)
	if err != nil {
		return err
	}
	repo, name, err := git.Locate(ctx, path)
	outside := errors.Is(err, git.ErrNoRepository)
	if err != nil && !outside {
		return err
	}
	toForge := j.Config.Publish.Repo != "" && !outside && !j.isOtherRepo(ctx, repo)
	return j.locked(ctx, gitLock, func() error {
		if toForge {
			if err := j.followForge(ctx); err != nil {
				return err
			}
		} else if err := j.holdForLostOffer(o); err != nil {
			return err
		}
		// The forge may have shown that this very offer was made already, by a run that never got the forge's response.
		if o.p, err = j.store.Get(o.p.ID); err != nil {
			return err
		} else if !o.kind.accepts(o.p) {
			return wrongStatus(o.p, "offered again")
		}
		if err := j.checkOfferAllowed(o); err != nil {
			return err
		}
		var at place
		switch {
		case toForge:
			at, err = j.toForge(ctx, o, repo, path, name)
		case outside:
			at, err = j.toPatch(ctx, o, path)
		default:
			at, err = j.toBranch(ctx, o, repo, path, name)
		}
		return j.recordOffer(ctx, o, at, err)
	})
}

func (j *job) recordOffer(ctx context.Context, o *offer, at place, err error) error {
	switch done := errors.Is(err, errDone); {
	case done && o.kind == revert:
		_, err = j.store.Decide(o.p.ID, j.decision(proposal.Reverted, "a person had taken the edit out already"))
		return err
	case done:
		return &proposal.ConflictError{Reason: "the global skill has this edit already"}
	case err != nil:
		return err
	}
	_, err = j.store.Decide(o.p.ID, o.kind.decision(j.decision("", o.reason), at))
	if errors.Is(err, proposal.ErrTransition) && at.number != 0 {
		// A person declined or reverted it while the pull request was being opened.
		delete(j.open, at.url)
		return errors.Join(err, j.client.Close(ctx, at.number))
	}
	return err
}

// checkOfferAllowed enforces one open offer for each skill, publish.max_open and the cooldown, and refuses an edit that was turned down.
// The improve stage checks the skill's history too, but may have run before the forge was synced.
func (j *job) checkOfferAllowed(o *offer) error {
	for address, skill := range j.open {
		if skill == o.p.SkillName || skill == slug(o.p.SkillName) {
			return hold("the skill has an open pull request, %s", address)
		}
	}
	if limit := j.Config.Publish.MaxOpen; j.open != nil && len(j.open) >= limit {
		return hold("publish.max_open is %d, and that many pull requests are open", limit)
	}
	all, err := j.store.List()
	if err != nil {
		return err
	}
	for _, other := range all {
		if other.SkillName != o.p.SkillName || other.ID == o.p.ID {
			continue
		}
		if other.Status == proposal.Proposed || other.Status == proposal.Promoted || other.Revert != nil && other.Revert.Open {
			return hold("the skill's proposal %s is waiting for an answer", other.ID)
		}
		if o.kind == revert || j.manual {
			continue
		}
		sameEdit := other.ProposedContent == o.p.ProposedContent || len(other.Edits) > 0 && slices.Equal(other.Edits, o.p.Edits)
		turnedDown := other.Status == proposal.Declined && other.Was(proposal.Proposed) || other.Status == proposal.Reverted && other.Was(proposal.Merged)
		if sameEdit && (turnedDown || other.Was(proposal.Promoted) && !other.Was(proposal.Merged)) {
			return &proposal.ConflictError{Reason: "the same edit was turned down as proposal " + other.ID}
		}
		since, why := promotionClosedAt(other), "turned down as a promotion"
		if turnedDown {
			since, why = *other.ReviewedAt, string(other.Status)
		}
		if until := since.AddDate(0, 0, j.Config.Improve.CooldownDays); until.After(j.run.AsOf) {
			return hold("the skill rests until %s, since proposal %s was %s", day(until), other.ID, why)
		}
	}
	return nil
}

// promotionClosedAt is when people last turned down the promotion of p, or the zero time.
func promotionClosedAt(p *proposal.Proposal) (at time.Time) {
	var status proposal.Status
	for _, d := range p.Decisions {
		if status == proposal.Promoted && d.Status == proposal.Applied && d.Reason != promotionWithdrawn {
			at = d.At
		}
		status = cmp.Or(d.Status, status)
	}
	return at
}

// branches looks up and creates branches, either in the clone or on its remote.
type branches struct {
	// tip returns "" for a name that is free.
	tip    func(ctx context.Context, branch string) (string, error)
	create func(ctx context.Context, branch, commit string) error
}

// commit puts the offer on a branch that starts at file's commit. A branch that exists is never moved:
// it is taken as it is if an earlier run made it for this change, and otherwise the next name is tried.
func (j *job) commit(ctx context.Context, o *offer, repo git.Repo, file git.File, in branches) (string, error) {
	for n := 0; ; n++ {
		branch := o.branch(n)
		tip, err := in.tip(ctx, branch)
		if err != nil {
			return "", err
		}
		if tip == "" {
			copies, err := j.equalCopies(ctx, o, repo, file)
			if err != nil {
				return "", err
			}
			commit, err := repo.Commit(ctx, file, o.after, o.commitMessage(), j.run.AsOf, copies...)
			if err != nil {
				return "", err
			}
			return branch, in.create(ctx, branch, commit)
		}
		if left, err := isUnmergedOwnCommit(ctx, o, repo, file, tip); left || err != nil {
			return branch, err
		}
	}
}

// isUnmergedOwnCommit tells whether tip is a commit of ours that makes the offer's change, and that is not merged into the base.
func isUnmergedOwnCommit(ctx context.Context, o *offer, repo git.Repo, base git.File, tip string) (bool, error) {
	if author, err := repo.Author(ctx, tip); author != git.Email {
		return false, err
	}
	if taken, err := repo.Reaches(ctx, base.Commit, tip); taken || err != nil {
		return false, err
	}
	file, err := repo.Read(ctx, tip, base.Name)
	return file.Text == o.after, err
}
