package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/skillmend/skillmend/pipeline/runner"
)

func (a *app) ingestCommands() []*cobra.Command { return nil }

func (a *app) ingestSteps() []runner.Step { return nil }

func printIngested(io.Writer, *runner.Ingested) {}
