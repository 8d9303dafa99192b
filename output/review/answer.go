package review

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"

	"github.com/skillmend/skillmend/output/internal/web"
	"github.com/skillmend/skillmend/pipeline/proposal"
)

// handler answers a request, or returns an error for fail to answer.
type handler func(http.ResponseWriter, *http.Request) error

// render writes a page whole or not at all.
func (s *server) render(w http.ResponseWriter, r *http.Request, status int, name string, content any) {
	var page bytes.Buffer
	if err := s.templates.ExecuteTemplate(&page, name, content); err != nil {
		http.Error(w, s.explain(r, err).Message, http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // It fails only when the client has disconnected.
}

func (s *server) fail(w http.ResponseWriter, r *http.Request, err error) {
	f := s.explain(r, err)
	if isAPI(r) {
		_ = writeJSON(w, f.Status, f) // It fails only when the client has disconnected.
		return
	}
	s.render(w, r, f.Status, "failure.html", struct {
		Visitor                visitor
		Title, Message, Resume string
	}{visitorOf(r), http.StatusText(f.Status), f.Message, resumeLink(r)})
}

// statusError is an error with the status to answer it by.
type statusError struct {
	status  int
	message string
}

func (r statusError) Error() string { return r.message }

func statusErrorf(status int, format string, args ...any) error {
	return statusError{status, fmt.Sprintf(format, args...)}
}

// failure is an error as a client sees it, redacted.
type failure struct {
	Success bool   `json:"success"`
	Message string `json:"message"`
	// Diff is the person's change that a decision would overwrite.
	Diff   string `json:"diff,omitempty"`
	Status int    `json:"-"`
}

func (s *server) explain(r *http.Request, err error) failure {
	f := failure{Message: web.Line(err.Error(), 1000), Status: http.StatusInternalServerError}
	if refused, ok := errors.AsType[statusError](err); ok {
		f.Status = refused.status
	} else if conflict, ok := errors.AsType[*proposal.ConflictError](err); ok {
		f.Status, f.Message, f.Diff = http.StatusConflict, web.Line(conflict.Reason, 1000), web.Text(conflict.Diff, 20_000)
	} else if errors.Is(err, proposal.ErrNotFound) || errors.Is(err, proposal.ErrTransition) {
		f.Status = http.StatusNotFound
	} else if r.Context().Err() == nil {
		s.Log.Warnf("%s %s: %v", r.Method, r.URL.Path, err)
	}
	return f
}
