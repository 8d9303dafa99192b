package publish

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"
	"github.com/google/renameio/v2"

	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/stages/publish/internal/git"
	"github.com/skillmend/skillmend/stages/publish/internal/timeline"
)

// localBase returns the branch that edits start from and its file, as far as the clone knows without asking its remote.
func (j *job) localBase(ctx context.Context, repo git.Repo, name string) (string, git.File, error) {
	settings := j.Config.Publish
	tracking := "refs/remotes/" + settings.Remote + "/"
	refs := []string{"refs/heads/" + settings.Base, tracking + settings.Base}
	if settings.Base == "" {
		remoteHead, err := repo.Follow(ctx, tracking+"HEAD")
		if err != nil {
			return "", git.File{}, err
		}
		head, err := repo.Follow(ctx, "HEAD")
		if err != nil {
			return "", git.File{}, err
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
			return "", git.File{}, err
		} else if commit == "" {
			continue
		}
		if file, err := repo.Read(ctx, commit, name); !errors.Is(err, fs.ErrNotExist) {
			return ref, file, err
		}
	}
	return "", git.File{}, fmt.Errorf("%s in %s: %w", name, strings.Join(refs, " or "), fs.ErrNotExist)
}

func (j *job) toBranch(ctx context.Context, o *offer, repo git.Repo, path, name string) (place, error) {
	_, file, err := j.localBase(ctx, repo, name)
	if errors.Is(err, fs.ErrNotExist) && j.Config.Publish.Base == "" {
		j.Log.Warnf("%s is not committed, so its edit is left as a patch file", name)
		return j.toPatch(ctx, o, path)
	} else if err != nil {
		return place{}, err
	}
	if err := o.computeChange(ctx, path, name, file.Text); err != nil {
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
	if err := o.computeChange(ctx, path, filepath.ToSlash(name), string(today)); err != nil {
		return place{}, err
	}
	names := []string{o.name}
	for _, other := range j.pathsWithSameName(o) {
		name, err := filepath.Rel(dir, other)
		if text, _ := os.ReadFile(other); err == nil && filepath.IsLocal(name) && other != path && string(text) == o.before {
			names = append(names, filepath.ToSlash(name))
		}
	}
	var diff string
	for _, name := range names {
		// The tab tells patch where a name with spaces ends.
		part, err := udiff.ToUnified("a/"+name+"\t", "b/"+name+"\t", o.before, udiff.Lines(o.before, o.after), udiff.DefaultContextLines)
		if err != nil {
			return place{}, err
		}
		diff += part
	}
	file := filepath.Join(j.data.Proposals(), o.p.ID, string(o.kind)+".patch")
	if err := renameio.WriteFile(file, []byte(o.commitMessage()+"\n"+diff), lake.FileMode); err != nil {
		return place{}, err
	}
	j.Log.Infof("No commit holds %s. To take the edit: patch -p1 --binary -d %q -i %q", o.name, dir, file)
	patch, err := filepath.Rel(j.data.Path, file)
	return place{patch: filepath.ToSlash(patch)}, err
}

// followLocal looks for answers to offers that have no pull request.
// An offer is accepted once the base has the change, and turned down once its branch is deleted without a merge.
func (j *job) followLocal(ctx context.Context) error {
	all, err := j.store.List()
	failures := []error{err}
	for _, p := range all {
		if err := j.followLocalOffer(ctx, p, all); !errors.Is(err, fs.ErrNotExist) {
			failures = append(failures, wrapWithProposal(p, err))
		}
	}
	return errors.Join(failures...)
}

func (j *job) followLocalOffer(ctx context.Context, p *proposal.Proposal, all []*proposal.Proposal) error {
	if withdrawn(p) && p.PRNumber == 0 {
		return j.followWithdrawn(ctx, p, all)
	}
	at, found := waiting(p)
	if !found || at.number != 0 {
		return nil
	}
	a, err := j.localAnswer(ctx, p, at, false)
	if a == nil || err != nil {
		return err
	}
	return j.record(ctx, p, *a)
}

// localAnswer returns nil for an offer that has no answer yet.
// One that was turned down is merged only by a commit that names it, or, unless there is a later offer, by its exact words.
func (j *job) localAnswer(ctx context.Context, p *proposal.Proposal, at place, laterOffer bool) (*answer, error) {
	path, err := j.globalPath(p)
	if err != nil {
		return nil, err
	}
	m := newMatcher(p, path)
	taken := func(text string) bool { return m.in(path, text) }
	if withdrawn(p) {
		m.byCommit = true
		taken = func(text string) bool { return !laterOffer && holds(p, path, text) }
	} else if p.Status == proposal.Merged {
		taken = func(text string) bool { return m.goneFrom(path, text) }
	}
	repo, name, err := git.Locate(ctx, path)
	if at.branch == "" || errors.Is(err, git.ErrNoRepository) {
		content, err := os.ReadFile(path)
		if err != nil || !taken(string(content)) {
			return nil, err
		}
		return &answer{taken: true, by: systemActor}, nil
	} else if err != nil {
		return nil, err
	}
	ref, file, err := j.localBase(ctx, repo, name)
	if err != nil {
		return nil, err
	}
	a := &answer{taken: taken(file.Text), by: systemActor}
	if p.Status != proposal.Merged {
		if err := j.findMerge(ctx, m, ref, path, a); err != nil {
			return nil, err
		}
	}
	if a.taken {
		if a.at.IsZero() {
			a.at = takenAt(ctx, repo, ref, name, p.Decisions[len(p.Decisions)-1].At, taken)
		}
		return a, nil
	}
	if tip, err := repo.Resolve(ctx, "refs/heads/"+at.branch); tip != "" || err != nil {
		return nil, err
	}
	return &answer{by: systemActor, reason: "its branch was deleted without a merge"}, nil
}

// findMerge completes the answer where a commit of ref brought the offer, whatever a reviewer made of it then or later.
func (j *job) findMerge(ctx context.Context, m matcher, ref, path string, a *answer) error {
	file, err := j.timeline().ReadRef(ctx, ref, path)
	if err != nil {
		j.Log.Warnf("a reworded merge of proposal %s would not be noticed: %v", m.p.ID, err)
		return nil
	}
	arrived, found := m.findArrival(file.Versions, func(v timeline.Version) (merges bool) {
		if len(v.Parents) > 1 && err == nil {
			merges, err = file.Repo.Mentions(ctx, v.Parents[0], v.ID, trailer+m.p.ID)
		}
		return merges
	})
	if !found || err != nil {
		return err
	}
	v := file.Versions[arrived.last]
	a.taken, a.base, a.commit = true, file.Ref, v.ID
	// Our own commit has the date of the offer, which says nothing of the merge.
	if v.LiveAt.After(offeredAt(m.p)) {
		a.at = v.LiveAt
	}
	if !holds(m.p, v.Name, v.Text) {
		a.reason = "a reviewer reworded it"
	}
	return nil
}

// takenAt is when an offer reached the base branch, according to the reflog, since a fast-forward leaves no commit of that time.
// Runs from then on count as after the edit, however late it is noticed. It is zero where the log does not tell.
func takenAt(ctx context.Context, repo git.Repo, ref, name string, offered time.Time, taken func(string) bool) (at time.Time) {
	moves, _ := repo.Reflog(ctx, ref)
	for _, move := range moves {
		if move.At.Before(offered.Truncate(time.Second)) {
			break
		}
		if file, err := repo.Read(ctx, move.Commit, name); err != nil || !taken(file.Text) {
			break
		}
		at = move.At
	}
	return at
}
