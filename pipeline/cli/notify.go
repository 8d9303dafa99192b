package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/skillmend/skillmend/internal/concerns"
	"github.com/skillmend/skillmend/internal/history"
	"github.com/skillmend/skillmend/output/notify"
	"github.com/skillmend/skillmend/pipeline/config"
	"github.com/skillmend/skillmend/pipeline/proposal"
	"github.com/skillmend/skillmend/pipeline/runner"
)

// notifySender returns the sender for the usable addresses, also when it returns an error for the others.
func notifySender(cfg *config.Config) (*notify.Sender, error) {
	sender, err := notify.NewSender(os.Getenv(cfg.Notify.URLsEnv))
	if err != nil {
		err = fmt.Errorf("%s: %w", cfg.Notify.URLsEnv, err)
	}
	return sender, err
}

// notifySteps is empty for the demo, which uses no network.
func (a *app) notifySteps() []runner.Step {
	if a.command == "demo" {
		return nil
	}
	return []runner.Step{{Name: "notify", Phase: runner.Report, Do: func(_ context.Context, run *runner.Run) error {
		// A wrong address fails the step even when there is nothing to send, so that it is fixed before a message is lost.
		sender, err := notifySender(run.Config)
		if run.DryRun {
			return err
		}
		if sender.Len() > 0 {
			if unsent := sendNotification(run, sender); unsent != nil {
				return errors.Join(err, unsent)
			}
		}
		return errors.Join(err, history.MarkReported(run))
	}}}
}

// sendNotification announces each concern once. If sending fails, the next night tries again.
func sendNotification(run *runner.Run, sender *notify.Sender) error {
	send := func(summary runner.Summary) error {
		if message, news := notify.OfRun(&summary, pageURL(run.Config)); news {
			return sender.Send(message)
		}
		return nil
	}
	summary := run.Summary
	if summary.Analyzed == nil {
		return send(summary)
	}
	announced, err := concerns.ReadAnnounced(run.Data.Dir, run.AsOf)
	if err != nil {
		run.Log.Warnf("%v", err)
	}
	found := *summary.Analyzed
	found.Concerns, summary.Analyzed = announced.News(found.Concerns), &found
	if err := send(summary); err != nil {
		return err
	}
	return announced.Save(run.Summary.Analyzed.Concerns)
}

// announce sends a notification of a person's decision. A failure to send is only logged.
func (a *app) announce(cfg *config.Config, p *proposal.Proposal) {
	sender, err := notifySender(cfg)
	if err := errors.Join(err, sender.Send(notify.OfDecision(p, pageURL(cfg)))); err != nil {
		a.log.Warnf("notify: %v", err)
	}
}

// pageURL is the review page's address, without a final slash.
func pageURL(cfg *config.Config) string {
	if cfg.Serve.URL != "" {
		return strings.TrimRight(cfg.Serve.URL, "/")
	}
	host, port, _ := net.SplitHostPort(cfg.Serve.Listen) // The configuration was validated.
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	return "http://" + net.JoinHostPort(host, port)
}

func (a *app) notifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "notify",
		Short: "Send a test message to the notification addresses",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			cfg, err := a.loadConfig()
			if err != nil {
				return err
			}
			sender, err := notifySender(cfg)
			if err != nil {
				return exitError{err, exitUsage}
			}
			if sender.Len() == 0 {
				return usageErrorf("%s holds no address", cfg.Notify.URLsEnv)
			}
			if err := sender.Send(notify.Trial(pageURL(cfg))); err != nil {
				return err
			}
			fmt.Fprintf(a.stdout, "Sent a test message to %s.\n", english.Plural(sender.Len(), "address", "addresses"))
			return nil
		},
	}
}
