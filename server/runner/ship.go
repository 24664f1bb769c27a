package runner

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"daybreak/server/batch"
	"daybreak/server/runner/tasklog"
)

const (
	chunkSize = 256 << 10
	// keepStrays is how long an agent keeps a log that no server has asked it to drop.
	keepStrays = 7 * 24 * time.Hour
)

// shipper sends an agent's logs to the server as they grow, one chunk of each at a time. It holds a result back until
// the server has the whole log, and removes the agent's copy once the result is recorded.
type shipper struct {
	data    string
	send    func(...reply)
	opened  bool
	early   []reply // from before the server has been greeted
	growing map[int64]*shipment
	sent    map[int64]int64 // attempts whose final result has been sent, by Seq
}

type shipment struct {
	offset   int64 // how much the server has
	underWay bool
	final    bool // the chunk under way is the last
	results  []batch.Result
}

func newShipper(data string, send func(...reply)) *shipper {
	return &shipper{data: data, send: send, growing: map[int64]*shipment{}, sent: map[int64]int64{}}
}

func (s *shipper) busy() bool { return len(s.growing) > 0 }

// open takes up what was running before this connection. The server says so if it has less of a log than there is.
func (s *shipper) open(hello *Hello) {
	known := hello.Known
	for _, older := range hello.Older {
		known = slices.Concat(known, older.Known)
	}
	needed := map[string]bool{}
	for _, ticket := range known {
		s.growing[ticket.Attempt] = &shipment{offset: max(s.size(ticket.Attempt)-1, 0)}
		needed[tasklog.Path(s.data, ticket.Attempt)] = true
	}
	_ = filepath.Walk(filepath.Join(s.data, "logs"), func(path string, info fs.FileInfo, err error) error {
		if err == nil && !needed[path] && time.Since(info.ModTime()) > keepStrays {
			_ = os.Remove(path) // a folder goes only if it is empty
		}
		return nil
	})
	s.opened = true
	for _, r := range s.early {
		if r.Result != nil {
			s.take(nil, []batch.Result{*r.Result})
		} else {
			s.send(r)
		}
	}
}

func (s *shipper) size(attempt int64) int64 {
	info, err := os.Stat(tasklog.Path(s.data, attempt))
	if err != nil {
		return 0
	}
	return info.Size()
}

func (s *shipper) started(jobs []batch.Job) {
	for _, job := range jobs {
		s.growing[job.Attempt] = &shipment{}
		if job.Try > 1 {
			s.growing[job.Attempt].offset = s.size(job.Attempt)
		}
	}
}

func (s *shipper) take(events []batch.Event, results []batch.Result) {
	for i := range events {
		if s.opened {
			s.send(reply{Event: &events[i]})
		} else {
			s.early = append(s.early, reply{Event: &events[i]})
		}
	}
	for i, result := range results {
		if !s.opened {
			s.early = append(s.early, reply{Result: &results[i]})
			continue
		}
		if s.growing[result.Attempt] == nil {
			s.growing[result.Attempt] = &shipment{}
		}
		shipment := s.growing[result.Attempt]
		shipment.results = append(shipment.results, result)
		s.ship(result.Attempt, shipment)
	}
}

func (s *shipper) shipAll() {
	for attempt, shipment := range s.growing {
		s.ship(attempt, shipment)
	}
}

func (s *shipper) ship(attempt int64, shipment *shipment) {
	size, ended := s.size(attempt), len(shipment.results) > 0
	switch {
	case shipment.underWay:
		return
	case ended && size == 0:
		s.release(attempt, shipment)
		return
	case size < shipment.offset: // the log was cut to its limit
		shipment.offset = 0
	case size == shipment.offset && !ended:
		return
	}
	log, text := tasklog.NewReader(s.data, attempt), new(bytes.Buffer)
	defer log.Close()
	reached, err := log.Copy(text, shipment.offset, shipment.offset+chunkSize)
	shipment.underWay, shipment.final = true, ended && (reached >= size || err != nil)
	s.send(reply{Log: &logChunk{Attempt: attempt, Offset: shipment.offset, Text: text.Bytes(), Last: shipment.final}})
}

func (s *shipper) logged(receipt logReceipt) {
	shipment := s.growing[receipt.Attempt]
	if shipment == nil {
		return
	}
	shipment.underWay, shipment.offset = false, receipt.Size
	switch {
	case receipt.Failed: // the next look at the logs tries again
	case shipment.final && receipt.Whole:
		s.release(receipt.Attempt, shipment)
	default:
		s.ship(receipt.Attempt, shipment)
	}
}

func (s *shipper) release(attempt int64, shipment *shipment) {
	delete(s.growing, attempt)
	for i, result := range shipment.results {
		if shipment.offset > 0 && result.Outcome != batch.NotYet && !result.Lingering {
			s.sent[result.Seq] = attempt
		}
		s.send(reply{Result: &shipment.results[i]})
	}
}

func (s *shipper) acknowledged(seqs []int64) {
	for _, seq := range seqs {
		if attempt, found := s.sent[seq]; found {
			delete(s.sent, seq)
			_ = os.Remove(tasklog.Path(s.data, attempt)) // or it goes as a stray
		}
	}
}
