package cluster

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Logs keeps finished logs in JetStream's object store, from which any server that comes to lead can read them.
type Logs struct{ hub *Hub }

// Logs is nil unless there are several servers.
func (h *Hub) Logs() *Logs {
	if h.broker != nil {
		return nil
	}
	return &Logs{h}
}

const logBucket = "daybreak-logs"

func (l *Logs) bucket(ctx context.Context) (jetstream.ObjectStore, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	bucket, err := l.hub.streams.ObjectStore(ctx, logBucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		return l.hub.streams.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: logBucket, Replicas: l.hub.replicas()})
	}
	return bucket, err
}

// Prepare makes the bucket while all nodes are up, which making it takes.
func (l *Logs) Prepare(ctx context.Context) {
	for _, err := l.bucket(ctx); err != nil && ctx.Err() == nil; _, err = l.bucket(ctx) {
		pause(ctx, time.Second)
	}
}

// patience is how long moving a log of this size may take.
func patience(size int64) time.Duration { return Silence + time.Duration(size>>20)*time.Second }

// Put stores an attempt's log.
func (l *Logs) Put(ctx context.Context, attempt int64, path string) error {
	bucket, err := l.bucket(ctx)
	if err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, patience(info.Size()))
	defer cancel()
	_, err = bucket.Put(ctx, jetstream.ObjectMeta{Name: strconv.FormatInt(attempt, 10)}, file)
	return err
}

// Fetch makes the file at path an attempt's whole log, if one is stored. This server may have none of it, or only
// what came while it led.
func (l *Logs) Fetch(ctx context.Context, attempt int64, path string) error {
	bucket, err := l.bucket(ctx)
	if err != nil {
		return err
	}
	name := strconv.FormatInt(attempt, 10)
	stored, err := bucket.GetInfo(ctx, name)
	if errors.Is(err, jetstream.ErrObjectNotFound) {
		return nil
	} else if own, missing := os.Stat(path); err != nil || missing == nil && uint64(own.Size()) == stored.Size {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, patience(int64(stored.Size)))
	defer cancel()
	object, err := bucket.Get(ctx, name)
	if err != nil {
		return err
	}
	defer object.Close()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "fetch")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = io.Copy(file, object)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// Delete removes an attempt's log.
func (l *Logs) Delete(ctx context.Context, attempt int64) error {
	bucket, err := l.bucket(ctx)
	if err == nil {
		err = bucket.Delete(ctx, strconv.FormatInt(attempt, 10))
	}
	if errors.Is(err, jetstream.ErrObjectNotFound) {
		return nil
	}
	return err
}
