package policy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"squadls/internal/paths"
	"squadls/tools"
)

func TestProtects(t *testing.T) {
	p := Policy{Settings: DefaultSettings()}
	p.ProtectedPaths = append(p.ProtectedPaths, "Secrets/", "./top.txt", "deploy/**/*.key", "")
	for want, names := range map[bool]string{
		true:  ".env a/.ENV .env.local id_rsa a/id_ed25519_work .netrc secrets a/secrets/b secrets/.env.example top.txt deploy/a/b.key a/../.env",
		false: ". main.go .env.example a/.env.sample id_rsa.pub .envrc env a/top.txt b.key",
	} {
		for name := range strings.FieldsSeq(names) {
			if p.Protects(name) != want || (Policy{}).Protects(name) {
				t.Errorf("Protects(%q) is not %v", name, want)
			}
		}
	}
}

func TestBound(t *testing.T) {
	root := paths.Real(t.TempDir())
	scratch := filepath.Join(root, "tmp")
	c, err := NewGuard(t.TempDir(), t.TempDir()).Under(DefaultSettings()).Bound(tools.Caller{Dir: root, Scratch: scratch})
	if _, missing := os.Stat(scratch); err != nil || missing != nil {
		t.Fatal(err, missing)
	}
	if !c.Protected(filepath.Join(root, ".env")) || c.Protected(filepath.Join(root, "a")) {
		t.Error("Protected does not follow protected_paths")
	}
	if c, err := (Policy{}).Bound(tools.Caller{Dir: root}); err != nil || c.Protected(filepath.Join(root, ".env")) {
		t.Errorf("the zero policy gave %+v, %v", c, err)
	}
}
