package publish

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"sync"
	"time"

	"github.com/skillmend/skillmend/pipeline/runner"
	"github.com/skillmend/skillmend/stages/publish/internal/git"
)

// LastChange returns a function that tells when a person last changed a skill's file, up to the run's clock, or the zero time.
// Only commits count, and neither skillmend's own nor the one that first added the file. The function is safe for concurrent use.
func (pub *Publisher) LastChange(run *runner.Run) func(ctx context.Context, path string) (time.Time, error) {
	j := pub.start(run, systemActor)
	var mu sync.Mutex
	known := map[string]time.Time{}
	return func(ctx context.Context, path string) (at time.Time, err error) {
		mu.Lock()
		defer mu.Unlock()
		at, found := known[path]
		if !found {
			if at, err = j.lastChange(ctx, path); err == nil {
				known[path] = at
			}
		}
		return at, err
	}
}

func (j *job) lastChange(ctx context.Context, path string) (time.Time, error) {
	repo, name, err := git.Locate(ctx, path)
	if errors.Is(err, git.ErrNoRepository) || errors.Is(err, exec.ErrNotFound) {
		return time.Time{}, nil
	} else if err != nil {
		return time.Time{}, err
	}
	head, err := repo.Resolve(ctx, "HEAD")
	if head == "" {
		return time.Time{}, err
	}
	revisions, err := repo.History(ctx, name, append(j.remoteBase(ctx, repo), head)...)
	if err != nil || len(revisions) == 0 {
		return time.Time{}, err
	}
	oldest := revisions[len(revisions)-1]
	if oldest.Added {
		revisions = revisions[:len(revisions)-1]
	}
	last := j.latestByPerson(revisions)
	// What a shallow clone hides is older than its boundary, so it matters only where that is within the window.
	windowStart := j.run.AsOf.AddDate(0, 0, -j.Config.Analyze.Days)
	if !last.IsZero() || !oldest.At.After(windowStart) {
		return last, nil
	}
	if hidden, err := repo.IsShallowBoundary(ctx, oldest.ID); !hidden {
		return time.Time{}, err
	}
	revisions, err = j.hiddenHistory(ctx, oldest.ID, name, windowStart)
	if err != nil {
		j.Log.Warnf("the clone is shallow and hides when %s last changed, so older failures may be held against it (%v); run git fetch --unshallow", name, err)
	}
	return j.latestByPerson(revisions), nil
}

func (j *job) latestByPerson(revisions []git.Revision) (last time.Time) {
	for _, r := range revisions {
		if r.Email != git.Email && !ownSubject.MatchString(r.Subject) && r.At.After(last) && !r.At.After(j.run.AsOf) {
			last = r.At
		}
	}
	return last
}

// remoteBase returns the tip of the base where it can be had, since a fix may be there that the clone has not pulled.
// A remote that cannot be reached is for the delivery to report.
func (j *job) remoteBase(ctx context.Context, repo git.Repo) []string {
	if j.Config.Publish.Repo == "" {
		return nil
	}
	remote, err := j.remote(ctx, repo)
	if err != nil {
		return nil
	}
	_, tip, err := remote.Base(ctx, j.Config.Publish.Base)
	if err != nil {
		return nil
	}
	return []string{tip}
}

// hiddenHistory asks the forge for a file's changes up to a commit, back to since.
func (j *job) hiddenHistory(ctx context.Context, commit, name string, since time.Time) ([]git.Revision, error) {
	if j.Config.Publish.Repo == "" {
		return nil, errors.New("without publish.repo there is no forge to ask")
	}
	client, err := j.forge()
	if err != nil {
		return nil, err
	}
	commits, err := client.History(ctx, commit, name, since)
	if err != nil {
		return nil, fmt.Errorf("the forge did not tell: %w", err)
	}
	// The last one either added the file or is too old to matter.
	var revisions []git.Revision
	for _, c := range commits[:max(len(commits)-1, 0)] {
		revisions = append(revisions, git.Revision{Email: c.Email, Subject: c.Subject, At: c.At})
	}
	return revisions, nil
}
