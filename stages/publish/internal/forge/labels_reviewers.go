package forge

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/google/go-github/v62/github"
)

// AddLabels puts labels on a pull request, and creates those that the repository lacks. One that is refused stops no other.
func (c *Client) AddLabels(ctx context.Context, number int, names []string) error {
	return togetherOrSingly(names, func(names []string) error { return c.provider.addLabels(ctx, number, names) })
}

// RequestReviewers asks users, and teams written as org/team, to review a pull request. One that is refused stops no other.
func (c *Client) RequestReviewers(ctx context.Context, number int, reviewers []string) error {
	var users, teams []string
	for _, reviewer := range reviewers {
		if _, team, found := strings.Cut(reviewer, "/"); found {
			teams = append(teams, team)
		} else {
			users = append(users, strings.TrimPrefix(reviewer, "@"))
		}
	}
	path := c.path("pulls/%d/requested_reviewers", number)
	// Teams get their own request, since many tokens may ask only users.
	return errors.Join(
		togetherOrSingly(users, func(names []string) error { return post(ctx, c, path, github.ReviewersRequest{Reviewers: names}) }),
		togetherOrSingly(teams, func(names []string) error { return post(ctx, c, path, github.ReviewersRequest{TeamReviewers: names}) }),
	)
}

// togetherOrSingly sends the names in one request. A forge refuses the whole request for one bad name,
// so after a refusal each name is sent alone. The error names those that failed.
func togetherOrSingly(names []string, send func([]string) error) error {
	if len(names) == 0 {
		return nil
	}
	err := send(names)
	if err == nil {
		return nil
	}
	if len(names) == 1 || permanentStatus(err) == 0 {
		return fmt.Errorf("%s: %w", strings.Join(names, ", "), err)
	}
	var failures []error
	for _, name := range names {
		failures = append(failures, togetherOrSingly([]string{name}, send))
	}
	return errors.Join(failures...)
}
