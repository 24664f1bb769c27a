package cli

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"daybreak/api/types"
)

const attemptHeading = "ATTEMPT RUN COMMAND DATE TASK KIND STATE EXIT STARTED TOOK REASON"

func attemptRow(a types.Attempt) []string {
	reason := joinGiven("; ", failureText(a.Error), cells(a.Warning)[0], joinGiven(": ", a.Actor, a.Reason))
	return cells(a.ID, a.Run, a.Command, a.DataDate, a.Task, a.Kind, a.State, a.ExitCode, a.StartedAt, took(a.StartedAt, a.EndedAt), reason)
}

func (c *cli) attemptPages(ctx context.Context, params types.ListAttemptsParams) pager {
	return func(cursor *string, limit *int) (*http.Response, error) {
		params.Cursor, params.Limit = cursor, limit
		return c.api().ListAttempts(ctx, &params)
	}
}

// subject holds the flags that narrow a list to a command, task and data date.
type subject struct{ command, task, date string }

func (c *cli) subjectFlags(cmd *cobra.Command, s *subject) {
	c.commandFlag(cmd, &s.command, "only those of this `COMMAND`")
	cmd.Flags().StringVar(&s.task, "task", "", "only those of this `TASK`")
	cmd.Flags().StringVar(&s.date, "date", "", "only those of this data `DATE`")
	c.completeFlag(cmd, "task", "tasks")
}

func (c *cli) history() *cobra.Command {
	var of subject
	var run int64
	var state, cause, format string
	var warning bool
	var since, before time.Time
	cmd := listVerb(c, "history", "List attempts, newest first", attemptHeading, attemptRow, func(ctx context.Context) pager {
		return c.attemptPages(ctx, types.ListAttemptsParams{
			Run: given(run), Command: given(of.command), Task: given(of.task), Date: given(of.date),
			State: given(types.TaskState(state)), Cause: given(types.Cause(cause)), Warning: given(warning),
			StartedFrom: given(since), StartedBefore: given(before),
		})
	})
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if format != "table" {
			return fmt.Errorf("there is no format %q; use table, or --json", format)
		}
		return nil
	}
	c.subjectFlags(cmd, &of)
	cmd.Flags().Int64Var(&run, "run", 0, "only those of the run with this `NUMBER`")
	cmd.Flags().StringVar(&state, "state", "", "only those in this `STATE`")
	cmd.Flags().StringVar(&cause, "cause", "", "only those with this `CAUSE`, such as retry or resume")
	cmd.Flags().BoolVar(&warning, "warning", false, "only those with a warning")
	cmd.Flags().StringVar(&format, "format", "table", "the `FORMAT`")
	timeFlag(cmd, &since, "since", "only those started at or after this time")
	timeFlag(cmd, &before, "before", "only those started before this time")
	return cmd
}

func (c *cli) events() *cobra.Command {
	var of subject
	var attempt int64
	var search string
	row := func(e types.TaskEvent) []string { return cells(e.At, e.Run, e.Command, e.DataDate, e.Task, e.Text) }
	cmd := listVerb(c, "events", "List what tasks reported while running, newest first", "AT RUN COMMAND DATE TASK TEXT", row, func(ctx context.Context) pager {
		return func(cursor *string, limit *int) (*http.Response, error) {
			return c.api().ListTaskEvents(ctx, &types.ListTaskEventsParams{
				Attempt: given(attempt), Command: given(of.command), Task: given(of.task), Date: given(of.date), Q: given(search),
				Cursor: cursor, Limit: limit,
			})
		}
	})
	c.subjectFlags(cmd, &of)
	cmd.Flags().Int64Var(&attempt, "attempt", 0, "only those of the attempt with this `ID`")
	cmd.Flags().StringVar(&search, "search", "", "only those that hold this `TEXT`")
	return cmd
}

func (c *cli) outcomes() *cobra.Command {
	var params types.ListOutcomesParams
	var search string
	row := func(command types.CommandOutcomes) []string {
		good, others := 0, ""
		for _, outcome := range command.Dates {
			switch {
			case outcome.Stale:
				others = joinGiven(", ", others, outcome.DataDate+" stale")
			case outcome.State != types.RunStateSucceeded:
				others = joinGiven(", ", others, outcome.DataDate+" "+string(outcome.State))
			default:
				good++
			}
		}
		return cells(command.Command, good, others)
	}
	cmd := listVerb(c, "outcomes", "List how each command ended on each date of a range", "COMMAND SUCCEEDED OTHERS", row, func(ctx context.Context) pager {
		return func(cursor *string, limit *int) (*http.Response, error) {
			params.Q, params.Cursor, params.Limit = given(search), cursor, limit
			return c.api().ListOutcomes(ctx, &params)
		}
	})
	cmd.Flags().StringVar(&params.From, "from", "", "the first data `DATE`")
	cmd.Flags().StringVar(&params.To, "to", "", "the last data `DATE`")
	cmd.Flags().StringVar(&search, "search", "", "only commands that hold this `TEXT`")
	requireFlags(cmd, "from", "to")
	return cmd
}

func (c *cli) audit() *cobra.Command {
	var actor, action, target string
	row := func(r types.AuditRecord) []string {
		return cells(r.At, r.Actor, r.Action, r.Target, r.Reason, r.Details)
	}
	cmd := listVerb(c, "audit", "List changes and control actions, newest first", "AT ACTOR ACTION TARGET REASON DETAILS", row, func(ctx context.Context) pager {
		return func(cursor *string, limit *int) (*http.Response, error) {
			return c.api().ListAudit(ctx, &types.ListAuditParams{
				Actor: given(actor), Action: given(action), Target: given(target), Cursor: cursor, Limit: limit,
			})
		}
	})
	cmd.Flags().StringVar(&actor, "actor", "", "only those by this `NAME`")
	cmd.Flags().StringVar(&action, "action", "", "only this `ACTION`, such as task.skip")
	cmd.Flags().StringVar(&target, "target", "", "only those on this `TARGET`")
	return cmd
}
