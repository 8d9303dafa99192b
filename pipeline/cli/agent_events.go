package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/skillmend/skillmend/internal/jsontext"
	"github.com/skillmend/skillmend/pipeline/redact"
	"github.com/skillmend/skillmend/skills"
	"github.com/skillmend/skillmend/skills/agent"
)

func (a *app) agentEventsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "events FILE|-",
		Short: "Hand each event of a JSON lines file to the agents that it wakes",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			setup, err := a.loadAgentSetup()
			if err != nil {
				return err
			}
			input, tally := a.stdin, &eventTally{app: a, source: "standard input"}
			if args[0] != "-" {
				file, err := os.Open(args[0])
				if err != nil {
					return err
				}
				defer file.Close()
				input, tally.source = file, args[0]
			}
			enabled := slices.DeleteFunc(slices.Clone(setup.roster.Agents), func(a *skills.Agent) bool { return !a.Enabled })
			runtime, stop, err := a.startAgentRuntime(cmd.Context(), setup, enabled...)
			if err != nil {
				return err
			}
			defer stop()
			dispatcher := agent.Dispatcher{Runtime: runtime, Agents: setup.roster.Agents, ContextID: a.flags.context, Stream: !isRegularFile(input), Report: tally.add}
			err = dispatcher.Run(cmd.Context(), input)
			return errors.Join(err, tally.finish())
		},
	}
}

func isRegularFile(input io.Reader) bool {
	file, ok := input.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

// eventTally prints each handling as it ends, and counts them.
type eventTally struct {
	app    *app
	source string

	tasks, failed, unmatched, rejected, broken int
	firstErr                                   error
}

func (t *eventTally) add(h agent.Handling) {
	a := t.app
	switch {
	case h.Result == nil && h.Err != nil:
		t.rejected++
		a.log.Warnf("%s:%d: %v", t.source, h.Line, h.Err)
		return
	case h.Result == nil:
		t.unmatched++
		a.log.Infof("%s:%d: %s wakes no enabled agent", t.source, h.Line, redact.Cut(h.Type, 100))
		return
	}
	t.tasks++
	if h.Outcome.Failed() {
		t.failed++
	}
	result := withAttempts(*h.Result)
	h.Result = &result
	if a.flags.json {
		h.Err = cmp.Or(h.Err, printJSONLine(a.stdout, h))
	} else {
		said := cmp.Or(h.Reason, h.Answer)
		fmt.Fprintln(a.stdout, redact.Line(fmt.Sprintf("line %d, %s: %s: %s: %s", h.Line, h.Type, agentRole(result), h.Outcome, said), 300))
	}
	if h.Err != nil {
		t.broken++
		t.firstErr = cmp.Or(t.firstErr, h.Err)
	}
}

// finish returns an error if a task could not be run or most lines were rejected. A skill that failed is not an error.
func (t *eventTally) finish() error {
	t.app.log.Infof("%s, %d failed; %s woke no agent; %s rejected", english.Plural(t.tasks, "task", ""), t.failed,
		english.Plural(t.unmatched, "event", ""), english.Plural(t.rejected, "line", ""))
	switch {
	case t.broken > 0:
		return fmt.Errorf("%s could not be done; the first: %w", english.Plural(t.broken, "task", ""), t.firstErr)
	case t.rejected > t.tasks+t.unmatched:
		return fmt.Errorf(`most lines of %s are no events; each must be a JSON object with a "type"`, t.source)
	}
	return nil
}

func agentRole(result agent.Result) string {
	return result.AgentID + "/" + cmp.Or(result.SkillName, "router")
}

// withAttempts makes the attempts an empty list, not null, for those who read the JSON.
func withAttempts(result agent.Result) agent.Result {
	result.Attempts = append([]agent.Attempt{}, result.Attempts...)
	return result
}

// printJSONLine redacts value, since an agent's output often ends up in a CI log.
func printJSONLine[T any](out io.Writer, value T) error {
	line, err := jsontext.Marshal(value, redact.Text)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "%s\n", line)
	return err
}
