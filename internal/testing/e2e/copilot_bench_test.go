package e2e

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"squadls/internal/testing/fakeeditor"
	"squadls/internal/testing/scripted"
	"squadls/internal/testing/testbed"
)

// needNoNetwork keeps the Copilot CLI from reaching anything but the scripted model.
func needNoNetwork(tb testing.TB) {
	interfaces, err := net.Interfaces()
	if err != nil || slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 }) {
		tb.Fatal("this needs a network namespace with loopback alone, which its make target sets up")
	}
}

func offlineCopilot(model *scripted.Server) []string {
	return []string{"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_MODEL=scripted", "COPILOT_PROVIDER_BASE_URL=" + model.URL()}
}

// A race is a project on which squadls and a peer are timed to their requests of a scripted model.
type race struct {
	*testbed.Bed
	b *testing.B
}

func newRace(b *testing.B, files int) race {
	project := map[string]string{}
	for i := range files {
		project[fmt.Sprintf("area-%d/file-%d.txt", i/100, i)] = strings.Repeat(fmt.Sprintf("Line of file %d.\n", i), 150)
	}
	bed, err := testbed.New(b.Context(), binary, project)
	must(b, err)
	b.Cleanup(func() { must(b, bed.Close()) })
	return race{bed, b}
}

// run starts a command with a model of its own, and returns the times of that
// model's requests, from the start, once the last has reached its gate.
func (r race) run(script string, command func(context.Context, *scripted.Server) *exec.Cmd, meanwhile func(pid int)) (times []time.Duration) {
	model, err := scripted.Start(map[string]string{"*": script + "\n!hold end"})
	must(r.b, err)
	defer model.Close()
	cmd := command(r.b.Context(), model)
	start := time.Now()
	must(r.b, cmd.Start())
	must(r.b, model.AwaitHeld(r.b.Context(), "end"))
	for _, request := range model.Requests() {
		times = append(times, request.Time.Sub(start))
	}
	if meanwhile != nil {
		meanwhile(cmd.Process.Pid)
	}
	model.Release("end")
	must(r.b, cmd.Wait())
	must(r.b, r.Command(r.b.Context(), "worker", "--stop").Run())
	return times
}

func (r race) squadls(ctx context.Context, model *scripted.Server) *exec.Cmd {
	must(r.b, r.Configure(testbed.ScriptedConfig(model.URL())))
	// A config that has just been saved is waited for.
	must(r.b, os.Chtimes(filepath.Join(r.Home, "config.toml"), time.Time{}, time.Now().Add(-time.Minute)))
	return r.Command(ctx, "delegate", "--agent", "Face", "Read the files")
}

func (r race) copilot(ctx context.Context, model *scripted.Server) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "copilot", "-p", "Read the files", "-s", "--allow-all-tools", "--available-tools", "view")
	cmd.Dir, cmd.Env = r.Project, slices.Concat(r.Env, offlineCopilot(model))
	return cmd
}

// BenchmarkCopilot stands squadls beside the Copilot CLI's own executable, on a project of 50 files.
func BenchmarkCopilot(b *testing.B) {
	needNoNetwork(b)
	r := newRace(b, 50)
	first := func(command func(context.Context, *scripted.Server) *exec.Cmd) func() time.Duration {
		return func() time.Duration { return r.run("", command, nil)[0] }
	}
	ours, theirs := inTurn(7, first(r.squadls), first(r.copilot))
	compare(b, "first-request-ms", ours, "copilot", theirs)

	perCall := func(call string, command func(context.Context, *scripted.Server) *exec.Cmd) func() time.Duration {
		var script strings.Builder
		for i := range 50 {
			fmt.Fprintf(&script, call+"\n", filepath.Join("area-0", fmt.Sprintf("file-%d.txt", i)))
		}
		return func() time.Duration {
			times := r.run(script.String(), command, nil)
			return (times[50] - times[0]) / 50
		}
	}
	ours, theirs = inTurn(5, perCall(`file_ops {"operation":"read","path":%q}`, r.squadls), perCall(`view {"path":%q}`, r.copilot))
	compare(b, "tool-call-ms", ours, "copilot", theirs)

	r.run("", r.copilot, func(pid int) { theirs = residentMB(b, pid) })
	server := r.Command(b.Context(), "serve")
	editor, err := fakeeditor.Launch(server)
	must(b, err)
	defer editor.Close()
	must(b, editor.Initialize(b.Context(), "utf-16", r.Project))
	must(b, editor.Open(filepath.Join(r.Project, "area-0", "file-0.txt")))
	_, err = editor.Await(b.Context(), "all parts", func(s fakeeditor.Screen) bool {
		return !slices.ContainsFunc([]string{"config", "skills", "wiki", "squads", "tools"}, func(part string) bool { return reloads(s, part) == 0 })
	})
	must(b, err)
	compare(b, "idle-MB", residentMB(b, server.Process.Pid), "copilot", theirs)
}
