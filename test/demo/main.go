// Command demo starts a two-node cluster on this machine and runs the examples in it.
package main

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

//go:embed own-cluster.txt
var ownCluster string

// demos are chosen by the first argument.
var demos = map[string]func(context.Context, *demo) error{
	"":     compare,
	"tune": tune,
}

var out = flag.String("out", "out", "directory for the results")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	flag.Parse()
	err := run(ctx, flag.Arg(0))
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		if errors.Is(err, lab.ErrUnavailable) {
			fmt.Fprint(os.Stderr, ownCluster)
		}
		os.Exit(1)
	}
}

// demo is a running cluster with quietbench and two pool nodes.
type demo struct {
	*stack.Stack
	nodes []*lab.Node
}

func run(ctx context.Context, name string) (err error) {
	show := demos[name]
	if show == nil {
		return fmt.Errorf("there is no demo %q", name)
	}
	if err := lab.Isolate(ctx); err != nil {
		return err
	}
	started := time.Now()
	step("Starting a Kubernetes cluster with two nodes")
	cluster, err := lab.Start(ctx, lab.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Close()) }()
	d := &demo{}
	if d.Stack, err = stack.Start(ctx, cluster, stack.Options{Webhooks: true}); err != nil {
		return err
	}
	if d.nodes, err = d.AddRealPool(ctx, 2); err != nil {
		return err
	}
	if err := show(ctx, d); err != nil {
		return err
	}
	took := time.Since(started).Round(time.Second)
	fmt.Printf("\nDone in %s. The cluster is gone, and the machine is as it was.\n", took)
	return nil
}

func compare(ctx context.Context, d *demo) error {
	for _, example := range []string{"examples/memory-blocks.yaml", "examples/tcp-buffers.yaml"} {
		step("quietbench run -f " + example)
		if err := d.quietbench(ctx, os.Stdout, "run", "-f", example); err != nil {
			return err
		}
	}
	dir := filepath.Join(*out, "demo")
	step("Saving report.html, compare.json and results.json in " + dir)
	return cmp.Or(
		d.save(ctx, dir+"/results.json", "results", "tcp", "-o", "json"),
		d.save(ctx, dir+"/compare.json", "compare", dir+"/results.json", "-o", "json"),
		d.quietbench(ctx, io.Discard, "report", "tcp", "-o", dir+"/report.html"),
	)
}

func step(title string) { fmt.Printf("\n==> %s\n", title) }

func (d *demo) quietbench(ctx context.Context, stdout io.Writer, args ...string) error {
	binary, err := lab.Binary(ctx)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+d.Kubeconfig)
	cmd.Stdout, cmd.Stderr = stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("quietbench %s: %w", args[0], err)
	}
	return nil
}

func (d *demo) save(ctx context.Context, path string, args ...string) error {
	var output bytes.Buffer
	if err := cmp.Or(d.quietbench(ctx, &output, args...), os.MkdirAll(filepath.Dir(path), 0o755)); err != nil {
		return err
	}
	return os.WriteFile(path, output.Bytes(), 0o644)
}
