package cli

import (
	"github.com/spf13/cobra"

	"github.com/skillmend/skillmend/pipeline/runner"
)

func (a *app) improveCommands() []*cobra.Command { return nil }

func (a *app) improveSteps() []runner.Step { return nil }
