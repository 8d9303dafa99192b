package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/skillmend/skillmend/pipeline/runner"
)

func (a *app) analyzeCommands() []*cobra.Command { return nil }

func (a *app) queryCommands() []*cobra.Command { return nil }

func (a *app) analyzeSteps() []runner.Step { return nil }

func printAnalyzed(io.Writer, *runner.Analyzed) {}
