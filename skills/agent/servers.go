package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/errgroup"

	"github.com/skillmend/skillmend/pipeline/llm"
)

// connectTimeout leaves time for a launcher that first downloads its server.
const connectTimeout = time.Minute

// Servers is a Toolbox of MCP servers. It is safe for concurrent use.
// A tool is known by its own name, where the first server that has it wins, and as mcp__<server>__<tool>.
type Servers struct {
	connections []*connection
	tools       map[string]servedTool
}

type servedTool struct {
	llm.Tool
	connection *connection
}

// Connect starts or dials every server and lists its tools. The caller must Close the result.
func Connect(ctx context.Context, servers []Server) (*Servers, error) {
	s := &Servers{tools: map[string]servedTool{}}
	listed := make([][]llm.Tool, len(servers))
	group, ctx := errgroup.WithContext(ctx)
	for i, server := range servers {
		c := &connection{Server: server}
		s.connections = append(s.connections, c)
		group.Go(func() (err error) {
			listed[i], err = list(ctx, c)
			return c.describe(err)
		})
	}
	if err := group.Wait(); err != nil {
		s.Close()
		return nil, err
	}
	for i, c := range s.connections {
		for _, tool := range listed[i] {
			s.tools["mcp__"+c.Name+"__"+tool.Name] = servedTool{tool, c}
			if _, taken := s.tools[tool.Name]; !taken {
				s.tools[tool.Name] = servedTool{tool, c}
			}
		}
	}
	return s, nil
}

func list(ctx context.Context, c *connection) ([]llm.Tool, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	session, err := c.open(ctx)
	if err != nil {
		return nil, err
	}
	var tools []llm.Tool
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		schema, err := json.Marshal(tool.InputSchema)
		if err != nil {
			return nil, err
		}
		tools = append(tools, llm.Tool{Name: tool.Name, Description: tool.Description, Parameters: schema})
	}
	return tools, nil
}

// Close ends the sessions, and the programs with them.
func (s *Servers) Close() {
	for _, c := range s.connections {
		c.drop(c.current())
	}
}

// Describe implements Toolbox.
func (s *Servers) Describe(name string) (llm.Tool, bool) {
	tool, ok := s.tools[name]
	return tool.Tool, ok
}

// Call implements Toolbox. A server that was lost is started or dialled again by the next call.
// The lost call is never repeated, since it may have taken effect.
func (s *Servers) Call(ctx context.Context, name string, arguments json.RawMessage) (ToolResult, error) {
	tool, ok := s.tools[name]
	if !ok {
		return ToolResult{}, fmt.Errorf("no MCP server offers the tool %s", name)
	}
	session, err := tool.connection.open(ctx)
	if err != nil {
		return ToolResult{}, tool.connection.describe(err)
	}
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool.Name, Arguments: arguments})
	if err == nil {
		return ToolResult{resultText(result), result.IsError}, nil
	}
	if answer, ok := errors.AsType[*jsonrpc.Error](err); ok && !isTransportCode(answer.Code) {
		return ToolResult{answer.Message, true}, nil
	}
	if ctx.Err() == nil {
		tool.connection.drop(session)
	}
	return ToolResult{}, tool.connection.describe(err)
}

// isTransportCode knows the codes under which the SDK reports a closed connection or a failed HTTP request.
func isTransportCode(code int64) bool { return code >= -32005 && code <= -32003 }

func resultText(result *mcp.CallToolResult) string {
	var parts []string
	for _, content := range result.Content {
		part := "(content that is not text was left out)"
		switch content := content.(type) {
		case *mcp.TextContent:
			part = content.Text
		case *mcp.ResourceLink:
			part = content.URI
		case *mcp.EmbeddedResource:
			if content.Resource != nil {
				part = cmp.Or(content.Resource.Text, part)
			}
		}
		parts = append(parts, part)
	}
	if len(parts) == 0 && result.StructuredContent != nil {
		structured, _ := json.Marshal(result.StructuredContent) // It was decoded from JSON.
		return string(structured)
	}
	return strings.Join(parts, "\n")
}
