package replay

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skillmend/skillmend/skills/agent"
)

// expectation is the assertions of a case. Text is compared in any letter case.
type expectation struct {
	Calls        names         `yaml:"calls,flow"`
	Order        names         `yaml:"order,flow"`
	NotCalls     names         `yaml:"not_calls,flow"`
	Contains     names         `yaml:"contains,flow"`
	NotContains  names         `yaml:"not_contains,flow"`
	CallsWith    []callPattern `yaml:"calls_with,omitempty"`
	NotCallsWith []callPattern `yaml:"not_calls_with,omitempty"`
}

// callPattern matches the calls of a tool that have these arguments, among any others.
type callPattern struct {
	Tool      string               `yaml:"tool"`
	Arguments map[string]jsonValue `yaml:"arguments"`
}

func (p callPattern) matches(call agent.Call) bool {
	return call.Tool == p.Tool && hasArguments([]byte(call.Arguments), p.Arguments)
}

// tools are those that the case expects a call of.
func (e expectation) tools() []string {
	tools := slices.Concat(e.Calls, e.Order)
	for _, pattern := range e.CallsWith {
		tools = append(tools, pattern.Tool)
	}
	return tools
}

func (e expectation) empty() bool {
	return len(slices.Concat(e.Calls, e.Order, e.NotCalls, e.Contains, e.NotContains))+len(e.CallsWith)+len(e.NotCallsWith) == 0
}

// unmet returns the first way in which an attempt falls short, or "".
// A recorded error does not fail the case by itself, since a case may be about how the skill copes with one.
func (e expectation) unmet(a agent.Attempt) string {
	if a.Answer == "" {
		return a.Reason
	}
	var called []string
	for _, call := range a.Calls {
		if call.Refused {
			return call.Output
		}
		called = append(called, call.Tool)
	}
	wasCalled := func(tool string) bool { return slices.Contains(called, tool) }
	inAnswer := func(text string) bool { return strings.Contains(strings.ToLower(a.Answer), strings.ToLower(text)) }
	for _, rule := range []struct {
		values  names
		test    func(string) bool
		want    bool
		failure string
	}{
		{e.Calls, wasCalled, true, "did not call %s"},
		{e.Order, wasCalled, true, "did not call %s"},
		{e.NotCalls, wasCalled, false, "called %s"},
		{e.Contains, inAnswer, true, "the answer lacks %q"},
		{e.NotContains, inAnswer, false, "the answer holds %q"},
	} {
		for _, value := range rule.values {
			if rule.test(value) != rule.want {
				return fmt.Sprintf(rule.failure, value)
			}
		}
	}
	for _, pattern := range e.CallsWith {
		if !slices.ContainsFunc(a.Calls, pattern.matches) {
			return fmt.Sprintf("did not call %s with the expected arguments", pattern.Tool)
		}
	}
	for _, pattern := range e.NotCallsWith {
		if slices.ContainsFunc(a.Calls, pattern.matches) {
			return fmt.Sprintf("called %s with arguments that it must not have", pattern.Tool)
		}
	}
	return outOfOrder(e.Order, called)
}

// outOfOrder allows other calls between those of order, and repeats, but no tool of order before its first place.
func outOfOrder(order, called []string) string {
	reached := 0
	for _, tool := range called {
		switch {
		case reached < len(order) && tool == order[reached]:
			reached++
		case slices.Index(order, tool) > reached:
			return fmt.Sprintf("called %s before %s", tool, order[reached])
		}
	}
	if reached < len(order) {
		return fmt.Sprintf("did not call %s after %s", order[reached], order[reached-1])
	}
	return ""
}
