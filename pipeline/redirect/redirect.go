// Package redirect holds the redirect policy of HTTP clients that send a token with every request.
package redirect

import "net/http"

// SameOrigin is a CheckRedirect that keeps the token and the body from following a redirect to another server.
func SameOrigin(next *http.Request, via []*http.Request) error {
	if first := via[0].URL; next.URL.Scheme != first.Scheme || next.URL.Host != first.Host || len(via) > 5 {
		return http.ErrUseLastResponse
	}
	return nil
}
