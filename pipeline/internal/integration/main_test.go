//go:build integration

// Package integration tests skillmend against real outside programs, which .ci/tool installs.
package integration

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/skillmend/skillmend/pipeline/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"skillmend": func() { os.Exit(cli.Main()) }})
}
