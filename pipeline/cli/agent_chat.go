package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/skillmend/skillmend/pipeline/inert"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/skills/agent"
)

const maxChatMessage = 1 << 20

func (a *app) agentChatCommand() *cobra.Command {
	var id string
	cmd := &cobra.Command{
		Use:   "chat [MESSAGE...]",
		Short: "Talk to an agent: one message, or one for each line of standard input",
		RunE: func(cmd *cobra.Command, words []string) error {
			setup, err := a.loadAgentSetup()
			if err != nil {
				return err
			}
			chosen, err := chooseAgent(setup.roster, id)
			switch {
			case err != nil:
				return err
			case !chosen.Enabled:
				return usageErrorf("the agent %s is disabled", chosen.ID)
			case !chosen.Selectable && !chosen.Default:
				return usageErrorf("the agent %s is not selectable; only events wake it", chosen.ID)
			}
			runtime, stop, err := a.startAgentRuntime(cmd.Context(), setup, chosen)
			if err != nil {
				return err
			}
			defer stop()
			session := runtime.NewSession(chosen, a.flags.context)
			if len(words) > 0 {
				return a.chatOnce(cmd.Context(), session, strings.Join(words, " "))
			}
			return a.chatByLine(cmd.Context(), session, chosen.ID)
		},
	}
	cmd.Flags().StringVar(&id, "agent", "", "talk to the agent with this `id` or nickname (default: the default agent)")
	return cmd
}

func (a *app) chatOnce(ctx context.Context, session *agent.Session, message string) error {
	result, err := session.Send(ctx, message)
	switch {
	case result.AgentID == "":
		return err
	case a.flags.json:
		return errors.Join(err, printJSONLine(a.stdout, withAttempts(result)))
	case result.Outcome.Failed() && err == nil:
		a.log.Warnf("%s: %s", agentRole(result), result.Reason)
	}
	if result.Answer != "" {
		fmt.Fprintln(a.stdout, inert.Text(redact.Text(result.Answer)))
	}
	return err
}

// chatByLine goes on after an error when a person is typing, who can try again.
func (a *app) chatByLine(ctx context.Context, session *agent.Session, prompt string) error {
	file, isFile := a.stdin.(*os.File)
	typed := isFile && term.IsTerminal(int(file.Fd()))
	input := a.stdin
	if !typed {
		input = transform.NewReader(input, unicode.BOMOverride(transform.Nop))
	}
	lines := bufio.NewScanner(input)
	lines.Buffer(nil, maxChatMessage)
	for {
		if typed {
			fmt.Fprintf(a.stderr, "%s> ", inert.Line(prompt))
		}
		// A read from a terminal cannot be interrupted, so it runs in a goroutine that is abandoned on cancellation.
		more := make(chan bool, 1)
		go func() { more <- lines.Scan() }()
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case ok := <-more:
			if !ok && errors.Is(lines.Err(), bufio.ErrTooLong) {
				return errors.New("a message is longer than the limit of 1 MiB")
			} else if !ok {
				return lines.Err()
			}
		}
		message := strings.TrimSpace(lines.Text())
		if message == "" {
			continue
		}
		if err := a.chatOnce(ctx, session, message); err != nil && (!typed || ctx.Err() != nil) {
			return err
		} else if err != nil {
			a.log.Warnf("%v", err)
		}
	}
}
