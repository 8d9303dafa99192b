package proposal

import "errors"

var (
	// ErrNotFound means that no proposal has the id.
	ErrNotFound = errors.New("no such proposal")
	// ErrTransition means that the proposal's status does not allow the decision.
	ErrTransition = errors.New("not possible in its status")
)

// ConflictError means that a decision would overwrite a person's later change, or clashes with an open pull request.
// Nothing was changed.
type ConflictError struct {
	Reason string
	// Diff is that change as a redacted unified diff, where there is one to show.
	Diff string
}

func (e *ConflictError) Error() string {
	if e.Diff == "" {
		return "conflict: " + e.Reason
	}
	return "conflict: " + e.Reason + "\n" + e.Diff
}
