package llm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/redact"
)

const (
	maxResponseSize = 4 << 20
	maxRedirects    = 10
)

var errTooLarge = errors.New("the response is larger than 4 MiB")

// server is a model behind the chat completions API.
type server struct {
	settings config.LLM
	section  string
	apiKey   string
	headers  map[string]string
	http     *retryablehttp.Client

	mu      sync.Mutex
	dialect dialect
}

func newServer(settings config.LLM, options Options) *server {
	redact.AddSecret(options.APIKey) // Servers quote a key that they refuse.
	for _, value := range options.Headers {
		redact.AddSecret(value)
	}
	client := retryablehttp.NewClient()
	client.Logger = nil
	// A process may make a client for each task, so all of them share one pool of connections.
	client.HTTPClient = &http.Client{Timeout: settings.RequestTimeout}
	client.RetryMax, client.RetryWaitMin, client.RetryWaitMax = settings.MaxRetries, 250*time.Millisecond, 30*time.Second
	client.CheckRetry, client.Backoff, client.ErrorHandler = shouldRetry, backoff, retryablehttp.PassthroughErrorHandler
	s := &server{settings: settings, section: cmp.Or(options.Section, "llm"), apiKey: strings.TrimSpace(options.APIKey), headers: options.Headers, http: client}
	client.HTTPClient.CheckRedirect = s.checkRedirect
	return s
}

// checkRedirect keeps the user's headers from any other host, as the standard library does for Authorization.
func (s *server) checkRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) >= maxRedirects {
		return fmt.Errorf("stopped after %d redirects", maxRedirects)
	}
	if next.URL.Host != earlier[0].URL.Host {
		for name := range s.settings.HeadersEnv {
			next.Header.Del(name)
		}
	}
	return nil
}

// complete starts from the request that most servers take, and sends it again in another form if this one refuses a parameter.
func (s *server) complete(ctx context.Context, request Request, maxTokens int) (Reply, Usage, error) {
	s.mu.Lock()
	d := s.dialect
	s.mu.Unlock()
	for {
		payload, err := s.encode(request, maxTokens, d)
		if err != nil {
			return Reply{}, Usage{}, err
		}
		status, body, err := s.post(ctx, payload)
		if err != nil {
			return Reply{}, Usage{}, err
		}
		reply, used, f := decode(status, body)
		if f == nil {
			s.mu.Lock()
			s.dialect = d
			s.mu.Unlock()
			return reply, used, checkPromptRead(request, used)
		}
		switch {
		case f.refusesMaxTokens() && !d.maxCompletionTokens:
			d.maxCompletionTokens = true
		case f.refusesToolsWithReasoning() && len(request.Tools) > 0 && !d.toolsWithoutReasoning:
			d.toolsWithoutReasoning = true
		case f.mayRefuseSchema() && request.Schema != nil && !d.noSchema:
			d.noSchema = true
		default:
			return Reply{}, used, f.err(s.section, s.settings.APIKeyEnv)
		}
	}
}

func (s *server) post(ctx context.Context, payload []byte) (status int, body []byte, err error) {
	base, err := url.Parse(s.settings.BaseURL)
	if err != nil {
		return 0, nil, err
	}
	base.Path = strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/chat/completions") + "/chat/completions"
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodPost, base.String(), payload)
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "skillmend")
	if s.apiKey != "" {
		request.Header.Set("Authorization", "Bearer "+s.apiKey)
	}
	for name, variable := range s.settings.HeadersEnv {
		value := strings.TrimSpace(s.headers[name])
		if value == "" || strings.ContainsFunc(value, unicode.IsControl) {
			return 0, nil, fmt.Errorf("%w: $%s must hold one line, which llm.headers_env sends as %s", ErrUnavailable, variable, name)
		}
		request.Header.Set(name, value)
	}
	response, err := s.http.Do(request)
	if response != nil {
		defer response.Body.Close()
	}
	if err == nil {
		body, err = buffer(response)
	}
	if err == nil {
		return response.StatusCode, body, nil
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
		return 0, nil, fmt.Errorf("%w: %w; check %s.base_url and that the server runs", ErrUnavailable, op, s.section)
	}
	if os.IsTimeout(err) {
		return 0, nil, fmt.Errorf("no reply from the model within llm.request_timeout of %s", s.settings.RequestTimeout)
	}
	return 0, nil, errors.New("ask the model: " + redact.Text(err.Error()))
}

// buffer reads a response's body and leaves it there to be read again.
func buffer(response *http.Response) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponseSize+1))
	response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	if len(body) > maxResponseSize {
		return nil, errTooLarge
	}
	return body, err
}

// checkPromptRead detects a server that truncated the prompt without an error, as Ollama does. Such a server reports
// far fewer tokens than any tokenizer would make, or just the size of its context. No context is under 2,000.
func checkPromptRead(request Request, used Usage) error {
	sent, read := estimate(request.size()), used.Prompt
	fullContext := read&(read-1) == 0 || read&(read+1) == 0
	if read >= 2000 && (read < sent*3/5 || fullContext && read < sent) {
		return fmt.Errorf("%w: the server read %d of about %d tokens; raise its context length (for Ollama, OLLAMA_CONTEXT_LENGTH)", ErrTooLong, read, sent)
	}
	return nil
}
