package cmd

import (
	"bufio"
	"strings"
	"testing"

	"squadls/squads/tasks"
)

func TestFollowingSaysOnceThatNoWorkerIsThere(t *testing.T) {
	var shown strings.Builder
	p := progress{out: &printer{Writer: bufio.NewWriter(&shown)}}
	for range 2 {
		p.update(tasks.Update{Task: tasks.Task{Warnings: []tasks.Warning{{Kind: "qa", Message: "no QA"}, {Kind: "queue", Message: "no worker"}}}})
	}
	if want := "  ⚠️ no worker\n"; shown.String() != want {
		t.Errorf("got %q, want %q", shown.String(), want)
	}
}
