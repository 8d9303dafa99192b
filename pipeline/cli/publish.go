package cli

import (
	"github.com/spf13/cobra"

	"github.com/skillmend/skillmend/pipeline/runner"
)

func (a *app) publishCommands() []*cobra.Command { return nil }

func (a *app) proposalCommands() []*cobra.Command { return nil }

func (a *app) syncSteps() []runner.Step { return nil }

func (a *app) settleSteps() []runner.Step { return nil }

func (a *app) publishSteps() []runner.Step { return nil }
