package testbed

import (
	"context"
	"log"
	"os"
	"testing"
)

// Run builds squadls, sets binary to its path, runs the tests, and returns their exit status.
func Run(m *testing.M, binary *string) int {
	dir, err := os.MkdirTemp("", "squadls-build-")
	if err == nil {
		defer os.RemoveAll(dir)
		*binary, err = Build(context.Background(), dir)
	}
	if err != nil {
		log.Print(err)
		return 1
	}
	return m.Run()
}
