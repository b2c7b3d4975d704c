package tasks

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"squadls/internal/fault"
	"squadls/squads"
	"squadls/squads/internal/store"
)

// DatabaseVariable names the environment variable that overrides database.url.
const DatabaseVariable = "SQUADLS_DATABASE_URL"

// passwordVariable is where Postgres clients look for a password that the URL lacks.
const passwordVariable = "PGPASSWORD"

// DatabaseSettings is the [database] table of the config.
type DatabaseSettings struct {
	URL string `toml:"url"`
}

// ledger returns the database that the config names now. It opens that on first use, and anew if its file has gone.
func (c *Client) ledger(ctx context.Context) (ledger, error) {
	url := c.options.Database()
	c.mu.Lock()
	defer c.mu.Unlock()
	l, open := c.ledgers[url]
	replaced := open && l.Replaced()
	if replaced {
		c.retired = append(c.retired, l)
		delete(c.ledgers, url)
	}
	if url != c.url || replaced {
		close(c.switched)
		c.url, c.switched = url, make(chan struct{})
	}
	if open && !replaced {
		return l, l.Current(ctx)
	}
	l, err := openLedger(ctx, c.options, url)
	if err != nil {
		return l, err
	}
	c.ledgers[url] = l
	return l, nil
}

// whileOn returns a context that ends when the config no longer names a database.
func (c *Client) whileOn(ctx context.Context, l ledger) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ledgers[c.url].Store != l.Store {
		cancel()
	}
	go func(switched <-chan struct{}) {
		defer cancel()
		select {
		case <-switched:
		case <-ctx.Done():
		}
	}(c.switched)
	return ctx, cancel
}

// Close releases the database. Tasks go on.
func (c *Client) Close() (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, lender := range c.lenders {
		lender.close()
	}
	for _, l := range slices.AppendSeq(c.retired, maps.Values(c.ledgers)) {
		err = errors.Join(err, l.Close())
	}
	return err
}

func (c *Client) find(ctx context.Context, id string) (ledger, record, error) {
	l, err := c.ledger(ctx)
	if err != nil {
		return l, record{}, err
	}
	r, err := l.get(ctx, id)
	if err == nil && r.scope() != l.Scope(r.Root) {
		err = fault.NotFound.Errorf("task %s was delegated from another machine or squadls home, and only there can it be seen", strings.TrimSpace(id))
	}
	return l, r, err
}

// Squads returns the squads of the home.
func (c *Client) Squads() squads.Registry {
	return squads.Registry{Home: c.options.Home, Workspace: c.options.Workspace, Open: func(ctx context.Context) (*store.Store, error) {
		l, err := c.ledger(ctx)
		return l.Store, err
	}}
}

// CheckDatabase opens the database, tests its integrity and returns its name.
func (c *Client) CheckDatabase(ctx context.Context) (name string, err error) {
	l, err := c.ledger(ctx)
	if err != nil {
		return "", err
	}
	if err := l.Verify(ctx); err != nil {
		return l.Name, fmt.Errorf("the database %s is damaged: %w", l.Name, err)
	}
	return l.Name, nil
}
