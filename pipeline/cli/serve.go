package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillmend/skillmend/internal/policy"
	"github.com/skillmend/skillmend/output/review"
	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/finding"
	"github.com/skillmend/skillmend/pipeline/lake"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/pipeline/warehouse"
)

const adminTokenEnv = "SKILLMEND_ADMIN_TOKEN"

func (a *app) serveCommand() *cobra.Command {
	var listen, schedule string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the review page, and run the pipeline on a schedule",
		Long: "Serves the page on which proposals are read, reverted and promoted, and its JSON routes.\n" +
			"Every route needs the admin token: " + adminTokenEnv + ", or else one that is made and printed at the start.",
		Example: `  skillmend serve --schedule "0 3 * * 1"`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if a.flags.context != "" {
				return usageErrorf("serve takes no --context: the admin token opens the page of every context")
			}
			cfg, err := a.loadConfig()
			if err != nil {
				return err
			}
			cfg.Serve.Listen, cfg.Serve.Schedule = cmp.Or(listen, cfg.Serve.Listen), cmp.Or(schedule, cfg.Serve.Schedule)
			if err := cfg.Validate(); err != nil {
				return err
			}
			if _, err := notifySender(cfg); err != nil {
				return exitError{err, exitUsage}
			}
			return a.serve(cmd.Context(), cfg)
		},
	}
	cmd.Flags().StringVar(&listen, "listen", "", "host and port, as an `address` (default 127.0.0.1:8377)")
	cmd.Flags().StringVar(&schedule, "schedule", "", "run the pipeline at the times of this cron `expression`")
	return cmd
}

func (a *app) serve(ctx context.Context, cfg *config.Config) error {
	data, err := lake.Open(cfg.Data)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", cfg.Serve.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()
	bound := listener.Addr().(*net.TCPAddr)
	// Port 0 has become a real one, which links must name.
	host, _, _ := net.SplitHostPort(cfg.Serve.Listen)
	cfg.Serve.Listen = net.JoinHostPort(host, strconv.Itoa(bound.Port))
	address, err := url.Parse(pageURL(cfg))
	if err != nil {
		return err
	}
	if !bound.IP.IsLoopback() && address.Scheme != "https" {
		a.log.Warnf("the page is open to other machines without TLS, so the token travels in the clear; put a proxy before it and set serve.url")
	}

	// Messages and a scheduled run are waited for once the server has stopped.
	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	announced := func(decide review.Decide) review.Decide {
		return func(ctx context.Context, id, by, reason string) (*proposal.Proposal, error) {
			p, err := decide(ctx, id, by, reason)
			if err == nil {
				a.log.Infof("%s: the edit to %s is %s, after a decision by %s", p.ID, skillInScope(p.SkillName, p.ContextID), p.Status, by)
				background.Go(func() { a.announce(cfg, p) })
			}
			return p, err
		}
	}
	publisher := a.publisher(cfg)
	options := review.Options{
		Data: data, ByContext: cfg.Scopes().ByContext, Token: a.adminToken(address), URL: address, Log: a.log,
		Apply: announced(publisher.Apply), Decline: announced(publisher.Decline), Revert: announced(publisher.Revert), Promote: announced(publisher.Promote),
		OpenLake: func(ctx context.Context, window finding.Window) (*warehouse.DB, error) {
			return a.openDaysOf(ctx, cfg, window)
		},
		GetsEdit: func(c finding.Concern) bool { return slices.Contains(policy.ChosenKinds(cfg.Improve.Concerns), c.Kind) },
	}
	if cfg.Serve.Schedule != "" {
		zone, err := cfg.Location()
		if err != nil {
			return err
		}
		options.NextRun = func() time.Time { return cfg.Serve.Next(time.Now().In(zone)) }
		background.Go(func() { a.runOnSchedule(ctx, cfg, options.NextRun) })
	}
	return review.Serve(ctx, listener, options)
}

// openDaysOf reads the days that the window of an analysis needs, or all days for the zero window.
func (a *app) openDaysOf(ctx context.Context, cfg *config.Config, window finding.Window) (*warehouse.DB, error) {
	asked := *cfg
	options := a.warehouseOptions(&asked)
	options.MemoryMB = cfg.Analyze.MemoryMB
	if !window.End.IsZero() {
		options.AsOf, asked.Analyze.Days = window.End, int(window.End.Sub(window.Start).Hours()/24)
		options.Days = options.WindowDays()
	}
	return warehouse.Open(ctx, options)
}

// adminToken prints where the page is, and the token too if it had to make one.
func (a *app) adminToken(address *url.URL) string {
	token := strings.TrimSpace(os.Getenv(adminTokenEnv))
	greeting := fmt.Sprintf("Review page: %s/\n", address)
	if token == "" {
		token = rand.Text()
		greeting += fmt.Sprintf("Admin token: %s\nSet %s to keep one across restarts.\n", token, adminTokenEnv)
	} else if len(token) < 16 {
		a.log.Warnf("%s has fewer than 16 characters, so it can be guessed", adminTokenEnv)
	}
	redact.AddSecret(token)
	fmt.Fprint(a.stdout, greeting)
	return token
}

// runOnSchedule runs the pipeline until ctx ends. The next time is chosen when a run is over,
// so two never overlap, and a time that passes during a run is left out.
func (a *app) runOnSchedule(ctx context.Context, cfg *config.Config, next func() time.Time) {
	for ctx.Err() == nil {
		due := next()
		a.log.Infof("The next run is at %s", due.Format(time.RFC3339))
		// A timer stands still while the machine sleeps, so the wall clock is looked at every minute.
		for due = due.Round(0); time.Now().Before(due); {
			select {
			case <-ctx.Done():
				return
			case <-time.After(min(time.Until(due), time.Minute)):
			}
		}
		if _, err := a.executeAndPrint(ctx, cfg, false, a.allSteps()); err != nil {
			a.log.Warnf("the scheduled run failed: %v", err)
		}
	}
}
