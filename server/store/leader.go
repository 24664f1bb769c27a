package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"

	"daybreak/api/types"
)

// ErrTaken means that another server dispatches from this store.
var ErrTaken = errors.New("another server is dispatching from this store; stop it first")

const leaderLock = "hashtext('daybreak leader ' || current_schema())"

// Leader is the one dispatcher's hold on a store. On SQLite the lock of the data folder keeps a second one out; on
// PostgreSQL an advisory lock does, and the epoch refuses the writes of one that has lost the lock without knowing.
type Leader struct {
	store    *Store
	owner    string
	epoch    int64
	lock     *sql.Conn
	prepared prepared
}

// Term is what a leader takes over.
type Term struct {
	LastRun, LastAttempt int64
	Pause                types.Pause
}

// Leader gives a hold that is yet to be claimed. It is for one goroutine at a time.
func (s *Store) Leader() *Leader {
	return &Leader{store: s, owner: s.owner}
}

// Claim begins a new epoch, at the start and after a failed commit. It waits for any commit that is still in doubt.
func (l *Leader) Claim(ctx context.Context) (term Term, err error) {
	if err := l.takeLock(ctx); err != nil {
		return term, err
	}
	var epoch int64
	var pause string
	err = l.store.writeSQL(ctx, func(tx *sql.Tx) error {
		return tx.QueryRowContext(ctx, `UPDATE leader SET epoch = epoch + 1, owner = $1, address = CASE WHEN $2 THEN '' ELSE address END WHERE owner = $1 OR $2
			RETURNING epoch, last_run, last_attempt, pause`, l.owner, l.epoch == 0 && !l.store.shared).Scan(&epoch, &term.LastRun, &term.LastAttempt, &pause)
	})
	if errors.Is(err, sql.ErrNoRows) {
		return term, ErrTaken
	} else if err != nil {
		return term, err
	}
	l.epoch = epoch
	return term, fromJSON(pause, &term.Pause)
}

func (l *Leader) takeLock(ctx context.Context) (err error) {
	if l.store.kind != Postgres || l.lock != nil && l.lock.PingContext(ctx) == nil {
		return nil
	}
	l.dropLock()
	if l.lock, err = l.store.reader.Conn(ctx); err != nil {
		return classify(err)
	}
	// The session of a server that was killed takes a moment to end.
	take := "pg_advisory_lock"
	if l.store.shared { // the lease picks among several servers; this only keeps out one that has no lease
		take += "_shared"
	}
	_, err = l.lock.ExecContext(ctx, "SET lock_timeout = '3s'; SELECT "+take+"("+leaderLock+")")
	if err == nil {
		return nil
	}
	if l.dropLock(); unavailable(err) {
		return classify(err)
	}
	var owner string
	if failure := l.store.read(ctx).Raw("SELECT owner FROM leader").Scan(&owner).Error; failure != nil || owner == l.owner {
		return errors.Join(failure, err) // our own earlier session still holds it
	}
	return ErrTaken
}

// dropLock ends the lock's session, which must not go back to the pool.
func (l *Leader) dropLock() {
	if l.lock != nil {
		_ = l.lock.Raw(func(any) error { return driver.ErrBadConn })
		l.lock = nil
	}
}

// Release lets another server claim the store.
func (l *Leader) Release() {
	l.dropLock()
	_ = l.closeStatements() // nothing is lost by them
}
