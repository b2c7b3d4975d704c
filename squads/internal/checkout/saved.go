package checkout

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"

	"squadls/squads/internal/mirror"
)

// Saved returns what [Checkout.Saved] would be if the project were copied now.
func Saved(ctx context.Context, src Source) (string, error) {
	p, err := locate(ctx, src.Workspace)
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp("", "squadls-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	c := p.checkoutIn(filepath.Join(dir, "checkout"))
	s := c.newSurvey(p.top, src, func(name string) bool { return c.protects(src.Protected, name) })
	err = errors.Join(c.initRepository(p), s.list(ctx, p.objects != ""))
	return fingerprint(s.base), err
}

// fingerprint reads no file, so it also changes when one is saved as it was.
func fingerprint(files []mirror.File) string {
	sum := sha256.New()
	var entry []byte
	for _, f := range files {
		entry = append(append(entry[:0], f.Name...), 0)
		for _, number := range []int64{int64(f.Stamp.Mode), f.Stamp.Size, f.Stamp.Modified} {
			entry = binary.AppendVarint(entry, number)
		}
		sum.Write(entry)
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}
