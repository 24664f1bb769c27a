package store

import (
	"context"
	"database/sql"
	"time"
)

// LeaseLength is how long one of several servers leads after it last said so, by the database's clock.
const LeaseLength = 5 * time.Second

const databaseNow = "(extract(epoch FROM clock_timestamp()) * 1000000)::bigint"

// Campaign renews this server's lease or, with take, takes one that has run out. It gives the leader's address.
// Taking it begins a new epoch, so from then on no commit of the former leader succeeds.
func (s *Store) Campaign(ctx context.Context, address string, take bool) (leads bool, leader string, err error) {
	err = s.writeSQL(ctx, func(tx *sql.Tx) error {
		// The advisory lock is not to be had while a server without a lease dispatches.
		_, err := tx.ExecContext(ctx, `UPDATE leader SET epoch = epoch + (owner <> $1)::int, owner = $1, address = $2, expires = `+databaseNow+` + $3
			WHERE owner = $1 OR $4 AND expires < `+databaseNow+` AND pg_try_advisory_xact_lock_shared(`+leaderLock+`)`,
			s.owner, address, LeaseLength.Microseconds(), take)
		if err != nil {
			return err
		}
		return tx.QueryRowContext(ctx, "SELECT owner = $1, address FROM leader", s.owner).Scan(&leads, &leader)
	})
	return leads, leader, err
}

// Resign lets a standby take over at once.
func (s *Store) Resign(ctx context.Context) error {
	return s.writeSQL(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, "UPDATE leader SET expires = 0 WHERE owner = $1", s.owner)
		return err
	})
}

// OwnAddress gives the address from which the database sees this server connect, or "" over a Unix socket.
func (s *Store) OwnAddress(ctx context.Context) (address string, err error) {
	err = s.read(ctx).Raw("SELECT coalesce(host(inet_client_addr()), '')").Scan(&address).Error
	return address, err
}
