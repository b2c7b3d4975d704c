// Command demo plays an editor against a real squadls, on the project in
// testdata/demo. Run it from the top of the repository, with "make demo".
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"

	"squadls/internal/testing/scripted"
	"squadls/internal/testing/testbed"
)

func main() {
	model := flag.String("model", "", "a real model, as provider/name; the default is a scripted one")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *model)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, model string) (err error) {
	buildDir, err := os.MkdirTemp("", "squadls-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(buildDir)
	fmt.Println("Building squadls…")
	binary, err := testbed.Build(ctx, buildDir)
	if err != nil {
		return err
	}
	project, err := testbed.ReadFiles(filepath.Join("testdata", "demo", "project"))
	if err != nil {
		return err
	}
	bed, err := testbed.New(ctx, binary, project)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, bed.Close()) }()

	if model != "" {
		fmt.Printf("The model is %s, a real one.\n", model)
		if err := bed.UseRealModel(model, ""); err != nil {
			return err
		}
		return play(ctx, bed)
	}
	fmt.Println("The model is SCRIPTED: its replies are in testdata/demo/model, served over HTTP.")
	fmt.Println("All else is real. For a real model, run: make demo MODEL=provider/name")
	scripts, err := testbed.ReadFiles(filepath.Join("testdata", "demo", "model"))
	if err != nil {
		return err
	}
	server, err := scripted.Start(scripts)
	if err != nil {
		return err
	}
	defer server.Close()
	if err := bed.Configure(testbed.ScriptedConfig(server.URL())); err != nil {
		return err
	}
	return play(ctx, bed)
}
