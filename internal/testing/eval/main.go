// Command eval measures how well a model does the tasks in testdata/eval, in a
// squad and alone. Run it from the top of the repository, with "make eval".
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"time"

	"squadls/internal/testing/testbed"
)

// An evaluation is what to run, and within what limits.
type evaluation struct {
	binary, model string
	teams         []team
	timeout       time.Duration
	turns         int
	transcripts   string // a folder, or "" to keep none
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "eval:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	e := evaluation{teams: []team{squad, solo}}
	flag.StringVar(&e.model, "model", "", "the model, as provider/name")
	flag.DurationVar(&e.timeout, "timeout", 10*time.Minute, "the longest that one task may take")
	flag.IntVar(&e.turns, "turns", 60, "the most model calls in one task")
	flag.StringVar(&e.transcripts, "keep", "", "a folder to write each task's conversations and diff to")
	pattern := flag.String("tasks", "", "a regular expression for the names of the tasks to run")
	flag.Func("team", "run only with a squad, or only solo", func(name string) error {
		i := slices.IndexFunc(e.teams, func(t team) bool { return t.String() == name })
		if i < 0 {
			return errors.New("choose squad or solo")
		}
		e.teams = e.teams[i : i+1]
		return nil
	})
	attempts := flag.Int("attempts", 1, "also run each team with this many attempts at once")
	flag.Parse()
	if e.model == "" {
		return errors.New("name a model: make eval MODEL=provider/name")
	}
	if e.timeout <= 0 || e.turns <= 0 {
		return errors.New("-timeout and -turns must be over zero")
	}
	e.teams = withAttempts(e.teams, *attempts)
	problems, err := loadProblems(filepath.Join("testdata", "eval"), *pattern)
	if err != nil {
		return err
	}
	buildDir, err := os.MkdirTemp("", "squadls-eval-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(buildDir)
	fmt.Println("Building squadls…")
	if e.binary, err = testbed.Build(ctx, buildDir); err != nil {
		return err
	}
	// A missing toolchain would pass for a model's failure, after it had been paid for.
	for _, p := range problems {
		if passed, output, err := e.judge(ctx, p, p.reference); !passed {
			return errors.Join(err, fmt.Errorf("%s fails even with its reference patch; install what it needs, or leave it out with -tasks:\n%s", p.name, output))
		}
	}
	return e.run(ctx, os.Stdout, problems)
}

// withAttempts follows each team with one that has several attempts, to compare it with.
func withAttempts(teams []team, attempts int) (all []team) {
	for _, t := range teams {
		if all = append(all, t); attempts > 1 {
			all = append(all, team{t.isSolo, attempts})
		}
	}
	return all
}

// run prints each result as it comes, and the totals however it ends.
func (e evaluation) run(ctx context.Context, out io.Writer, problems []problem) error {
	fmt.Fprintf(out, "Model %s; for each task at most %s and %d turns.\n\n", e.model, e.timeout, e.turns)
	fmt.Fprintf(out, rowFormat, "TASK", "TEAM", "ENDED", "SOLVED", "WRONGLY APPROVED", "TOKENS", "TIME")
	totals := map[team]tally{}
	defer func() {
		fmt.Fprintln(out)
		for _, team := range e.teams {
			totals[team].print(out, "total", team, "")
		}
	}()
	for _, p := range problems {
		for _, team := range e.teams {
			result, err := e.attempt(ctx, p, team)
			if err != nil {
				return fmt.Errorf("%s (%s): %w", p.name, team, err)
			}
			tally{}.with(result).print(out, p.name, team, result.ending())
			if result.task.Error != "" {
				fmt.Fprintf(out, "    %.200q\n", result.task.Error)
			}
			totals[team] = totals[team].with(result)
		}
	}
	return nil
}
