package forge

import (
	"context"
	"net/http"
	"strings"
)

// provider is what each kind of forge does in its own way. To add a forge, implement it and name it in providerFor.
type provider interface {
	// search finds the pull requests whose branch starts with prefix, and may find others too.
	// It may miss those of the last minutes, and fails where it knows that it has missed more.
	search(ctx context.Context, prefix string) ([]searchResult, error)
	// addLabels puts labels on a pull request, and creates those that the repository lacks.
	addLabels(ctx context.Context, number int, names []string) error
	// lineCommentPaths returns the listings that hold the comments on lines of a pull request with these reviews.
	lineCommentPaths(number int, reviews []apiComment) []string
	// closedBy names who closed a pull request, or nobody.
	closedBy(ctx context.Context, number int) string
	// missingPermission says what to grant so that a refused request works. It returns "" where no permission
	// would help, or where the forge's message names it.
	missingPermission(response *http.Response, message string) string
}

// conventions are the names and prefixes that differ between forges.
type conventions struct {
	pageSizeParameter string
	draftTitlePrefix  string
}

func providerFor(c *Client) (provider, conventions) {
	if strings.HasSuffix(c.baseURL.Path, "/api/v1/") {
		return gitea{c}, conventions{pageSizeParameter: "limit", draftTitlePrefix: "WIP: "}
	}
	return gitHub{c}, conventions{pageSizeParameter: "per_page"}
}
