package wikitools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"squadls/internal/atomicfile"
	"squadls/internal/fault"
)

// Each old version has a folder of its own, trash/TIME/pages/…, and the names sort by age.
const trashTime = "2006-01-02T150405.000000000Z"

// Restore brings back the latest version of a page that is in the trash. The
// present one goes there in turn.
func (s Source) Restore(ctx context.Context, page string) (Change, error) {
	return s.change(ctx, "restore", page, func(p *place) error {
		trash := filepath.Join(s.Home, "trash")
		folders, _ := os.ReadDir(trash) // There may be no trash yet.
		for _, folder := range slices.Backward(folders) {
			if _, err := time.Parse(trashTime, folder.Name()); err != nil {
				continue // It holds skills.
			}
			content, err := os.ReadFile(filepath.Join(trash, folder.Name(), p.Path))
			if err == nil {
				if err = p.put(string(content)); p.Status != "unchanged" {
					p.Status = "restored"
				}
			}
			if !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		return fault.NotFound.Errorf("%s has no version of it; only wiki_write and wiki_delete put pages there", trash)
	})
}

// keepOld copies the present version to the trash.
func (p *place) keepOld() error {
	content, err := p.root.ReadFile(p.target)
	if err != nil {
		return err
	}
	var folder string
	// A coarse clock gives the same time twice.
	for now := time.Now().UTC(); err == nil; now = now.Add(time.Nanosecond) {
		folder = filepath.Join(p.home, "trash", now.Format(trashTime))
		_, err = os.Lstat(folder)
	}
	p.Trash = filepath.Join(folder, p.Path)
	if err = os.MkdirAll(filepath.Dir(p.Trash), 0o700); err == nil {
		err = atomicfile.Write(p.Trash, content, 0o600)
	}
	if err != nil {
		return fmt.Errorf("the page is as it was, because its old version cannot go to the trash: %w", err)
	}
	return nil
}
