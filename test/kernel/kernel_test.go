// Package kernel tests the chart's agent pod, with default flags, on a node that has a kernel of its own.
// The node is emulated and slow, so only `make test-kernel` runs these tests.
package kernel

import (
	"context"
	"flag"
	"log"
	"os"
	"os/signal"
	"syscall"
	"testing"

	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/programs"
	"github.com/quietbench/quietbench/test/stack"
)

var (
	boot = flag.Bool("boot", false, "boot the virtual machine, and run the tests")
	keep = flag.Bool("keep", false, "keep the lab after the tests, until Ctrl-C")
)

func TestMain(m *testing.M) {
	flag.Parse()
	if !*boot {
		os.Exit(m.Run())
	}
	err := fetch(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	err = lab.Isolate(context.Background(), stack.ChartPrograms()...)
	if err != nil {
		log.Fatal(err)
	}
	os.Exit(m.Run())
}

func fetch(ctx context.Context) error {
	err := lab.FetchVM(ctx)
	if err != nil {
		return err
	}
	_, err = programs.DebianPackage(ctx, "tuned")
	return err
}

func TestKernel(t *testing.T) {
	if !*boot {
		t.Skip("it boots a virtual machine: run make test-kernel")
	}
	s, vm := stack.InstallWithVM(t)
	n := node{T: s, t: t, vm: vm}
	ssh, err := vm.SSH(t.Context())
	n.Must(err)
	t.Logf("A shell on the node: %s", ssh)
	t.Logf("The cluster: nsenter --net --target $(pgrep -f '^[^ ]*qemu.*%s') kubectl --kubeconfig %s", s.Dir, s.Kubeconfig)
	if *keep {
		defer awaitInterrupt(t)
	}

	n.test("idle", testIdle)
	n.group("restore", testRestore)
	n.group("hog", testHogs)
	n.group("alone", testAlone)
	n.group("usage", testUsage)
	n.test("bystander", testBystander)
	n.group("crash", testCrashes)
}

func awaitInterrupt(t *testing.T) {
	t.Log("The lab stays until Ctrl-C.")
	ctx, stop := signal.NotifyContext(t.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	<-ctx.Done()
}
