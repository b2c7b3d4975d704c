package wikitools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"squadls/internal/atomicfile"
	"squadls/internal/fault"
	"squadls/internal/trash"
)

// Restore brings back the latest version of a page that is in the trash. The
// present one goes there in turn.
func (s Source) Restore(ctx context.Context, page string) (Change, error) {
	return s.change(ctx, "restore", page, func(p *place) error {
		for _, kept := range trash.Places(s.Home, p.Path) {
			content, err := os.ReadFile(kept)
			if err == nil {
				if err = p.put(string(content)); p.Status != "unchanged" {
					p.Status = "restored"
				}
			}
			if !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		return fault.NotFound.Errorf("%s has no version of it; only wiki_write and wiki_delete put pages there", trash.Folder(s.Home))
	})
}

// keepOld copies the present version to the trash.
func (p *place) keepOld() error {
	content, err := p.root.ReadFile(p.target)
	if err != nil {
		return err
	}
	p.Trash = trash.Place(p.home, p.Path)
	if err = os.MkdirAll(filepath.Dir(p.Trash), 0o700); err == nil {
		err = atomicfile.Write(p.Trash, content, 0o600)
	}
	if err != nil {
		return fmt.Errorf("the page is as it was, because its old version cannot go to the trash: %w", err)
	}
	return nil
}
