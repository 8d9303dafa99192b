package review

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"

	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/redact"
)

// scopeLink has the context in its query, since a browser would resolve an id such as ".." in a path.
// An id that the page redacts is named by its digest.
func scopeLink(contextID string, status proposal.Status) string {
	query := url.Values{"context": {contextID}, "status_filter": {string(status)}}
	if redact.Text(contextID) != contextID {
		query.Del("context")
		query.Set("context_digest", digest(contextID))
	}
	return address("/skill-quality", query)
}

func digest(contextID string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(contextID)))
}

// linkedContext returns the id of the context that a scopeLink names.
func (s *server) linkedContext(r *http.Request) (string, error) {
	wanted := r.URL.Query().Get("context_digest")
	if wanted == "" {
		return r.URL.Query().Get("context"), nil
	}
	scopes, err := s.scopes(r, &overviewPage{}, nil)
	if err != nil {
		return "", err
	}
	for contextID := range scopes {
		if digest(contextID) == wanted {
			return contextID, nil
		}
	}
	return "", statusErrorf(http.StatusNotFound, "no context with runs or proposals has that digest")
}
