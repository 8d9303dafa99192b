package llm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/skillmend/skillmend/pipeline/redact"
)

// responseError is an error response, or any other that holds no reply.
type responseError struct {
	// status is the response's. For an error sent with status 200, it is the error's numeric code, else 200.
	status int
	// codes are the error's code and type: servers disagree on which of them to use.
	codes          []string
	param, message string
}

// wireError is an error object, or a whole body that has the same fields.
type wireError struct {
	Error    json.RawMessage `json:"error"`
	Code     json.RawMessage `json:"code"`
	Type     string          `json:"type"`
	Param    string          `json:"param"`
	Message  string          `json:"message"`
	Metadata struct {
		// Raw is the provider's own error, which OpenRouter passes on.
		Raw string `json:"raw"`
	} `json:"metadata"`
}

// parseResponseError takes what it can: the error may be an object, a string, a list of one as Gemini sends it, or a proxy's page.
func parseResponseError(status int, body []byte) responseError {
	var list []json.RawMessage
	if json.Unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	var outer, inner wireError
	_ = json.Unmarshal(body, &outer)
	_ = json.Unmarshal(outer.Error, &inner)
	code := strings.Trim(cmp.Or(string(inner.Code), string(outer.Code)), `"`)
	if number, _ := strconv.Atoi(code); status == http.StatusOK && number >= 400 && number < 600 {
		status = number
	}
	return responseError{
		status:  status,
		codes:   []string{code, cmp.Or(inner.Type, outer.Type), jsonString(outer.Error)},
		param:   cmp.Or(inner.Param, outer.Param),
		message: strings.TrimSpace(cmp.Or(inner.Message, outer.Message, jsonString(outer.Error), string(body)) + " " + inner.Metadata.Raw),
	}
}

// jsonString returns the text of a JSON string, and "" for any other value.
func jsonString(value json.RawMessage) (text string) {
	_ = json.Unmarshal(value, &text)
	return text
}

func (f responseError) is(codes ...string) bool {
	return slices.ContainsFunc(f.codes, func(code string) bool { return slices.Contains(codes, code) })
}

func (f responseError) spent() bool {
	return f.status == http.StatusPaymentRequired || f.is("insufficient_quota", "budget_exceeded")
}

// tooLong tells whether the prompt did not fit, and then what to change.
func (f responseError) tooLong() (remedy string, found bool) {
	remedy, found = tooLongRemedy(strings.Join(f.codes, " ") + " " + f.message)
	return remedy, found || f.status == http.StatusRequestEntityTooLarge
}

// final tells that neither waiting nor leaving out a parameter would help.
func (f responseError) final() bool {
	_, tooLong := f.tooLong()
	return tooLong || f.spent()
}

func (f responseError) badRequest() bool {
	return (f.status == http.StatusBadRequest || f.status == http.StatusUnprocessableEntity) && !f.final()
}

// rejectsField tells that the server refuses a field of the request.
func (f responseError) rejectsField(field string) bool {
	return f.badRequest() && (f.param == field || strings.Contains(f.message, field))
}

func (f responseError) refusesMaxTokens() bool {
	return f.rejectsField("max_completion_tokens") || f.is("unsupported_parameter") && f.rejectsField("max_tokens")
}

func (f responseError) refusesToolsWithReasoning() bool {
	return f.rejectsField("reasoning_effort") && strings.Contains(f.message, "tools")
}

// Servers share no code for a refused schema, so any bad request that blames nothing else may be one.
func (f responseError) mayRefuseSchema() bool {
	return f.status >= 500 && strings.Contains(f.message, "response_format") ||
		f.badRequest() && (f.param == "" || strings.HasPrefix(f.param, "response_format"))
}

// temporary tells that the same request may succeed later. An error sent with status 200 that gives no code counts as one.
func (f responseError) temporary() bool {
	statuses := []int{http.StatusOK, http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests}
	return (slices.Contains(statuses, f.status) || f.status >= 500) && !f.final()
}

func (f responseError) err(section, keyVariable string) error {
	said := fmt.Sprintf("the server answered %d: %s", f.status, redact.Line(f.message, 300))
	remedy, tooLong := f.tooLong()
	switch {
	case f.spent():
		return fmt.Errorf("%w: its quota or budget is spent (%s)", ErrUnavailable, said)
	case tooLong:
		return fmt.Errorf("%w: %s (%s)", ErrTooLong, remedy, said)
	case f.status == http.StatusUnauthorized && keyVariable == "":
		return fmt.Errorf("%w: %s; set %s.api_key_env", ErrUnavailable, said, section)
	case f.status == http.StatusUnauthorized:
		return fmt.Errorf("%w: %s; check the key in $%s", ErrUnavailable, said, keyVariable)
	case f.status == http.StatusNotFound:
		return fmt.Errorf("%w: %s; check %s.model and %[3]s.base_url, which usually ends in /v1", ErrUnavailable, said, section)
	case f.status == http.StatusOK:
		return fmt.Errorf("no chat completion from the model (%s)", said)
	case f.rejectsField("reasoning_effort"):
		said += "; check llm.reasoning_effort"
	case f.rejectsField("temperature"):
		said += "; check " + section + ".temperature"
	case f.rejectsField("max_tokens"), f.rejectsField("max_completion_tokens"):
		said += "; lower " + section + ".max_reply_tokens"
	}
	return errors.New("ask the model: " + said)
}
