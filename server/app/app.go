// Package app wires the services into a server on a data folder, and connects the command line to it, starting a
// temporary server where none runs. It holds no rule of runs or definitions and parses no flags.
package app

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"daybreak/server/batch"
	"daybreak/server/rest"
	"daybreak/server/store"
)

// Config describes a server. Only Data is required.
type Config struct {
	Data            string
	DB              string // a PostgreSQL URL; empty for the store that the folder remembers, or SQLite in a new one
	Listen          string // host:port; empty for the socket alone
	TLSCert, TLSKey string // PEM files
	Version         string
	Executable      string // the binary that becomes the runner; by default this one
	Clock           clockwork.Clock
	Zone            *time.Location
	Log             *slog.Logger

	temporary bool
}

func (c Config) withDefaults() Config {
	if c.Clock == nil {
		c.Clock = clockwork.NewRealClock()
	}
	c.Zone = cmp.Or(c.Zone, time.Local)
	c.Log = cmp.Or(c.Log, slog.New(slog.DiscardHandler))
	return c
}

// Server is a running server.
type Server struct {
	URL string // of the TCP listener

	config Config
	folder *folder
	guests *guests
	stop   context.CancelFunc
	ending context.Context // done once the server has been told to stop

	services *services // set before open is closed
	open     chan struct{}
	tried    chan struct{}         // closed after the first try to open the store
	outage   atomic.Pointer[error] // why the store is not open

	done    chan struct{}
	err     error
	running int
}

// Start takes the data folder and serves until ctx ends. If the store is down, the server answers 503 until it is back.
func Start(ctx context.Context, config Config) (*Server, error) {
	s := &Server{config: config.withDefaults(), guests: newGuests(), open: make(chan struct{}), tried: make(chan struct{}), done: make(chan struct{})}
	s.ending, s.stop = context.WithCancel(ctx)
	doors, err := s.listen(ctx)
	if err != nil {
		s.stop()
		return nil, err
	}
	go func() {
		s.err = s.run(doors)
		close(s.done)
	}()
	<-s.tried
	if s.ending.Err() != nil {
		if _, err := s.Wait(); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Wait returns when the server has ended and let go of its folder, with the number of tasks that it left running.
func (s *Server) Wait() (running int, err error) {
	<-s.done
	return s.running, s.err
}

// SetupLink waits for the store, and gives the address at which to create the first admin, if there is none.
func (s *Server) SetupLink() string {
	select {
	case <-s.open:
	case <-s.done:
		return ""
	}
	if code := s.services.setupCode; code != "" {
		return s.URL + "/setup#" + code
	}
	return ""
}

func (s *Server) run(doors []*door) error {
	defer s.folder.release()
	defer s.stop()
	for _, door := range doors {
		go door.serve()
	}
	err := s.openServices()
	if err == nil {
		select {
		case <-s.ending.Done():
		case <-s.services.failed:
		}
	}
	s.stop()
	// Requests end before the services that answer them.
	var closing sync.WaitGroup
	for _, door := range doors {
		closing.Go(door.close)
	}
	closing.Wait()
	if err == nil {
		for _, count := range s.services.dispatch.Running() {
			s.running += count
		}
		err = s.services.close()
	}
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// openServices tries until the store is up. A temporary server has a person waiting, so it tries once.
func (s *Server) openServices() error {
	tried := sync.OnceFunc(func() { close(s.tried) })
	defer tried()
	for pause := 100 * time.Millisecond; ; pause = min(2*pause, 2*time.Second) {
		err := s.tryOpen()
		if err == nil {
			close(s.open)
			return nil
		}
		before := s.outage.Swap(&err)
		if !batch.IsKind(err, batch.KindUnavailable) || s.config.temporary {
			s.stop()
			return errors.Join(err, s.folder.forgetUnusedStore())
		}
		if before == nil || (*before).Error() != err.Error() {
			s.config.Log.Warn("waiting for the store", "error", err)
		}
		tried()
		select {
		case <-time.After(pause):
		case <-s.ending.Done():
			return s.ending.Err()
		}
	}
}

func (s *Server) tryOpen() error {
	opened, err := store.Open(s.ending, store.Config{Dir: s.folder.dir, URL: s.folder.storeURL})
	if err != nil {
		return err
	}
	if err := s.folder.confirmStore(); err != nil {
		return errors.Join(err, opened.Close())
	}
	s.services, err = wire(s.ending, s.config, s.folder.dir, opened)
	return err
}

// answer passes requests to the services once they exist, and until then says why they do not.
func (s *Server) answer(pick func(*services) http.Handler) http.Handler {
	starting := rest.Starting(s.config.Log, func() error { return *s.outage.Load() })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		<-s.tried
		select {
		case <-s.open:
		default:
			starting.ServeHTTP(w, r)
			return
		}
		if holdsOpen(r) {
			ctx, cancel := context.WithCancel(r.Context())
			defer cancel()
			defer context.AfterFunc(s.ending, cancel)()
			r = r.WithContext(ctx)
		}
		pick(s.services).ServeHTTP(w, r)
	})
}

// holdsOpen tells whether a request lasts until something happens. Those are cut short when the server stops;
// the others are finished.
func holdsOpen(r *http.Request) bool {
	query := r.URL.Query()
	return r.Method == http.MethodGet && (query.Has("wait") || query.Has("follow") || r.URL.Path == "/api/v1/events")
}
