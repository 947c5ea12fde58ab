// Command quietbench runs benchmarks on a shared Kubernetes cluster and gives
// numbers that can be trusted. It is both the client and the three servers.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process even if the shutdown hangs.
	context.AfterFunc(ctx, stop)
	os.Exit(execute(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// execute runs one command line and returns its exit code.
func execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	fmt.Fprintln(stderr, "quietbench:", err)
	return exitCode(err)
}

// exitCode is the most severe among joined errors.
func exitCode(err error) int {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		mildestFirst := []int{exitUnclear, 1, exitWorse, exitDetached}
		return exitCode(slices.MaxFunc(joined.Unwrap(), func(a, b error) int {
			return slices.Index(mildestFirst, exitCode(a)) - slices.Index(mildestFirst, exitCode(b))
		}))
	}
	if exit, ok := errors.AsType[*exitError](err); ok {
		return exit.code
	}
	return 1
}

// exitError is an error with an exit code of its own. All others exit with 1.
type exitError struct {
	code int
	error
}
