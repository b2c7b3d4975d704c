package seatbelt

import (
	"slices"
	"strings"
	"testing"
)

func TestPathsStayTextAndTheInnermostDecides(t *testing.T) {
	const odd = `/Users/me/") (allow default) ("`
	args := Profile{Read: []string{"/Users/me/.nvm", "/Users"}, Hide: []string{"/Users/me"}, Write: []string{odd}, Closed: []uint16{5432}}.Args()
	if want := []string{"-D", "P0=/Users", "-D", "P1=/Users/me", "-D", "P2=/Users/me/.nvm", "-D", "P3=" + odd, "-p"}; !slices.Equal(args[:len(args)-1], want) {
		t.Errorf("got %q", args[:len(args)-1])
	}
	var got []string
	for line := range strings.Lines(strings.TrimPrefix(args[len(args)-1], base)) {
		got = append(got, strings.Fields(line)[0])
	}
	if profile := args[len(args)-1]; strings.Join(got, "") != "(allow(deny(allow(allow(deny" || !strings.HasSuffix(profile, "\"localhost:5432\"))\n") {
		t.Errorf("got %s", profile)
	}
}

func TestListening(t *testing.T) {
	got := Listening(`Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp6       0      0  ::1.5432               *.*                    LISTEN
tcp46      0      0  *.80                   *.*                    LISTEN
tcp4       0      0  192.0.2.1.50000        192.0.2.2.443          ESTABLISHED
`)
	if !slices.Equal(got, []uint16{80, 5432}) {
		t.Errorf("got %v", got)
	}
}
