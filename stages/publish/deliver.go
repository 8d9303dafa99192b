package publish

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/google/renameio/v2"

	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/stages/publish/internal/git"
)

// deliver makes an offer and records it: as a pull request, on a local branch without publish.repo, or as a patch outside a repository.
func (j *job) deliver(ctx context.Context, o *offer) error {
	path, err := j.globalPath(o.p)
	if err != nil {
		return err
	}
	repo, name, err := git.Locate(ctx, path)
	outside := errors.Is(err, git.ErrNoRepository)
	if err != nil && !outside {
		return err
	}
	toForge := j.Config.Publish.Repo != "" && !outside
	return j.locked(ctx, gitLock, func() error {
		if toForge {
			if err := j.followForge(ctx); err != nil {
				return err
			}
		}
		// The forge may have shown that this very offer was made already, by a run that never heard the answer.
		if o.p, err = j.store.Get(o.p.ID); err != nil {
			return err
		} else if !o.kind.accepts(o.p) {
			return wrongStatus(o.p, "offered again")
		}
		if err := j.checkManners(o); err != nil {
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

// checkManners keeps a skill to one offer at a time, and to the answers that people gave.
// Selection sees to the same, but may have run before the forge was heard.
func (j *job) checkManners(o *offer) error {
	for address, skill := range j.open {
		if skill == o.p.SkillName {
			return hold("the skill has an open pull request, %s", address)
		}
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
		if o.kind == revert || j.by != self {
			continue
		}
		sameEdit := other.ProposedContent == o.p.ProposedContent || len(other.Edits) > 0 && slices.Equal(other.Edits, o.p.Edits)
		turnedDown := other.Status == proposal.Declined && other.Was(proposal.Proposed) || other.Status == proposal.Reverted && other.Was(proposal.Merged)
		if sameEdit && (turnedDown || other.Was(proposal.Promoted) && !other.Was(proposal.Merged)) {
			return &proposal.ConflictError{Reason: "the same edit was turned down as proposal " + other.ID}
		}
		if turnedDown {
			if until := other.ReviewedAt.AddDate(0, 0, j.Config.Improve.CooldownDays); until.After(j.run.AsOf) {
				return hold("the skill rests until %s, since proposal %s was %s", day(until), other.ID, other.Status)
			}
		}
	}
	return nil
}

// branches is where an offer's branch is to be: in the clone, or on its remote.
type branches struct {
	// tip returns "" for a name that is free.
	tip    func(ctx context.Context, branch string) (string, error)
	create func(ctx context.Context, branch, commit string) error
}

// commit puts the offer on a branch that starts at file's commit. A branch that exists is never moved:
// it is taken as it is where an earlier run made it for this change, and passed over otherwise.
func (j *job) commit(ctx context.Context, o *offer, repo git.Repo, file git.File, in branches) (string, error) {
	for n := 0; ; n++ {
		branch := o.branch(n)
		tip, err := in.tip(ctx, branch)
		if err != nil {
			return "", err
		}
		if tip == "" {
			commit, err := repo.Commit(ctx, file, o.after, o.commitMessage(), j.run.AsOf)
			if err != nil {
				return "", err
			}
			return branch, in.create(ctx, branch, commit)
		}
		if left, err := leftBehind(ctx, o, repo, file, tip); left || err != nil {
			return branch, err
		}
	}
}

// leftBehind tells whether tip is a commit of ours that makes the offer's change, and that the base has not taken in.
func leftBehind(ctx context.Context, o *offer, repo git.Repo, base git.File, tip string) (bool, error) {
	if author, err := repo.Author(ctx, tip); author != git.Email {
		return false, err
	}
	if taken, err := repo.Reaches(ctx, base.Commit, tip); taken || err != nil {
		return false, err
	}
	file, err := repo.Read(ctx, tip, base.Name)
	return file.Text == o.after, err
}

// localBase returns the file on the branch that edits start from, as far as the clone knows without asking its remote.
func (j *job) localBase(ctx context.Context, repo git.Repo, name string) (git.File, error) {
	settings := j.Config.Publish
	tracking := "refs/remotes/" + settings.Remote + "/"
	refs := []string{"refs/heads/" + settings.Base, tracking + settings.Base}
	if settings.Base == "" {
		remoteHead, err := repo.Follow(ctx, tracking+"HEAD")
		if err != nil {
			return git.File{}, err
		}
		head, err := repo.Follow(ctx, "HEAD")
		if err != nil {
			return git.File{}, err
		}
		refs = []string{"HEAD"}
		// A branch of ours is checked out to be looked at, and is no base.
		if strings.HasPrefix(head, "refs/heads/"+branchPrefix) {
			refs = []string{"refs/heads/main", "refs/heads/master"}
		}
		if branch, found := strings.CutPrefix(remoteHead, tracking); found {
			refs = append([]string{"refs/heads/" + branch, remoteHead}, refs...)
		}
	}
	for _, ref := range refs {
		commit, err := repo.Resolve(ctx, ref)
		if err != nil {
			return git.File{}, err
		} else if commit == "" {
			continue
		}
		if file, err := repo.Read(ctx, commit, name); !errors.Is(err, fs.ErrNotExist) {
			return file, err
		}
	}
	return git.File{}, fmt.Errorf("%s in %s: %w", name, strings.Join(refs, " or "), fs.ErrNotExist)
}

func (j *job) toBranch(ctx context.Context, o *offer, repo git.Repo, path, name string) (place, error) {
	file, err := j.localBase(ctx, repo, name)
	if errors.Is(err, fs.ErrNotExist) && j.Config.Publish.Base == "" {
		j.Log.Warnf("%s is not committed, so its edit is left as a patch file", name)
		return j.toPatch(ctx, o, path)
	} else if err != nil {
		return place{}, err
	}
	if err := o.fit(ctx, path, name, file.Text); err != nil {
		return place{}, err
	}
	tip := func(ctx context.Context, branch string) (string, error) {
		return repo.Resolve(ctx, "refs/heads/"+branch)
	}
	branch, err := j.commit(ctx, o, repo, file, branches{tip, repo.CreateBranch})
	return place{branch: branch}, err
}

// toPatch writes a patch for `patch -p1` in the configuration's folder, or in the skill's where that lies elsewhere.
func (j *job) toPatch(ctx context.Context, o *offer, path string) (place, error) {
	today, err := os.ReadFile(path)
	if err != nil {
		return place{}, err
	}
	dir := j.Config.Dir
	name, err := filepath.Rel(dir, path)
	if err != nil || !filepath.IsLocal(name) {
		dir, name = filepath.Split(path)
	}
	if err := o.fit(ctx, path, filepath.ToSlash(name), string(today)); err != nil {
		return place{}, err
	}
	// The tab tells patch where a name with spaces ends.
	diff, err := udiff.ToUnified("a/"+o.name+"\t", "b/"+o.name+"\t", o.before, udiff.Lines(o.before, o.after), udiff.DefaultContextLines)
	if err != nil {
		return place{}, err
	}
	file := filepath.Join(j.data.Proposals(), o.p.ID, string(o.kind)+".patch")
	if err := renameio.WriteFile(file, []byte(o.commitMessage()+"\n"+diff), lake.FileMode); err != nil {
		return place{}, err
	}
	j.Log.Infof("No commit holds %s. To take the edit: patch -p1 --binary -d %q -i %q", o.name, dir, file)
	patch, err := filepath.Rel(j.data.Path, file)
	return place{patch: filepath.ToSlash(patch)}, err
}
