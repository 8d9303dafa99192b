package review

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/skillmend/skillmend/output/internal/web"
)

// maxBodyBytes is far more than any form holds.
const maxBodyBytes = 64 << 10

// guard sets the headers of every answer, and refuses a request for another host.
func (s *server) guard(next http.Handler) http.Handler {
	policy := web.Policy() + "; form-action 'self'; frame-ancestors 'none'"
	return http.MaxBytesHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-store")
		if !s.isAllowedHost(hostName(r)) {
			http.Error(w, "This host name is not the page's. Set serve.url to the address at which people reach it.", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	}), maxBodyBytes)
}

func hostName(r *http.Request) string { return (&url.URL{Host: r.Host}).Hostname() }

// isAllowedHost guards against DNS rebinding. That needs a host name, so any IP address is accepted.
func (s *server) isAllowedHost(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil || strings.EqualFold(host, "localhost") || strings.EqualFold(host, s.URL.Hostname())
}

// visitor is who sent a request. CSRF is empty for the bearer of the token.
type visitor struct {
	Name, CSRF string
}

// defaultName is recorded for the decisions of someone who gave no name.
const defaultName = "admin"

type visitorKey struct{}

func visitorOf(r *http.Request) visitor {
	v, _ := r.Context().Value(visitorKey{}).(visitor)
	return v
}

func (s *server) requireAdmin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v, known, err := s.identify(w, r)
		switch {
		case err != nil:
			s.fail(w, r, err)
		case !known && isAPI(r):
			w.Header().Set("WWW-Authenticate", "Bearer")
			s.fail(w, r, statusErrorf(http.StatusUnauthorized, "send the admin token as a bearer token"))
		case !known && r.Method == http.MethodGet:
			s.askToLogIn(w, r, login{Next: r.URL.RequestURI()})
		case !known:
			s.askToLogIn(w, r, login{Next: cmp.Or(resumeLink(r), "/"), Problem: "Your session has ended, and nothing was changed. Log in to go on where you were."})
		case v.CSRF != "" && !s.passesCSRFCheck(r, v):
			s.fail(w, r, statusErrorf(http.StatusForbidden, "the request lacks this session's CSRF token, or came from another site; reload the page and try again"))
		default:
			if v.CSRF != "" {
				w.Header().Set(csrfHeader, v.CSRF)
			}
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), visitorKey{}, v)))
		}
	})
}

func (s *server) identify(w http.ResponseWriter, r *http.Request) (v visitor, known bool, err error) {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		known, err = s.checkToken(w, r, token)
		return visitor{Name: defaultName}, known, err
	}
	v, known = s.sessions.find(r)
	return v, known, nil
}

const csrfHeader = "X-CSRF-Token"

// passesCSRFCheck checks the origin and CSRF token of a request that a cookie authenticates. GET and HEAD always pass.
func (s *server) passesCSRFCheck(r *http.Request, v visitor) bool {
	if r.Method == http.MethodGet || r.Method == http.MethodHead {
		return true
	}
	return s.origins.Check(r) == nil && constantTimeEqual(cmp.Or(r.Header.Get(csrfHeader), r.PostFormValue("csrf_token")), v.CSRF)
}

// constantTimeEqual compares in constant time. Hashing first hides the secret's length too.
func constantTimeEqual(given, secret string) bool {
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(secret))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1 && secret != ""
}
