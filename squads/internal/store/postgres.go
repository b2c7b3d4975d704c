package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"

	"squadls/internal/atomicfile"
	"squadls/internal/fault"
)

const (
	schema         = "squadls"
	connections    = 8
	connectTimeout = 10 * time.Second
)

func openPostgres(ctx context.Context, home, url string) (*Store, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, fault.BadConfig.Errorf("database.url, or SQUADLS_DATABASE_URL if that is set, is not a Postgres URL: %w", err) // pgx hides the password.
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = connections
	}
	c := config.ConnConfig
	if c.ConnectTimeout == 0 {
		c.ConnectTimeout = connectTimeout
	}
	c.RuntimeParams["search_path"] = schema
	// A machine that sleeps in a transaction must not keep its locks.
	c.RuntimeParams["idle_in_transaction_session_timeout"] = "5s"
	owner, err := homeID(home)
	if err != nil {
		return nil, err
	}
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintf("postgres://%s@%s:%d/%s", c.User, c.Host, c.Port, c.Database)
	return &Store{DB: stdlib.OpenDBFromPool(pool), Pool: pool, Name: name, owner: owner + ":"}, nil
}

// HasUsedPostgres reports whether any of a home's tasks may be in a shared database.
func HasUsedPostgres(home string) bool {
	_, err := os.Stat(filepath.Join(home, "id"))
	return !errors.Is(err, fs.ErrNotExist)
}

// homeID returns the name under which a home's tasks are kept in a shared database.
func homeID(home string) (id string, err error) {
	path := filepath.Join(home, "id")
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		data = []byte(rand.Text() + "\n")
		err = atomicfile.Write(path, data, 0o600)
	}
	return strings.TrimSpace(string(data)), err
}

// migratingPostgres locks on a connection outside the pool, which fn may need whole.
func (s *Store) migratingPostgres(ctx context.Context, fn func() error) error {
	conn, err := pgx.ConnectConfig(ctx, s.Pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx)) // The lock goes with the connection.
	// Waiting in a statement would stall an index that the holder builds concurrently.
	for locked := false; ; time.Sleep(10 * time.Millisecond) {
		if err := conn.QueryRow(ctx, `SELECT pg_try_advisory_lock(hashtextextended('squadls migration', 0))`).Scan(&locked); err != nil {
			return err
		}
		if locked {
			break
		}
	}
	var exists bool
	if err = conn.QueryRow(ctx, `SELECT to_regnamespace($1) IS NOT NULL`, schema).Scan(&exists); err == nil && !exists {
		_, err = conn.Exec(ctx, `CREATE SCHEMA `+schema)
	}
	if err != nil {
		return err
	}
	return fn()
}

func channel(topic string) string { return fmt.Sprintf("squadls_%.12x", sha256.Sum256([]byte(topic))) }

// Notify wakes those on any machine who listen to a topic, once the transaction is committed.
func (q Queries) Notify(ctx context.Context, topic string) error {
	if q.store.Pool == nil {
		return nil
	}
	return q.exec(ctx, `SELECT pg_notify($1, '')`, channel(topic))
}

// Listen calls wake whenever there may be news of a topic, until ctx ends. It
// outlasts the loss of its connection. It needs Postgres.
func (s *Store) Listen(ctx context.Context, topic string, wake func()) {
	for ctx.Err() == nil {
		if conn, err := pgx.ConnectConfig(ctx, s.Pool.Config().ConnConfig); err == nil {
			for _, err = conn.Exec(ctx, "LISTEN "+channel(topic)); err == nil; _, err = conn.WaitForNotification(ctx) {
				wake() // The first time, for what was missed while nobody listened.
			}
			_ = conn.Close(ctx) // It is broken, or no longer wanted.
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
}
