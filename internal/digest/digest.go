// Package digest names a value by its content.
package digest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
)

// Of returns the SHA-256 of the JSON of plain data, in hex.
func Of(plainData any) string {
	encoded, _ := json.Marshal(plainData) // Plain data always encodes.
	return fmt.Sprintf("%x", sha256.Sum256(encoded))
}
