// Package forge speaks to GitHub and Gitea about the pull requests of one repository. A Client is for one goroutine, so writes are serial.
package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"

	"github.com/skillmend/skillmend/pipeline/redirect"
)

const (
	maxAttempts    = 4
	requestTimeout = time.Minute
	pageSize       = 100
)

// Client is a forge's API for one repository.
type Client struct {
	api         *github.Client
	owner, name string
	token       string
	gitea       bool
	// team is nil until asked for.
	team *team
	// Wait pauses before another attempt.
	Wait func(ctx context.Context, d time.Duration, why error) error
}

// New returns the client of repo, which is owner/name, at an API's address.
func New(api *url.URL, repo, token string) *Client {
	c := &Client{token: token, Wait: Sleep}
	c.owner, c.name, _ = strings.Cut(repo, "/")
	c.api = github.NewClient(&http.Client{Timeout: requestTimeout, CheckRedirect: redirect.SameOrigin}).WithAuthToken(token)
	c.api.UserAgent = "skillmend"
	base := *api
	base.Path = strings.TrimSuffix(base.Path, "/") + "/"
	c.api.BaseURL, c.gitea = &base, strings.HasSuffix(base.Path, "/api/v1/")
	return c
}

// Sleep is the usual Wait. It fails at once where the context would end first.
func Sleep(ctx context.Context, d time.Duration, why error) error {
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < d {
		return fmt.Errorf("%w; waiting %s for another try would pass the timeout", why, d.Round(time.Second))
	}
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// retry repeats a request through rate limits, server faults and lost connections.
func (c *Client) retry(ctx context.Context, request func() (*github.Response, error)) error {
	for attempt := 1; ; attempt++ {
		response, err := request()
		if err == nil {
			return nil
		} else if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		delay, again := delayAfter(response, err, attempt)
		if err = c.explain(response, err); !again || attempt == maxAttempts {
			return err
		}
		if err := c.Wait(ctx, delay, err); err != nil {
			return err
		}
	}
}

func delayAfter(response *github.Response, err error, attempt int) (delay time.Duration, again bool) {
	if response == nil || response.StatusCode >= http.StatusInternalServerError {
		return time.Second << (attempt - 1) / 2, true
	}
	if response.StatusCode != http.StatusForbidden && response.StatusCode != http.StatusTooManyRequests {
		return 0, false
	}
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	limited := response.StatusCode == http.StatusTooManyRequests || strings.Contains(strings.ToLower(err.Error()), "rate limit")
	spent := response.Header.Get("X-Ratelimit-Remaining") == "0"
	if reset := response.Rate.Reset; !reset.IsZero() && (spent || limited && response.Rate.Remaining == 0) {
		return max(time.Until(reset.Time), 0) + time.Second, true
	}
	return time.Minute, limited || spent
}

// apiError is a failed request, worded without the token.
type apiError struct {
	// status is 0 where no answer came.
	status int
	text   string
}

func (e *apiError) Error() string { return e.text }

func (c *Client) explain(response *github.Response, err error) error {
	failure := &apiError{text: strings.ReplaceAll(strings.TrimSuffix(err.Error(), " []"), c.token, "[token]")}
	if response != nil {
		failure.status = response.StatusCode
	}
	switch {
	case failure.status == http.StatusUnauthorized:
		failure.text += "; the token is wrong or has expired"
	case failure.status == http.StatusNotFound:
		failure.text += "; check publish.repo, publish.api_url and that the token can see the repository"
	case failure.status == http.StatusForbidden && !strings.Contains(strings.ToLower(failure.text), "rate limit"):
		failure.text += "; the token needs write access to contents and pull requests, and Actions must be allowed to create pull requests"
	}
	return failure
}

func status(err error) int {
	if failure, ok := errors.AsType[*apiError](err); ok {
		return failure.status
	}
	return 0
}

// unavailable tells that the forge does not offer something to this token, so that asking again is no use.
func unavailable(err error) bool {
	switch status(err) {
	case http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusGone:
		return true
	case http.StatusForbidden:
		return !strings.Contains(strings.ToLower(err.Error()), "rate limit")
	}
	return false
}

func (c *Client) path(format string, args ...any) string {
	return "repos/" + c.owner + "/" + c.name + "/" + fmt.Sprintf(format, args...)
}

func get[T any](ctx context.Context, c *Client, path string) (value T, response *github.Response, err error) {
	err = c.retry(ctx, func() (*github.Response, error) {
		request, err := c.api.NewRequest(http.MethodGet, path, nil)
		if err != nil {
			return nil, err
		}
		response, err = c.api.Do(ctx, request, &value)
		return response, err
	})
	return value, response, err
}

// post is for requests that may be repeated, and whose answers differ between forges.
func post[T any](ctx context.Context, c *Client, path string, body T) error {
	return c.retry(ctx, func() (*github.Response, error) {
		request, err := c.api.NewRequest(http.MethodPost, path, body)
		if err != nil {
			return nil, err
		}
		return c.api.Do(ctx, request, nil)
	})
}

// list follows a listing's pages until they end or enough, which may be nil, says so of the items so far.
func list[T any](ctx context.Context, c *Client, path string, query url.Values, enough func([]T) bool) ([]T, error) {
	if query == nil {
		query = url.Values{}
	}
	size := "per_page"
	if c.gitea {
		size = "limit"
	}
	query.Set(size, strconv.Itoa(pageSize))
	var all []T
	for page := 1; ; {
		query.Set("page", strconv.Itoa(page))
		items, response, err := get[[]T](ctx, c, path+"?"+query.Encode())
		if err != nil {
			return nil, err
		}
		all = append(all, items...)
		next := response.NextPage
		// Gitea lists labels and reviews with a total and no Link.
		if total, _ := strconv.Atoi(response.Header.Get("X-Total-Count")); response.Header.Get("Link") == "" && total > len(all) {
			next = page + 1
		}
		if next <= page || len(items) == 0 || enough != nil && enough(all) {
			return all, nil
		}
		page = next
	}
}
