package runner

import (
	"context"
	"io"
	"slices"
	"sync/atomic"
	"time"
)

// relay is an agent's work on one connection to a server. It shows the server this machine's runners as one.
type relay struct {
	server *wire[request, reply]
	host   *Host
	given  atomic.Pointer[setup] // the server's latest
	logs   *shipper

	current *Link
	older   map[*Link]*Hello
}

// Relay connects a server to this machine's runners until the connection or ctx ends. Tasks outlive it.
func Relay(ctx context.Context, config Config, stream io.ReadWriteCloser) error {
	r := &relay{server: newWire[request, reply](stream), older: map[*Link]*Hello{}}
	defer r.server.close()
	defer context.AfterFunc(ctx, r.server.close)()
	early, err := r.server.receive()
	if err != nil {
		return err
	}
	r.given.Store(early[0].Setup)
	config.given, config.answered = r.given.Load, func(a *answer) { r.server.send(reply{Answer: a}) }
	r.host = Open(config)
	defer r.host.Close()
	r.logs = newShipper(r.host.Data(), r.server.send)

	requests, broken, ended := make(chan []request), make(chan error, 1), make(chan struct{})
	defer close(ended)
	go func() {
		for received, err := early, error(nil); ; received, err = r.server.receive() {
			if err != nil {
				broken <- err
				return
			}
			select {
			case requests <- received:
			case <-ended:
				return
			}
		}
	}()
	var taking <-chan []request // requests wait until there is a runner
	var tail <-chan time.Time
	for {
		if tail == nil && r.logs.busy() {
			tail = time.After(tailEvery)
		}
		select {
		case err := <-broken:
			return err
		case <-ctx.Done():
			return ctx.Err()
		case <-tail:
			tail = nil
			r.logs.shipAll()
		case received := <-taking:
			r.pass(received)
		case report := <-r.host.Reports():
			if report.Down && report.Link == r.current {
				return nil // the next connection greets the server anew
			}
			if r.report(report); r.current != nil {
				taking = requests
			}
		}
	}
}

// report passes a runner's news on. Results wait for their logs, and everything for the current runner's Hello.
func (r *relay) report(report Report) {
	switch hello := report.Hello; {
	case hello != nil && hello.Current:
		for _, older := range r.older {
			hello.Older = append(hello.Older, *older)
		}
		r.current = report.Link
		r.server.send(reply{Hello: hello})
		r.logs.open(hello)
	case hello != nil:
		r.older[report.Link] = hello
	case report.Down:
		if r.current != nil {
			delete(r.older, report.Link)
		}
	case report.Trouble != nil || report.Recovered:
		r.server.send(reply{Health: &health{Trouble: report.Trouble}})
	}
	r.logs.take(report.Events, report.Results)
}

func (r *relay) pass(requests []request) {
	for _, q := range requests {
		switch {
		case q.Setup != nil:
			r.given.Store(q.Setup)
			r.host.Refresh()
			continue
		case q.Logged != nil:
			r.logs.logged(*q.Logged)
			continue
		case q.Start != nil:
			r.logs.started(q.Start)
		case q.Ack != nil || q.Stop != nil:
			r.logs.acknowledged(q.Ack)
			for link := range r.older {
				link.wire.send(request{Ack: slices.Clone(q.Ack), Stop: q.Stop})
			}
		}
		r.current.wire.send(q)
	}
}
