package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillmend/skillmend/pipeline/finding"
)

// withServer starts an MCP server for one request. The cost has the time of that request alone, and the CPU and memory of the whole process.
func (p project) withServer(request func(context.Context, *mcp.ClientSession) error) (cost, error) {
	server := p.skillmend("mcp")
	client := mcp.NewClient(&mcp.Implementation{Name: "bench", Version: "1"}, nil)
	session, err := client.Connect(server.ctx, &mcp.CommandTransport{Command: server.Cmd}, nil)
	if err != nil {
		return p.b.outcome(server, 0, err)
	}
	start := time.Now()
	err = request(server.ctx, session)
	wall := time.Since(start)
	return p.b.outcome(server, wall, errors.Join(err, session.Close()))
}

// listTools asks the server, so that a new tool is measured too.
func (p project) listTools() (names []string, err error) {
	_, err = p.withServer(func(ctx context.Context, session *mcp.ClientSession) error {
		for tool, err := range session.Tools(ctx, nil) {
			if err != nil {
				return err
			}
			names = append(names, tool.Name)
		}
		return nil
	})
	if err == nil && len(names) == 0 {
		err = errors.New("the MCP server has no tools")
	}
	return names, err
}

type toolArguments struct {
	RunID string `json:"run_id,omitempty"`
}

// toolAnswer has the fields that show whether a tool found anything.
type toolAnswer struct {
	// Total is nil unless the answer is a list.
	Total *int           `json:"total"`
	Steps []finding.Step `json:"steps"`
}

// firstCall calls a tool with its defaults, on a server that has answered nothing yet.
func (p project) firstCall(tool string, run finding.RunSummary) trial {
	var arguments toolArguments
	if tool == "runs_show" {
		arguments.RunID = run.RunID
	}
	return func() (cost, error) {
		var text string
		c, err := p.withServer(func(ctx context.Context, session *mcp.ClientSession) error {
			result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
			if err != nil {
				return err
			}
			for _, content := range result.Content {
				if part, ok := content.(*mcp.TextContent); ok {
					text += part.Text
				}
			}
			if result.IsError {
				return errors.New(text)
			}
			return nil
		})
		if err != nil {
			return c, err
		}
		return c, requireAnswer(tool, text, run)
	}
}

// requireAnswer fails for an answer that could be quick because it is empty. Only a model finds faults, so that list may be.
func requireAnswer(tool, text string, run finding.RunSummary) error {
	var answer toolAnswer
	switch err := json.Unmarshal([]byte(text), &answer); {
	case err != nil:
		return fmt.Errorf("read the answer of %s: %w", tool, err)
	case tool == "runs_show" && len(answer.Steps) != run.StepCount:
		return fmt.Errorf("%s gave %d steps, not %d", tool, len(answer.Steps), run.StepCount)
	case tool != "faults" && answer.Total != nil && *answer.Total == 0:
		return fmt.Errorf("%s found nothing", tool)
	}
	return nil
}
