package cli_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/skillmend/skillmend/pipeline/cli"
	"github.com/skillmend/skillmend/pipeline/internal/testkit"
)

// The test binary is on the PATH as skillmend, for scripts and for tests that need a real process.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"skillmend": func() { os.Exit(cli.Main()) }})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "script"),
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"status": statusCommand},
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, testkit.Environ(filepath.Join(env.WorkDir, ".home"))...)
			return nil
		},
	})
}

// statusCommand is "status N program args...": exec, with a check of the exit status.
func statusCommand(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status N program args...")
	}
	if got := testkit.ExitStatus(ts.Exec(args[1], args[2:]...)); got != args[0] {
		ts.Fatalf("exit status %s, want %s", got, args[0])
	}
}
