package app

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"time"

	"daybreak/server/batch"
	"daybreak/server/cluster"
	"daybreak/server/rest"
	"daybreak/server/store"
)

// What a standby tells the leader about a request that it passes on.
const (
	accountHeader = "Daybreak-Account" // set for a request from the standby's own socket
	clientHeader  = "Daybreak-Client"
	secureHeader  = "Daybreak-Secure"
)

const campaignPace = 500 * time.Millisecond

// peering is what one of several servers needs to follow another, or to be followed.
type peering struct {
	secure   *tls.Config
	listener net.Listener
}

// peerDoor takes the requests that standbys pass on while this server leads.
func (s *Server) peerDoor() (*door, error) {
	key, err := loadKey(s.folder.dir)
	if err != nil {
		return nil, err
	}
	if s.peering.secure, err = (cluster.Authority{Key: key}).PeerTLS(); err != nil {
		return nil, err
	}
	host, _, _ := net.SplitHostPort(s.config.Listen)
	if s.peering.listener, err = net.Listen("tcp", cmp.Or(s.config.PeerListen, net.JoinHostPort(host, "0"))); err != nil {
		return nil, fmt.Errorf("%w; name another address with --peer-listen HOST:PORT", err)
	}
	local, network := s.answer(true, false), s.answer(false, false)
	d := s.newDoor(tls.NewListener(s.peering.listener, s.peering.secure), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.RemoteAddr = r.Header.Get(clientHeader); r.Header.Get(secureHeader) == "" {
			r.TLS = nil
		}
		if account := r.Header.Get(accountHeader); account != "" {
			local.ServeHTTP(w, r.WithContext(rest.WithAccount(r.Context(), account)))
		} else {
			network.ServeHTTP(w, r)
		}
	}))
	d.drain = func(ctx context.Context) { _ = d.http.Shutdown(ctx) }
	return d, nil
}

// peerAddress is where the other servers find this one: where it listens or, if that is everywhere, where the database sees it.
func (s *Server) peerAddress(opened *store.Store) (string, error) {
	listening := s.peering.listener.Addr().(*net.TCPAddr)
	if !listening.IP.IsUnspecified() {
		return listening.String(), nil
	}
	host, err := opened.OwnAddress(s.ending)
	return net.JoinHostPort(cmp.Or(host, "127.0.0.1"), fmt.Sprint(listening.Port)), err
}

// standBy passes requests on to the leader until this server has the lease.
func (s *Server) standBy(opened *store.Store, address string) error {
	followed, unfollow := "", func() {}
	defer func() {
		s.proxy.Store(nil)
		unfollow()
	}()
	for {
		ctx, cancel := context.WithTimeout(s.ending, 2*store.LeaseLength)
		leads, leader, err := opened.Campaign(ctx, address, true)
		cancel()
		switch {
		case leads && err == nil:
			return nil
		case err == nil && leader == "":
			return store.ErrTaken
		case err == nil && leader != followed:
			unfollow()
			if unfollow, err = s.follow(leader); errors.Is(err, cluster.ErrForeign) {
				return fmt.Errorf("the leading server has another secret key; give this one the same secrets.key or $%s", keyVariable)
			}
			followed = leader
			s.config.Log.Info("standing by", "leader", leader)
		}
		s.markTried()
		select {
		case <-s.ending.Done():
			return s.ending.Err()
		case <-time.After(campaignPace):
		}
	}
}

// follow has requests passed on to a leader. Those under way end when it is followed no longer.
func (s *Server) follow(leader string) (unfollow func(), err error) {
	dialer := &tls.Dialer{NetDialer: &net.Dialer{Timeout: time.Second}, Config: s.peering.secure}
	transport := &http.Transport{DialTLSContext: dialer.DialContext, MaxIdleConnsPerHost: 32, DisableCompression: true}
	silent := rest.Starting(s.config.Log, func() error {
		return batch.Refuse(batch.KindUnavailable, batch.Say("standby.silent", "the leading server does not answer; another takes over within seconds"))
	})
	proxy := &httputil.ReverseProxy{
		Transport: transport, FlushInterval: -1, ErrorLog: s.httpLog(),
		ErrorHandler: func(w http.ResponseWriter, r *http.Request, _ error) { silent.ServeHTTP(w, r) },
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = "https", leader
			r.Out.Header["X-Forwarded-Proto"] = r.In.Header["X-Forwarded-Proto"]
			r.Out.Header.Set(accountHeader, rest.Account(r.In.Context()))
			r.Out.Header.Set(clientHeader, r.In.RemoteAddr)
			if r.Out.Header.Del(secureHeader); r.In.TLS != nil {
				r.Out.Header.Set(secureHeader, "true")
			}
		},
	}
	following, cancel := context.WithCancel(s.ending)
	s.proxy.Store(new(http.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { serveWithin(following, proxy, w, r) }))))
	conn, err := dialer.DialContext(following, "tcp", leader)
	if err == nil {
		_ = conn.Close()
	}
	return func() {
		cancel()
		transport.CloseIdleConnections()
	}, err
}

// keepLead renews the lease until ctx ends, or another server has it. A store that is down takes it from nobody.
func keepLead(ctx context.Context, opened *store.Store, address string) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(2 * campaignPace):
		}
		renewal, cancel := context.WithTimeout(ctx, store.LeaseLength)
		leads, _, err := opened.Campaign(renewal, address, false)
		if cancel(); err == nil && !leads {
			return store.ErrTaken
		}
	}
}

func resign(opened *store.Store) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = opened.Resign(ctx) // or the lease runs out
}
