package app

import (
	"context"
	"net"
	"net/http"

	"daybreak/server/rest"
	"daybreak/server/store"
)

// blank answers for a folder that has no data, from an empty store in this process's memory.
type blank struct {
	services *services
	http     *http.Server
}

func openBlank(ctx context.Context, config Config) (*blank, error) {
	memory, err := store.OpenMemory(ctx)
	if err != nil {
		return nil, err
	}
	config.temporary = true
	wired, err := wire(ctx, config, "", memory)
	if err != nil {
		return nil, err
	}
	return &blank{services: wired, http: &http.Server{Handler: wired.local, ConnContext: rest.NotePeer}}, nil
}

func (b *blank) dial() (net.Conn, error) {
	near, far := net.Pipe()
	_ = b.http.Serve(&oneConnection{conn: far}) // returns at once, and serves the connection in the background
	return near, nil
}

func (b *blank) close() {
	_ = b.http.Close()
	_ = b.services.close()
}

// oneConnection is a listener that has already accepted all that it will.
type oneConnection struct {
	conn  net.Conn
	taken bool
}

func (l *oneConnection) Accept() (net.Conn, error) {
	if l.taken {
		return nil, net.ErrClosed
	}
	l.taken = true
	return l.conn, nil
}

func (l *oneConnection) Close() error { return nil }

func (l *oneConnection) Addr() net.Addr { return l.conn.LocalAddr() }
