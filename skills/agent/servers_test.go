package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The test binary is also the stdio server.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "serve":
		_ = testServer("stdio").Run(context.Background(), &mcp.StdioTransport{})
	case "complain":
		fmt.Fprintln(os.Stderr, "starting\nno licence file")
	default:
		m.Run()
	}
}

func testServer(name string) *mcp.Server {
	type input struct {
		Device string `json:"device"`
	}
	server := mcp.NewServer(&mcp.Implementation{Name: name}, &mcp.ServerOptions{PageSize: 1})
	mcp.AddTool(server, &mcp.Tool{Name: "look"}, func(_ context.Context, _ *mcp.CallToolRequest, in input) (*mcp.CallToolResult, any, error) {
		text := name + " sees " + in.Device + os.Getenv("LAB")
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: in.Device == "bad"}, nil, nil
	})
	object := json.RawMessage(`{"type": "object"}`)
	server.AddTool(&mcp.Tool{Name: "throw", InputSchema: object}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return nil, errors.New("thrown")
	})
	server.AddTool(&mcp.Tool{Name: "die", InputSchema: object}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		os.Exit(3)
		return nil, nil
	})
	return server
}

func TestToolsOverStdioAndHTTP(t *testing.T) {
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return testServer("http") }, nil)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer key" {
			http.Error(w, "no", http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	defer web.Close()
	servers, err := Connect(t.Context(), []Server{
		{Name: "a", Command: []string{os.Args[0], "serve"}, Env: []string{"LAB=!"}}, {Name: "b", URL: web.URL, Token: "key"},
	})
	must(t, err)
	defer servers.Close()
	call := func(tool, arguments string) string {
		result, err := servers.Call(t.Context(), tool, json.RawMessage(arguments))
		if err != nil {
			return fmt.Sprintf("lost: %.12s", err)
		}
		return fmt.Sprint(result.Text, " ", result.IsError)
	}
	tool, _ := servers.Describe("mcp__b__look")
	check(t, tool.Name == "look" && strings.Contains(string(tool.Parameters), `"device"`), true)
	check(t, call("look", `{"device": "tv"}`), "stdio sees tv! false")
	check(t, call("mcp__b__look", `{"device": "bad"}`), "http sees bad true")
	check(t, call("throw", `{}`), "thrown true")
	check(t, call("mcp__b__throw", `{}`), "thrown true")
	check(t, call("die", `{}`), "lost: MCP server a")
	check(t, call("look", `{"device": "tv"}`), "stdio sees tv! false")
	web.Close()
	check(t, call("mcp__b__look", `{"device": "tv"}`), "lost: MCP server b")
}

func TestAServerThatWillNotStartIsNamedWithItsLastWords(t *testing.T) {
	_, err := Connect(t.Context(), []Server{{Name: "lab", Command: []string{os.Args[0], "complain"}}})
	if err == nil || !strings.HasPrefix(err.Error(), "MCP server lab: ") || !strings.HasSuffix(err.Error(), "it last said: no licence file") {
		t.Errorf("got %v", err)
	}
}

func TestATokenFollowsNoRedirectToAnotherServer(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the other server was asked") }))
	defer other.Close()
	web := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	defer web.Close()
	_, err := Connect(t.Context(), []Server{{Name: "b", URL: web.URL, Token: "key"}})
	check(t, err != nil, true)
}
