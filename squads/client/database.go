package client

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"squadls/squads/internal/taskstore"
	"squadls/squads/settings"
)

// databases holds those that the config has named while the client runs.
type databases struct {
	source settings.Source

	mu       sync.Mutex
	open     map[string]taskstore.Store // by URL; an earlier one may still be in use
	retired  []taskstore.Store          // their files have been deleted
	url      string
	switched chan struct{} // closes when the config names another
}

// current returns the database that the config names now. It opens that on first use, and anew if its file has gone.
func (d *databases) current(ctx context.Context) (taskstore.Store, error) {
	url := d.source.Database()
	d.mu.Lock()
	defer d.mu.Unlock()
	s, open := d.open[url]
	replaced := open && s.DB.Replaced()
	if replaced {
		d.retired = append(d.retired, s)
		delete(d.open, url)
	}
	if url != d.url || replaced {
		close(d.switched)
		d.url, d.switched = url, make(chan struct{})
	}
	if open && !replaced {
		return s, s.DB.Current(ctx)
	}
	s, err := taskstore.Open(ctx, d.source, url)
	if err == nil {
		d.open[url] = s
	}
	return s, err
}

// whileCurrent returns a context that ends when the config no longer names a database.
func (d *databases) whileCurrent(ctx context.Context, s taskstore.Store) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.open[d.url].DB != s.DB {
		cancel()
	}
	go func(switched <-chan struct{}) {
		defer cancel()
		select {
		case <-switched:
		case <-ctx.Done():
		}
	}(d.switched)
	return ctx, cancel
}

func (d *databases) close() (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, s := range slices.AppendSeq(d.retired, maps.Values(d.open)) {
		err = errors.Join(err, s.DB.Close())
	}
	return err
}

// CheckDatabase opens the database, tests its integrity and returns its name.
func (c *Client) CheckDatabase(ctx context.Context) (name string, err error) {
	s, err := c.databases.current(ctx)
	if err != nil {
		return "", err
	}
	if err := s.DB.Verify(ctx); err != nil {
		return s.DB.Name, fmt.Errorf("the database %s is damaged: %w", s.DB.Name, err)
	}
	return s.DB.Name, nil
}
