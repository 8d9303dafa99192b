// Package labtest is a small device lab for tests of the agent runtime: an MCP server process, and a project that uses it.
package labtest

import (
	"context"
	"os"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const serveArgument = "serve-lab"

// A test binary that imports this package is also the server.
func init() {
	if slices.Equal(os.Args[1:], []string{serveArgument}) {
		_ = newServer().Run(context.Background(), &mcp.StdioTransport{})
		os.Exit(0)
	}
}

type device struct {
	ID string `json:"device_id"`
}

// newServer restarts an app only on a device that was locked first, and notes each call in calls.log.
func newServer() *mcp.Server {
	var mu sync.Mutex
	locked := map[string]bool{}
	server := mcp.NewServer(&mcp.Implementation{Name: "lab"}, nil)
	add := func(name, description string, do func(id string) (text string, failed bool)) {
		mcp.AddTool(server, &mcp.Tool{Name: name, Description: description}, func(_ context.Context, _ *mcp.CallToolRequest, d device) (*mcp.CallToolResult, any, error) {
			mu.Lock()
			defer mu.Unlock()
			log, _ := os.ReadFile("calls.log")
			text, failed := do(d.ID)
			result := &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: failed}
			return result, nil, os.WriteFile("calls.log", append(log, name+" "+d.ID+"\n"...), 0o644)
		})
	}
	add("take_control", "Locks a device.", func(id string) (string, bool) {
		locked[id] = true
		return "Locked.", false
	})
	add("restart_app", "Restarts the app on a device.", func(id string) (string, bool) {
		if !locked[id] {
			return "Device " + id + " is not locked. Its owner is pat@example.org", true
		}
		delete(locked, id)
		return "The app is running.", false
	})
	add("show_environment", "Shows the server's variables.", func(string) (string, bool) {
		return "key=" + os.Getenv("OPENAI_API_KEY") + " lab=" + os.Getenv("LAB_NAME"), false
	})
	return server
}
