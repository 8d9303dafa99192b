package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/user"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillmend/skillmend/internal/overlays"
	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/runner"
	"github.com/skillmend/skillmend/stages/publish"
)

func (a *app) proposalCommands() []*cobra.Command {
	cmd := &cobra.Command{Use: "proposals", Short: "List, read and decide on proposed edits"}
	cmd.AddCommand(
		a.proposalsListCommand(),
		a.proposalsShowCommand(),
		a.decisionCommand("apply", "Deliver a draft: to its context's overlay, or by git", a.verifyAndApply),
		a.decisionCommand("decline", "Turn down a draft, a proposed edit or a promotion, and close its pull request", (*publish.Publisher).Decline),
		a.decisionCommand("revert", "Take an edit out of its overlay, or offer to undo a merged one", (*publish.Publisher).Revert),
		a.decisionCommand("promote", "Offer an overlay's edit to the global skill", (*publish.Publisher).Promote),
	)
	return []*cobra.Command{cmd}
}

// loadProposals returns the proposals, newest first: those of --context, where that is given.
func (a *app) loadProposals() (*config.Config, []*proposal.Proposal, error) {
	cfg, data, err := a.openData()
	if err != nil {
		return nil, nil, err
	}
	all, damaged, err := proposal.NewStore(data).Scan()
	a.warnOfDamage(damaged)
	return cfg, slices.DeleteFunc(all, func(p *proposal.Proposal) bool { return a.flags.context != "" && p.ContextID != a.flags.context }), err
}

func (a *app) warnOfDamage(damaged []*proposal.DamageError) {
	for _, d := range damaged {
		a.log.Warnf("%v", d)
	}
}

// shortestID is how much of an id must be typed.
const shortestID = 4

// findProposal takes an id or the start of one.
func (a *app) findProposal(id string) (*config.Config, *proposal.Proposal, error) {
	cfg, all, err := a.loadProposals()
	if err != nil {
		return nil, nil, err
	}
	switch all = slices.DeleteFunc(all, func(p *proposal.Proposal) bool { return len(id) < shortestID || !strings.HasPrefix(p.ID, id) }); len(all) {
	case 0:
		return nil, nil, fmt.Errorf("%w: %s; `skillmend proposals list` shows the ids", proposal.ErrNotFound, id)
	case 1:
		return cfg, all[0], nil
	}
	return nil, nil, usageErrorf("%d proposals start with %s; give more of the id", len(all), id)
}

func (a *app) proposalsListCommand() *cobra.Command {
	var statuses []string
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the proposals, newest first",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			for _, status := range statuses {
				if !slices.Contains(proposal.Statuses(), proposal.Status(status)) {
					return usageErrorf("--status %s is none of %s", status, proposal.Statuses())
				}
			}
			cfg, all, err := a.loadProposals()
			if err != nil {
				return err
			}
			all = slices.DeleteFunc(all, func(p *proposal.Proposal) bool {
				return len(statuses) > 0 && !slices.Contains(statuses, string(p.Status))
			})
			if a.flags.json {
				return printRedactedJSON(a.stdout, all)
			}
			return printProposalTable(a.stdout, cfg, all)
		},
	}
	cmd.Flags().StringSliceVar(&statuses, "status", nil, "list only those in this `status`; repeatable")
	return cmd
}

func (a *app) proposalsShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "show ID",
		Short: "Show a proposal's evidence, record and diff",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, p, err := a.findProposal(args[0])
			if err != nil {
				return err
			}
			impact := a.publisher(cfg).Impact(cmd.Context(), p)
			if a.flags.json {
				return printRedactedJSON(a.stdout, struct {
					*proposal.Proposal
					Impact *finding.Impact `json:"impact"`
				}{p, impact})
			}
			printProposal(a.stdout, cfg, p, impact)
			if !overlays.Live(p) {
				return nil
			}
			all, err := proposal.NewStore(lake.Dir{Path: cfg.Data}).List()
			printCarried(a.stdout, overlays.Carried(p, all))
			return err
		},
	}
}

type decisionFunc func(pub *publish.Publisher, ctx context.Context, id, by, reason string) (*proposal.Proposal, error)

func (a *app) decisionCommand(name, short string, decide decisionFunc) *cobra.Command {
	var by, reason string
	cmd := &cobra.Command{
		Use:   name + " ID",
		Short: short,
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, p, err := a.findProposal(args[0])
			if err != nil {
				return err
			}
			if p, err = decide(a.publisher(cfg), cmd.Context(), p.ID, cmp.Or(by, decidingUser()), reason); err != nil {
				return err
			}
			a.announce(cfg, p)
			if a.flags.json {
				return printRedactedJSON(a.stdout, p)
			}
			fmt.Fprintln(a.stdout, proposalHeadline(cfg, p))
			return nil
		},
	}
	cmd.Flags().StringVar(&by, "by", "", "the `name` to record (default the user's)")
	cmd.Flags().StringVar(&reason, "reason", "", "the `text` to record as why; the next prompt sees that of a decline or a revert")
	return cmd
}

// verifyAndApply first verifies a draft that only the improve stage has seen.
func (a *app) verifyAndApply(pub *publish.Publisher, ctx context.Context, id, by, reason string) (*proposal.Proposal, error) { //nolint:revive // The order of a method expression.
	p, err := proposal.NewStore(lake.Dir{Path: pub.Config.Data}).Get(id)
	if err != nil {
		return nil, err
	}
	if p.Status == proposal.Draft && p.Verification == nil {
		m := &modelSteps{app: a}
		step := m.step("verify", func(ctx context.Context, run *runner.Run) (err error) {
			if p, err = m.verifier.Verify(ctx, run, p); err == nil && p.Status == proposal.Refused {
				err = fmt.Errorf("proposal %s was refused: %s", id, p.Reason)
			}
			return err
		})
		if _, err := a.execute(ctx, pub.Config, false, []runner.Step{step}); err != nil {
			return nil, err
		}
	}
	return pub.Apply(ctx, id, by, reason)
}

func decidingUser() string {
	var login string
	if current, err := user.Current(); err == nil {
		login = current.Username
	}
	return cmp.Or(os.Getenv("GITHUB_ACTOR"), os.Getenv("USER"), login, "unknown")
}
