package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/skillmend/skillmend/pipeline/inert"
	"github.com/skillmend/skillmend/pipeline/llm"
)

// maxResultLength is how many characters of a tool's result the model sees.
const maxResultLength = 20000

// grant is what one role may call, by the names that the model sees.
type grant struct {
	listed []llm.Tool
	// allowed maps those names to the role's own.
	allowed map[string]string
	// withheld says why a tool that the role names cannot be called.
	withheld map[string]string
}

// Model servers refuse a function whose name holds anything else, though MCP allows dots and slashes.
var notInFunctionName = regexp.MustCompile(`[^A-Za-z0-9_-]`)

func (w *worker) grant(names []string) grant {
	g := grant{allowed: map[string]string{}, withheld: map[string]string{}}
	for _, name := range names {
		shown := notInFunctionName.ReplaceAllString(name, "_")
		tool, offered := w.toolbox.Describe(name)
		needed := cmp.Or(w.permissions[name], w.permissions[tool.Name])
		switch {
		case g.allowed[shown] != "":
		case !offered:
			g.withheld[shown] = "no server offers it"
		case needed != "" && !w.agent.May(needed):
			g.withheld[shown] = fmt.Sprintf("it needs the permission %s, which the agent lacks", needed)
		default:
			tool.Name = shown
			g.listed, g.allowed[shown] = append(g.listed, tool), name
		}
	}
	return g
}

// callAll answers every call of a reply, even after an error, since servers refuse a history with an open call.
func (w *worker) callAll(ctx context.Context, reply llm.Message, g grant, a *Attempt) (err error) {
	requests := reply.ToolCalls
	reply.ToolCalls = nil
	for _, request := range requests {
		request.Arguments = string(argumentsOf(request))
		if request.Arguments == "" {
			request.Arguments = "{}" // Some servers parse the arguments in a history.
		}
		reply.ToolCalls = append(reply.ToolCalls, request)
	}
	w.history.add(reply)
	for _, request := range requests {
		content := "Not executed."
		if err == nil {
			call := Call{Tool: cmp.Or(g.allowed[request.Name], request.Name), Arguments: request.Arguments, turn: len(a.turns)}
			call.start = time.Now()
			err = w.call(ctx, request, g, &call)
			call.end = time.Now()
			a.Calls = append(a.Calls, call)
			if content = cmp.Or(inert.Cut(call.Output, maxResultLength), "(no output)"); call.Failed {
				content = "Error: " + content
			}
		}
		w.history.add(llm.Message{Role: llm.ToolResult, ToolCallID: request.ID, Content: content})
	}
	return err
}

// call makes every tool call, so a tool that the grant leaves out is never executed.
func (w *worker) call(ctx context.Context, request llm.ToolCall, g grant, call *Call) error {
	call.Failed = true
	name, arguments := g.allowed[request.Name], argumentsOf(request)
	switch {
	case name == "":
		call.Refused = true
		call.Output = fmt.Sprintf("Refused the tool %s: %s", request.Name, cmp.Or(g.withheld[request.Name], "it is not among the tools that are loaded"))
		return nil
	case arguments == nil:
		call.Output = "the arguments are not a JSON object"
		return nil
	}
	result, err := w.toolbox.Call(ctx, name, arguments)
	if err != nil {
		call.Output = err.Error()
		return err
	}
	call.Output, call.Failed = result.Text, result.IsError
	return nil
}

// argumentsOf returns a call's arguments as a JSON object, or nil where they are none.
func argumentsOf(request llm.ToolCall) json.RawMessage {
	text := strings.TrimSpace(request.Arguments)
	if text == "" || text == "null" {
		text = "{}"
	}
	if text[0] != '{' || !json.Valid([]byte(text)) {
		return nil
	}
	return json.RawMessage(text)
}
