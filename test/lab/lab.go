// Package lab runs a Kubernetes cluster on one machine, for the tests and the demo.
//
// The control plane is the real one and needs no root. Nodes are either
// simulated (Node objects, and optionally a stand-in kubelet) or real (a kubelet
// and containerd each; see Isolate). A lab changes nothing host-wide, ends with
// the process that started it, and can run beside other labs.
package lab

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/test/programs"
)

// ErrUnavailable means that this machine cannot run what was asked for.
var ErrUnavailable = programs.ErrUnavailable

// Options shape a lab. The zero value is an API server with our CRDs and a
// controller manager. Schedulers and nodes are added afterwards.
type Options struct {
	// NoControllerManager saves a few seconds where Jobs, garbage collection,
	// namespace deletion and default service accounts are not needed.
	NoControllerManager bool
	// NoCRDs leaves deploy/crds for the caller to install.
	NoCRDs bool
	// APIServerFlags are added to the API server's command line.
	APIServerFlags []string
}

// Cluster is a running lab.
type Cluster struct {
	// Dir holds the lab's files, among them each process's NAME.log. Close removes it.
	Dir string
	// Kubeconfig, Config, Client and Clientset are an administrator's, with no rate limit.
	Kubeconfig string
	Config     *rest.Config
	Client     client.WithWatch
	Clientset  kubernetes.Interface
	// APIServer can be stopped and started again on the same address.
	APIServer *Process

	etcdURL string
	ca      *authority
	network network
	group   *processGroup
	// controlPlaneSize is how many of the processes, from the first, are the control plane.
	controlPlaneSize int

	lastNode  atomic.Int32
	realNodes sync.Map // name to *Node

	mu        sync.Mutex
	processes []*Process
	cleanups  []func() error
	simulator *simulator
}

// Start starts a control plane. The context limits only the start; Close ends the lab.
func Start(ctx context.Context, options Options) (*Cluster, error) {
	c := &Cluster{}
	if err := c.start(ctx, options); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Cluster) start(ctx context.Context, options Options) error {
	sweep()
	dir, remove, err := claimDir()
	if err != nil {
		return err
	}
	c.Dir = dir
	c.onClose(remove)
	if c.group, err = newProcessGroup(); err != nil {
		return err
	}
	c.onClose(c.group.kill)
	if c.network, err = c.newNetwork(ctx); err != nil {
		return err
	}
	err = c.startControlPlane(ctx, options)
	c.controlPlaneSize = len(c.processes)
	return err
}

// New starts a lab that ends with the test. On a machine that cannot get the control
// plane it skips the test, or fails it if $CI is set.
func New(t testing.TB, options Options) *Cluster {
	t.Helper()
	c, err := Start(t.Context(), options)
	Check(t, err)
	t.Cleanup(func() {
		if err := c.Close(); err != nil {
			t.Errorf("closing the lab: %v", err)
		}
	})
	c.LogOnFailure(t)
	return c
}

// Check skips the test if err is ErrUnavailable, and fails it on any other error.
func Check(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, ErrUnavailable) {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// LogOnFailure prints the end of each process's log if the test fails.
// It leaves out the control plane's processes, unless they have exited.
func (c *Cluster) LogOnFailure(t testing.TB) {
	t.Cleanup(func() {
		if !t.Failed() {
			return
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		for i, p := range c.processes {
			if i >= c.controlPlaneSize || closed(p.Done()) {
				t.Logf("%s ends:\n%s", p.LogFile, p.Tail())
			}
		}
	})
}

// Close kills everything that the lab started and removes its files.
func (c *Cluster) Close() error {
	c.mu.Lock()
	cleanups := c.cleanups
	c.cleanups = nil
	c.mu.Unlock()
	var errs []error
	for _, cleanup := range slices.Backward(cleanups) {
		errs = append(errs, cleanup())
	}
	return errors.Join(errs...)
}

func (c *Cluster) onClose(cleanup func() error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cleanups = append(c.cleanups, cleanup)
}

// CreateNamespace makes a namespace that can take pods at once.
func (c *Cluster) CreateNamespace(ctx context.Context, name string) error {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
	if err := client.IgnoreAlreadyExists(c.Client.Create(ctx, namespace)); err != nil {
		return err
	}
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: "default"}}
	return client.IgnoreAlreadyExists(c.Client.Create(ctx, account))
}

// FreeAddress returns a loopback address for a server to listen on. It leaves a closed connection on the
// port, in TIME_WAIT. For that minute the kernel gives the port only to a program that asks for it by number.
func FreeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	defer listener.Close()
	address := listener.Addr().String()
	outgoing, err := net.Dial("tcp", address)
	if err != nil {
		return "", err
	}
	defer outgoing.Close()
	incoming, err := listener.Accept()
	if err != nil {
		return "", err
	}
	// The side that closes first is the one that waits.
	return address, incoming.Close()
}

// awaitTimeout is long, because it is only reached in a failing test.
const awaitTimeout = 2 * time.Minute

// Await calls check until it returns nil. It gives up after two minutes or with
// the context, and then returns check's last error.
func Await(ctx context.Context, check func(context.Context) error) error {
	return poll(ctx, 25*time.Millisecond, awaitTimeout, check)
}

func poll(ctx context.Context, interval, timeout time.Duration, check func(context.Context) error) error {
	var last error
	passes := func(ctx context.Context) (bool, error) {
		err := check(ctx)
		// An error that only reports the end of the context would hide the real one.
		if ctx.Err() == nil || last == nil {
			last = err
		}
		return err == nil, nil
	}
	if err := wait.PollUntilContextTimeout(ctx, interval, timeout, true, passes); err != nil {
		return fmt.Errorf("gave up waiting: %w", last)
	}
	return nil
}
