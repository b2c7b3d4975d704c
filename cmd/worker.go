package cmd

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"squadls/squads/worker"
	"squadls/workspace"
)

func (a *app) workerCommand() *cobra.Command {
	var stop, sweep bool
	var startedFor, healthAddress string
	var fleet worker.Fleet
	command := &cobra.Command{
		Use:   "worker",
		Short: "Run the workspace's tasks (started for you when there is work), or a queue's",
		Long: "With no flag, worker runs this workspace's tasks; squadls starts one when there is work.\n" +
			"With --queue, it joins a fleet: it takes the tasks that anyone with the same\n" +
			"database.url delegates with that tasks.queue, and drains on SIGTERM.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			switch {
			case fleet.Queue != "":
				return a.joinFleet(command.Context(), &fleet, healthAddress)
			case command.Flag("queue").Changed || command.Flag("drain").Changed || healthAddress != "":
				return usagef("a fleet's worker needs --queue NAME")
			case sweep:
				worker.Sweep(a.options.Home)
				return nil
			case stop:
				return a.workspace.Tasks().StopWorker(command.Context())
			case startedFor != "":
				// Unlike -C, this works for a folder that has been deleted, whose tasks can still be cancelled.
				own := workspace.Open(startedFor, a.options)
				defer own.Close()
				return own.Work(command.Context(), nil)
			default:
				return a.workspace.Work(command.Context(), os.Environ())
			}
		},
	}
	command.Flags().BoolVar(&stop, "stop", false, "stop the worker; its tasks go on when you next look at them")
	command.Flags().StringVar(&fleet.Queue, "queue", "", "take tasks from the queue of this `NAME`")
	command.Flags().StringVar(&healthAddress, "health-addr", "", "serve /healthz on this `HOST:PORT`")
	command.Flags().DurationVar(&fleet.Drain, "drain", 25*time.Second, "how long steps in progress can hold up an exit")
	command.Flags().StringVar(&startedFor, "summoned-for", "", "the workspace of the client that started this worker")
	command.Flag("summoned-for").Hidden = true
	command.Flags().BoolVar(&sweep, "sweep", false, "delete the work folders that decisions have left")
	command.Flag("sweep").Hidden = true
	command.MarkFlagsMutuallyExclusive("stop", "queue")
	return command
}

func (a *app) joinFleet(ctx context.Context, fleet *worker.Fleet, healthAddress string) error {
	slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, nil)))
	if healthAddress != "" {
		listener, err := net.Listen("tcp", healthAddress)
		if err != nil {
			return fmt.Errorf("--health-addr: %w", err)
		}
		routes := http.NewServeMux()
		routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
			if !fleet.Healthy() {
				http.Error(w, "starting, draining or cut off from the database", http.StatusServiceUnavailable)
				return
			}
			fmt.Fprintln(w, "ok")
		})
		server := http.Server{Handler: routes, ReadHeaderTimeout: 5 * time.Second}
		var serving sync.WaitGroup
		defer serving.Wait()
		defer server.Close()
		serving.Go(func() { _ = server.Serve(listener) }) // It ends by being closed.
		slog.Info("serving /healthz", "address", listener.Addr().String())
	}
	return workspace.JoinFleet(ctx, a.options, fleet)
}
