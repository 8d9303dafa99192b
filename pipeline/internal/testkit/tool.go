package testkit

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Tool returns the path of an outside program that .ci/tool knows, and installs it on first use.
func Tool(t testing.TB, name string) string {
	t.Helper()
	var log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), filepath.Join(Root(), ".ci", "tool"), name)
	cmd.Stderr = &log
	path, err := cmd.Output()
	if err != nil {
		t.Fatalf("install %s: %v\n%s", name, err, &log)
	}
	return strings.TrimSpace(string(path))
}
