// Package cli is skillmend's command line. It alone reads the environment and wires the stages together.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/inert"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/pipeline/runner"
)

// Exit statuses.
const (
	exitFailed = 1
	exitUsage  = 2
	exitCheck  = 3
)

// exitError is an error with its own exit status.
type exitError struct {
	error
	status int
}

func (e exitError) Unwrap() error { return e.error }

func usageErrorf(format string, args ...any) error {
	return exitError{fmt.Errorf(format, args...), exitUsage}
}

// app is what every command gets: the streams and the common flags.
type app struct {
	stdin  io.Reader
	stdout io.Writer
	stderr io.Writer
	log    *runner.Log
	flags  commonFlags
	// command is the name of the one that runs.
	command string
}

// Main runs the command that os.Args names and returns its exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second interrupt ends the process at once.
	context.AfterFunc(ctx, stop)

	terminal := term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("CI") == ""
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, log: runner.NewLog(os.Stderr, terminal)}
	root := a.rootCommand()
	started := false
	markStart(root, &started)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	for line := range strings.SplitSeq(strings.TrimSpace(inert.Text(redact.Text(err.Error()))), "\n") {
		fmt.Fprintln(a.stderr, "skillmend:", line)
	}
	if !started {
		fmt.Fprintf(a.stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
		return exitUsage
	}
	return exitStatus(err)
}

// markStart sets started when a command's own code is reached. Any error before that is wrong usage.
func markStart(cmd *cobra.Command, started *bool) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*started = true
			return run(cmd, args)
		}
	} else if cmd.HasParent() && cmd.HasSubCommands() {
		// Cobra would answer an unknown subcommand with help and status 0.
		cmd.Args = cobra.NoArgs
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	for _, sub := range cmd.Commands() {
		markStart(sub, started)
	}
}

func exitStatus(err error) int {
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.status
	}
	if _, ok := errors.AsType[*config.Error](err); ok {
		return exitUsage
	}
	return exitFailed
}

func printJSON[T any](out io.Writer, value T) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
