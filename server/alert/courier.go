package alert

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"daybreak/api/types"
	"daybreak/server/store"
)

const (
	largestDigest = 50000
	mostNotices   = 100
)

// courier delivers one channel's alerts, a message at a time.
type courier struct {
	service *Service
	channel string
	wake    chan struct{}
	started sync.Once

	mu      sync.Mutex
	newest  int64         // the newest pending alert that it has heard of
	notices []types.Alert // undelivered alerts about the server, which are not in the store
	heard   time.Time     // when either last grew

	// The rest belongs to run.
	pace      pace
	delivered int64          // every alert up to this id has been sent
	failedOn  *types.Channel // the definition with which the last try failed
	// What has been sent but is still to be recorded, because the store was down. It must not be sent again.
	unrecorded  *store.AlertTry
	sentNotices []types.Alert
}

func (c *courier) announce(newest int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if newest > c.newest {
		c.newest, c.heard = newest, c.service.Clock.Now()
		nudge(c.wake)
	}
}

func (c *courier) notice(alert types.Alert) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.notices, c.heard = append(c.notices, alert), alert.CreatedAt
	c.notices = c.notices[max(len(c.notices)-mostNotices, 0):]
	nudge(c.wake)
}

// run sleeps until there is something to send and the pace allows it.
func (c *courier) run(ctx context.Context, closing <-chan struct{}) {
	clock := c.service.Clock
	for {
		var due <-chan time.Time
		if at, pending := c.next(); pending {
			if !at.After(clock.Now()) {
				c.try(ctx)
				continue
			}
			due = clock.After(clock.Until(at))
		}
		select {
		case <-c.wake:
		case <-due:
		case <-closing:
			if _, pending := c.next(); pending && c.pace.failures == 0 {
				c.try(ctx)
			}
			return
		}
	}
}

// next tells whether there is work, and when it is due.
func (c *courier) next() (time.Time, bool) {
	c.mu.Lock()
	heard, pending := c.heard, c.newest > c.delivered || len(c.notices) > 0
	c.mu.Unlock()
	if !pending && c.unrecorded == nil && len(c.sentNotices) == 0 {
		return time.Time{}, false
	}
	if c.pace.failures > 0 && c.failedOn != c.service.Definitions().Channels[c.channel] {
		c.pace = pace{}
	}
	return c.pace.due(c.service.Clock.Now(), heard), true
}

// try sends all that is pending as one message.
func (c *courier) try(ctx context.Context) {
	s := c.service
	stored, storeErr := c.load(ctx)
	c.mu.Lock()
	notices := c.notices
	c.notices = nil
	c.mu.Unlock()
	if len(stored)+len(notices) == 0 {
		c.pace.postpone(s.Clock.Now(), storeErr != nil)
		return
	}

	channel, err := s.Definitions().Channels[c.channel], unknownChannel(c.channel)
	if channel != nil {
		err = s.send(ctx, channel, slices.Concat(notices, stored))
	}
	try := store.AlertTry{Channel: c.channel}
	if err != nil {
		try.Error = err.Error()
		s.Log.Warn("an alert was not delivered", "channel", c.channel, "error", err)
	}
	if _, partly := errors.AsType[partialError](err); err == nil || partly {
		try.DeliveredAt = s.Clock.Now()
		c.pace.sent(try.DeliveredAt)
	} else {
		c.failedOn = channel
		c.pace.failed(s.Clock.Now(), err)
	}
	c.settle(ctx, try, stored, notices)
	_ = c.record(ctx) // repeated by the next try
}

// load reads the pending alerts, unless the last delivery still cannot be recorded.
func (c *courier) load(ctx context.Context) ([]types.Alert, error) {
	if err := c.record(ctx); err != nil {
		return nil, err
	}
	c.mu.Lock()
	newest := c.newest
	c.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, storeRetry)
	defer cancel()
	alerts, err := c.service.Store.Undelivered(ctx, c.channel, largestDigest)
	if err != nil {
		return nil, err
	}
	if len(alerts) == 0 {
		c.delivered = newest
	}
	return alerts, nil
}

// settle notes a try's outcome for the alerts that it took.
func (c *courier) settle(ctx context.Context, try store.AlertTry, stored, notices []types.Alert) {
	delivered := !try.DeliveredAt.IsZero()
	if len(stored) > 0 {
		try.Through = stored[len(stored)-1].ID
		c.unrecorded = &try
		if delivered {
			c.delivered = try.Through
		}
	}
	for i := range notices {
		notices[i].Tries++
		notices[i].DeliveredAt, notices[i].Error = try.DeliveredAt, try.Error
	}
	if delivered {
		c.sentNotices = append(c.sentNotices, notices...)
		return
	}
	// In the store they are seen to be pending, and outlast a restart.
	ctx, cancel := context.WithTimeout(ctx, storeRetry)
	defer cancel()
	if len(notices) > 0 && c.service.Store.AddAlerts(ctx, notices...) == nil {
		c.service.Wake()
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.notices = append(notices, c.notices...)
}

func (c *courier) record(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, storeRetry)
	defer cancel()
	if c.unrecorded != nil {
		if err := c.service.Store.RecordAlertTry(ctx, *c.unrecorded); err != nil {
			return err
		}
		c.unrecorded = nil
	}
	if len(c.sentNotices) > 0 {
		if err := c.service.Store.AddAlerts(ctx, c.sentNotices...); err != nil {
			return err
		}
		c.sentNotices = nil
	}
	return nil
}
