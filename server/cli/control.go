package cli

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"daybreak/api/types"
)

func reasonFlag(cmd *cobra.Command, reason *string) {
	cmd.Flags().StringVar(reason, "reason", "", "why, as `TEXT` for the history and the audit trail")
}

func previewFlag(cmd *cobra.Command, dryRun *bool) {
	cmd.Flags().BoolVar(dryRun, "dry-run", false, "show what would be done, and do nothing")
}

func noUndoFlag(cmd *cobra.Command, noUndo *bool) {
	cmd.Flags().BoolVar(noUndo, "no-undo", false, "run tasks again without undoing their earlier work")
}

// control is a verb that acts on a run. All of them take a reason, can be previewed and can be awaited.
type control struct {
	use, short string
	reason     *string
	dryRun     *bool
	send       func(ctx context.Context, args []string) (*http.Response, error)
	asAsked    func(types.Run) bool
}

func (c *cli) controlVerb(verb control) *cobra.Command {
	var wait bool
	cmd := c.verb(verb.use, verb.short, func(ctx context.Context, args []string) error {
		run, err := decode[types.Run](verb.send(ctx, args))
		if err != nil {
			return err
		}
		if !c.json {
			c.printSteps(run, *verb.dryRun)
		}
		if *verb.dryRun {
			return c.say(run, "Dry run: nothing was done.")
		}
		return c.conclude(ctx, run, wait, verb.asAsked)
	})
	reasonFlag(cmd, verb.reason)
	previewFlag(cmd, verb.dryRun)
	c.waitFlag(cmd, &wait)
	return cmd
}

func (c *cli) printSteps(run types.Run, all bool) {
	const shown = 20
	steps := run.Steps
	if !all && len(steps) > shown {
		steps = steps[:shown]
	}
	c.out.table("", rowsOf(steps, func(step types.Step) []string {
		note := ""
		if step.Run != run.ID {
			note = fmt.Sprintf("in run %d (%s@%s)", step.Run, step.Command, step.DataDate)
		}
		if step.Action == types.StepActionReset {
			note = joinGiven(", ", note, "no undo action runs")
		}
		return cells(step.Action, step.Task, note)
	}))
	if left := len(run.Steps) - len(steps); left > 0 {
		c.out.line("… and %d more", left)
	}
	if len(run.LaterDates) > 0 {
		c.out.line("Later dates have run: %s", strings.Join(run.LaterDates, ", "))
	}
}

func (c *cli) stop() *cobra.Command {
	var request types.StopRequest
	return c.controlVerb(control{
		use: "stop RUN", short: "Stop a run and its tasks", reason: &request.Reason, dryRun: &request.DryRun, asAsked: ended,
		send: func(ctx context.Context, args []string) (*http.Response, error) {
			return c.api().StopRun(ctx, args[0], request)
		},
	})
}

func (c *cli) resume() *cobra.Command {
	var request types.ResumeRequest
	cmd := c.controlVerb(control{
		use: "resume RUN", short: "Carry on from what failed, keeping what succeeded",
		reason: &request.Reason, dryRun: &request.DryRun, asAsked: succeeded,
		send: func(ctx context.Context, args []string) (*http.Response, error) {
			return c.api().ResumeRun(ctx, args[0], request)
		},
	})
	cmd.Flags().BoolVar(&request.Latest, "latest", false, "move the run to the command's current definition")
	noUndoFlag(cmd, &request.NoUndo)
	stageFlag(cmd, &request.ThroughStage)
	return cmd
}

func (c *cli) rollback() *cobra.Command {
	var request types.RollbackRequest
	cmd := c.controlVerb(control{
		use: "rollback RUN", short: "Undo the tasks that failed, or more, in reverse order",
		reason: &request.Reason, dryRun: &request.DryRun, asAsked: undone,
		send: func(ctx context.Context, args []string) (*http.Response, error) {
			return c.api().RollbackRun(ctx, args[0], request)
		},
	})
	cmd.Flags().BoolVar(&request.All, "all", false, "undo everything that began")
	cmd.Flags().StringVar(&request.From, "from", "", "undo this `TASK` and its descendants")
	cmd.Flags().BoolVar(&request.Yes, "yes", false, "go on although later dates of the command have run")
	cmd.MarkFlagsMutuallyExclusive("all", "from")
	c.completeFlag(cmd, "from", "TASK")
	return cmd
}

func (c *cli) task() *cobra.Command {
	return group("task", "Hold, release, skip, force, stop or rerun a task; *[ITEM] names every task of an item",
		c.taskAction(types.TaskActionHold, "Keep a task from starting", succeeded),
		c.taskAction(types.TaskActionRelease, "Let a held task start", succeeded),
		c.taskAction(types.TaskActionSkip, "Go on without a task; needs --reason", succeeded),
		c.taskAction(types.TaskActionForce, "Count a task as succeeded; needs --reason", succeeded),
		c.taskAction(types.TaskActionStop, "Stop one task", ended),
		c.taskAction(types.TaskActionRerun, "Undo a task and run it again", succeeded))
}

func (c *cli) taskAction(action types.TaskAction, short string, asAsked func(types.Run) bool) *cobra.Command {
	var request types.TaskRequest
	cmd := c.controlVerb(control{
		use: string(action) + " RUN TASK", short: short, reason: &request.Reason, dryRun: &request.DryRun, asAsked: asAsked,
		send: func(ctx context.Context, args []string) (*http.Response, error) {
			return c.api().ControlTask(ctx, args[0], args[1], action, request)
		},
	})
	if action == types.TaskActionRerun {
		cmd.Flags().BoolVar(&request.Downstream, "downstream", false, "also rerun everything that consumed it, across commands")
		noUndoFlag(cmd, &request.NoUndo)
	}
	return cmd
}
