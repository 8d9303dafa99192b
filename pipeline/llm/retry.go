package llm

import (
	"context"
	"errors"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// shouldRetry repeats a request after a temporary error, unless the wait would outlast the run.
// A request that timed out is not repeated: the model is slow, and may be charging for it.
func shouldRetry(ctx context.Context, response *http.Response, err error) (bool, error) {
	if err != nil {
		retry, _ := retryablehttp.DefaultRetryPolicy(ctx, nil, err)
		return retry && !os.IsTimeout(err), err
	}
	body, err := buffer(response)
	if err != nil {
		return ctx.Err() == nil && !os.IsTimeout(err) && !errors.Is(err, errTooLarge), err
	}
	wait, _ := retryAfter(response)
	if deadline, ok := ctx.Deadline(); ok && wait > time.Until(deadline) {
		return false, nil
	}
	_, _, f := decode(response.StatusCode, body)
	return f != nil && f.temporary(), nil
}

func backoff(least, most time.Duration, attempt int, response *http.Response) time.Duration {
	if wait, ok := retryAfter(response); ok {
		return wait
	}
	return retryablehttp.DefaultBackoff(least, most, attempt, nil)
}

// retryAfter is the wait that the server asks for. The library reads it on two statuses only, and only in whole seconds.
func retryAfter(response *http.Response) (time.Duration, bool) {
	if response == nil {
		return 0, false
	}
	bounded := func(seconds float64) time.Duration { return time.Duration(min(seconds, 86400) * float64(time.Second)) }
	if ms, err := strconv.ParseFloat(response.Header.Get("Retry-After-Ms"), 64); err == nil && ms >= 0 {
		return bounded(ms / 1000), true
	}
	value := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		return bounded(seconds), true
	}
	if at, err := http.ParseTime(value); err == nil {
		return max(time.Until(at), 0), true
	}
	return 0, false
}
