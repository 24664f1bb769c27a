package dispatch

import (
	"context"
	"slices"
	"strings"

	"daybreak/api/types"
	"daybreak/server/batch"
	"daybreak/server/plan"
)

// Feeds gives a feed's files for a date whose items agree with the given ones. Lists that the feed lacks do not count.
// It is called under the dispatcher's lock.
type Feeds func(ctx context.Context, feed, date string, items map[string]string) ([]batch.Delivery, error)

func (d *Dispatcher) files(ctx context.Context, gate plan.Gate) (plan.Answer, error) {
	feed, items := gate.Feed()
	files, err := d.config.Feeds(ctx, feed, gate.From, items)
	if err != nil && !batch.IsKind(err, batch.KindUnavailable) {
		return unmet(batch.MessageOf(err))
	}
	return plan.Delivered(files), err
}

// FileChanged tells the tasks that wait for a feed's file that its state has changed. It does not block.
func (d *Dispatcher) FileChanged(feed, date string, items map[string]string) {
	d.post(func() { d.plan.FileChanged(feed, date, items) })
}

// Redeliver marks stale what consumed a file, such as loans[0101], and then has save accept its new delivery.
// No task starts in between. A crash there leaves stale results and the old delivery, so nothing is passed over.
func (d *Dispatcher) Redeliver(ctx context.Context, file, date string, dryRun bool, save func() error) (steps []types.Step, err error) {
	feed, _, _ := strings.Cut(file, "[")
	var saved error
	err = d.round(ctx, func() error {
		consumers, err := d.consumersOf(ctx, plan.FeedSource(feed), date, 0)
		if err == nil {
			consumers = slices.DeleteFunc(consumers, func(c plan.Consumer) bool { return c.Needed != file })
			steps, err = d.plan.Redeliver(consumers, plan.Request{DryRun: dryRun, Consumers: d.consumers(ctx)})
		}
		return err
	}, func() {
		if !dryRun {
			saved = save()
			d.plan.FileChanged(feed, date, nil)
		}
	})
	if err == nil {
		err = saved
	}
	return steps, err
}
