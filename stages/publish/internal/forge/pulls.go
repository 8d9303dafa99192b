package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"
)

// ErrGone means that the forge no longer has a pull request.
var ErrGone = errors.New("the pull request is gone")

// Pull is a pull request.
type Pull struct {
	Number            int
	URL, Body, Branch string
	Open, Merged      bool
	// Gone is for callers to mark one that the forge no longer has.
	Gone bool
	// EndedAt is when it was merged or closed.
	EndedAt time.Time

	fork     bool
	author   person
	mergedBy string
}

func newPull(pr *github.PullRequest) Pull {
	head := pr.GetHead()
	p := Pull{
		Number: pr.GetNumber(), URL: pr.GetHTMLURL(), Body: pr.GetBody(), Branch: head.GetRef(),
		Open: pr.GetState() != "closed", Merged: pr.GetMerged() || pr.MergedAt != nil,
		EndedAt: cmp.Or(pr.GetMergedAt(), pr.GetClosedAt()).UTC(),
		author:  person{User: pr.User, Association: pr.GetAuthorAssociation()}, mergedBy: pr.GetMergedBy().GetLogin(),
	}
	// The head of a deleted fork has no repository, and so differs too.
	base := pr.GetBase().GetRepo()
	p.fork = base != nil && !strings.EqualFold(head.GetRepo().GetFullName(), base.GetFullName())
	// Once a branch is deleted, Gitea keeps its name only in the label.
	if strings.HasPrefix(p.Branch, "refs/pull/") {
		p.Branch = head.GetLabel()
	}
	return p
}

// Pull returns one pull request, or ErrGone.
func (c *Client) Pull(ctx context.Context, number int) (Pull, error) {
	pr, _, err := get[*github.PullRequest](ctx, c, c.path("pulls/%d", number))
	if permanentStatus(err) == http.StatusNotFound {
		return Pull{}, ErrGone
	} else if err != nil {
		return Pull{}, err
	}
	return newPull(pr), nil
}

// Request is a pull request to open.
type Request struct {
	Title, Body, Branch, Base string
	Draft                     bool
}

// Open opens a pull request once, also when an answer is lost on the way.
func (c *Client) Open(ctx context.Context, r Request) (Pull, error) {
	if r.Draft {
		r.Title = c.conventions.draftTitlePrefix + r.Title
	}
	var opened Pull
	err := c.retry(ctx, func() (*github.Response, error) {
		pr, response, err := c.api().PullRequests.Create(ctx, c.owner, c.name,
			&github.NewPullRequest{Title: &r.Title, Body: &r.Body, Head: &r.Branch, Base: &r.Base, Draft: &r.Draft})
		if err == nil {
			opened = newPull(pr)
			return response, nil
		}
		if response != nil && !mayExist(response.StatusCode) {
			return response, err
		}
		// Gitea ignores the filter.
		open, lookErr := c.listPulls(ctx, url.Values{"state": {"open"}, "head": {c.owner + ":" + r.Branch}}, nil)
		i := slices.IndexFunc(open, func(p Pull) bool { return p.Branch == r.Branch && !p.fork })
		if lookErr != nil || i < 0 {
			// A retry is safe even if the listing missed it: both forges refuse a second open pull request from a branch.
			return response, err
		}
		opened = open[i]
		return response, nil
	})
	if err != nil {
		return Pull{}, fmt.Errorf("open a pull request from %s: %w", r.Branch, err)
	}
	return opened, nil
}

// mayExist tells whether a creation that got this status may have left, or met, the pull request.
func mayExist(status int) bool {
	return status < http.StatusMultipleChoices || status == http.StatusConflict || status == http.StatusUnprocessableEntity || status >= http.StatusInternalServerError
}

// Close closes a pull request and keeps its branch.
func (c *Client) Close(ctx context.Context, number int) error {
	return c.retry(ctx, func() (*github.Response, error) {
		_, response, err := c.api().PullRequests.Edit(ctx, c.owner, c.name, number, &github.PullRequest{State: new("closed")})
		return response, err
	})
}

// Commit is a commit as the forge lists it.
type Commit struct {
	Email, Subject string
	At             time.Time
}

// History lists the commits up to tip that changed a file, newest first. It may stop after the first that is older than since.
func (c *Client) History(ctx context.Context, tip, name string, since time.Time) ([]Commit, error) {
	at := func(commit *github.RepositoryCommit) time.Time {
		return commit.GetCommit().GetCommitter().GetDate().UTC()
	}
	found, err := list(ctx, c, c.path("commits"), url.Values{"sha": {tip}, "path": {name}}, func(sofar []*github.RepositoryCommit) bool {
		return at(sofar[len(sofar)-1]).Before(since)
	})
	commits := make([]Commit, len(found))
	for i, commit := range found {
		subject, _, _ := strings.Cut(commit.GetCommit().GetMessage(), "\n")
		commits[i] = Commit{Email: commit.GetCommit().GetAuthor().GetEmail(), Subject: subject, At: at(commit)}
	}
	return commits, err
}
