package forge

import (
	"errors"
	"net/http"
	"strings"

	"github.com/google/go-github/v62/github"
)

// apiError is a failed request, worded without the token.
type apiError struct {
	// status is 0 where no answer came.
	status int
	// temporary marks a rate limit, a server error or a lost connection.
	temporary bool
	text      string
}

func (e *apiError) Error() string { return e.text }

// explain adds to the forge's own words what the user can do about them.
func (c *Client) explain(response *github.Response, err error, temporary bool) error {
	failure := &apiError{temporary: temporary, text: strings.ReplaceAll(strings.TrimSuffix(err.Error(), " []"), c.token, "[token]")}
	if response != nil {
		failure.status = response.StatusCode
	}
	var advice string
	switch {
	case temporary:
	case failure.status == http.StatusUnauthorized:
		advice = "the token is wrong or has expired"
	case failure.status == http.StatusNotFound && strings.HasSuffix(response.Request.URL.Path, "/requested_reviewers"):
		advice = "check the name in publish.reviewers"
	case failure.status == http.StatusNotFound:
		advice = "check publish.repo, publish.api_url and that the token can see the repository"
	default:
		advice = c.provider.missingPermission(response.Response, failure.text)
	}
	if advice != "" {
		failure.text += "; " + advice
	}
	return failure
}

// permanentStatus returns the status with which the forge refused a request for good, or 0.
func permanentStatus(err error) int {
	if failure, ok := errors.AsType[*apiError](err); ok && !failure.temporary {
		return failure.status
	}
	return 0
}

// unavailable tells that the forge does not offer something to this token, so that asking again is no use.
func unavailable(err error) bool {
	switch permanentStatus(err) {
	case http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusGone:
		return true
	}
	return false
}
