// Package forge speaks to GitHub and Gitea about the pull requests of one repository. A Client is for one goroutine, so writes are serial.
package forge

import (
	"context"
	"fmt"
	"maps"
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

// Client is a forge's API for one repository. It makes the requests that all forges share.
type Client struct {
	http        *http.Client
	baseURL     *url.URL
	owner, name string
	token       string
	provider    provider
	conventions conventions
	// team is nil until asked for.
	team *team
	// Wait pauses before another attempt.
	Wait func(ctx context.Context, d time.Duration, why error) error
}

// New returns the client of repo, which is owner/name, at an API's address.
func New(api *url.URL, repo, token string) *Client {
	base := *api
	base.Path = strings.TrimSuffix(base.Path, "/") + "/"
	c := &Client{http: &http.Client{Timeout: requestTimeout, CheckRedirect: redirect.SameOrigin}, baseURL: &base, token: token, Wait: Sleep}
	c.owner, c.name, _ = strings.Cut(repo, "/")
	c.provider, c.conventions = providerFor(c)
	return c
}

// api returns a go-github client for one attempt. One that is kept remembers a secondary rate limit,
// and then refuses every request until the hourly reset, without asking the forge.
func (c *Client) api() *github.Client {
	api := github.NewClient(c.http).WithAuthToken(c.token)
	api.BaseURL, api.UserAgent = c.baseURL, "skillmend"
	return api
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

// retry repeats a request after a rate limit, a server error or a lost connection.
func (c *Client) retry(ctx context.Context, request func() (*github.Response, error)) error {
	for attempt := 1; ; attempt++ {
		response, err := request()
		if err == nil {
			return nil
		} else if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		delay, again := delayAfter(response, err, attempt)
		if err = c.explain(response, err, again); !again || attempt == maxAttempts {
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

func (c *Client) path(format string, args ...any) string {
	return "repos/" + c.owner + "/" + c.name + "/" + fmt.Sprintf(format, args...)
}

func get[T any](ctx context.Context, c *Client, path string) (value T, response *github.Response, err error) {
	err = c.retry(ctx, func() (*github.Response, error) {
		request, err := c.api().NewRequest(http.MethodGet, path, nil)
		if err != nil {
			return nil, err
		}
		response, err = c.api().Do(ctx, request, &value)
		return response, err
	})
	return value, response, err
}

// post is for requests that may be repeated, and whose answers differ between forges.
func post[T any](ctx context.Context, c *Client, path string, body T) error {
	return c.retry(ctx, func() (*github.Response, error) {
		request, err := c.api().NewRequest(http.MethodPost, path, body)
		if err != nil {
			return nil, err
		}
		return c.api().Do(ctx, request, nil)
	})
}

// pagePath is the address of one page of a listing. The query may be nil.
func (c *Client) pagePath(path string, query url.Values, page int) string {
	values := url.Values{c.conventions.pageSizeParameter: {strconv.Itoa(pageSize)}, "page": {strconv.Itoa(page)}}
	maps.Copy(values, query)
	return path + "?" + values.Encode()
}

// list follows a listing's pages until they end or enough, which may be nil, says so of the items so far.
func list[T any](ctx context.Context, c *Client, path string, query url.Values, enough func([]T) bool) ([]T, error) {
	var all []T
	for page := 1; ; {
		items, response, err := get[[]T](ctx, c, c.pagePath(path, query, page))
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
