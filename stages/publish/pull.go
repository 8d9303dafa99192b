package publish

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/stages/publish/internal/forge"
	"github.com/skillmend/skillmend/stages/publish/internal/git"
)

// toForge pushes the offer on top of the remote's base, and opens its pull request. followForge must have run.
func (j *job) toForge(ctx context.Context, o *offer, repo git.Repo, path, name string) (place, error) {
	settings := j.Config.Publish
	remote, err := j.remote(ctx, repo)
	if err != nil {
		return place{}, err
	}
	base, tip, err := remote.Base(ctx, settings.Base)
	if err != nil {
		return place{}, err
	}
	file, err := repo.Read(ctx, tip, name)
	if errors.Is(err, fs.ErrNotExist) {
		return place{}, fmt.Errorf("%s is not on the branch %s of %s; commit and push it first", name, base, settings.Remote)
	} else if err != nil {
		return place{}, err
	}
	if err := o.computeChange(ctx, path, name, file.Text); err != nil {
		return place{}, err
	}
	branch, err := j.commit(ctx, o, repo, file, branches{remote.Fetch, remote.Push})
	if err != nil {
		return place{}, err
	}
	marker, err := o.marker(branch, j.run.AsOf).encode()
	if err != nil {
		return place{}, err
	}
	pull, err := j.client.Open(ctx, forge.Request{Title: o.title(), Body: o.body(marker), Branch: branch, Base: base, Draft: settings.Draft})
	if err != nil {
		// The pull request may have been opened anyway, so the next offer must list them again.
		j.open = nil
		return place{}, err
	}
	j.open[pull.URL] = o.p.SkillName
	j.addLabelsAndReviewers(ctx, pull)
	return place{branch: branch, url: pull.URL, number: pull.Number}, nil
}

// isOtherRepo tells whether a repository, such as a submodule, is not a clone of publish.repo, and warns if so.
// The configuration's own is assumed to be one,
// since its remote may still have the name from before a rename.
func (j *job) isOtherRepo(ctx context.Context, repo git.Repo) bool {
	settings := j.Config.Publish
	home, _, _ := git.Locate(ctx, filepath.Join(j.Config.Dir, config.FileName))
	if repo == home || !repo.Elsewhere(ctx, settings.Remote, settings.Repo) {
		return false
	}
	j.Log.Warnf("%s is no clone of %s, so its edit stays on a local branch", repo.Root, settings.Repo)
	return true
}

// addLabelsAndReviewers only warns of a failure, since the pull request is usable without them.
func (j *job) addLabelsAndReviewers(ctx context.Context, pull forge.Pull) {
	if err := j.client.AddLabels(ctx, pull.Number, j.Config.Publish.Labels); err != nil {
		j.Log.Warnf("%s lacks some of publish.labels: %v", pull.URL, err)
	}
	if err := j.client.RequestReviewers(ctx, pull.Number, j.Config.Publish.Reviewers); err != nil {
		j.Log.Warnf("%s lacks some of publish.reviewers: %v", pull.URL, err)
	}
}
