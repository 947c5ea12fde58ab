// Package extender is the kube-scheduler extender that places benchmark pods
// on quiet nodes and reserves those nodes for them.
//
// Any number of replicas may run, with no leader: a hold is taken by
// compare-and-swap on the node's BenchNode, and every step of a release is safe
// to repeat.
//
// The decisions are made in internal/pool/placement and internal/pool/holds.
// This package reads what they need, and writes what they decide.
package extender

import (
	"context"
	"errors"
	"net/http"
	"sync"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/clock"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/pool/cache"
	"github.com/quietbench/quietbench/internal/pool/marking"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/config"
)

// Options configure an extender. Only Listen is required.
type Options struct {
	// Listen is the address for the scheduler's calls. Off loopback it needs CertDir.
	Listen string
	// CertDir holds tls.crt and tls.key, and the ca.crt that signs the scheduler's certificate.
	CertDir string
	// SchedulerIdentity is the common name that the scheduler's certificate must have.
	SchedulerIdentity string
	// WebhookListen is the address of the pod webhook, which needs CertDir. Empty serves none.
	WebhookListen string
	// MetricsListen and HealthListen serve nothing if empty.
	MetricsListen, HealthListen string
	// ClusterScheduler marks pods for the cluster's scheduler, not for quietbench's own.
	ClusterScheduler bool
	// Pool has the limits and the sources of usage.
	Pool config.Pool
}

// cachedPlacements is how many parsed annotations are kept. The scheduler sends a pod's with each call.
const cachedPlacements = 64

type extender struct {
	// client reads from the API server, never from a cache.
	client  client.Client
	cache   *cache.Store
	events  events.EventRecorder
	clock   clock.Clock
	metrics *collector
	limits  placement.Limits
	mode    marking.Mode
	// placements maps the text of an annotation to its v1alpha1.Placement.
	placements *lru.Cache
	groupLocks groupLocks
	nominating sync.Mutex
}

func newExtender(
	options Options, live client.Client, store *cache.Store, recorder events.EventRecorder, clock clock.Clock,
) *extender {
	return &extender{
		client:     live,
		cache:      store,
		events:     recorder,
		clock:      clock,
		metrics:    newCollector(store, clock),
		limits:     cache.LimitsOf(options.Pool),
		mode:       marking.ModeOf(options.ClusterScheduler),
		placements: lru.New(cachedPlacements),
	}
}

// Run serves until ctx ends. Holds outlive it: another replica or the next start carries on.
func Run(ctx context.Context, cfg *rest.Config, options Options) error {
	mgr, err := kube.NewManager(cfg, options.MetricsListen, options.HealthListen, manager.Options{})
	if err != nil {
		return err
	}
	live, err := client.New(cfg, client.Options{Scheme: kube.Scheme, HTTPClient: mgr.GetHTTPClient()})
	if err != nil {
		return err
	}
	queue := newHoldQueue()
	poolCache, err := cache.New(cfg, cache.Options{Pool: options.Pool, OnNode: queue.addNode})
	if err != nil {
		return err
	}
	if err := mgr.Add(poolCache); err != nil {
		return err
	}
	e := newExtender(options, live, poolCache.Store, mgr.GetEventRecorder("quietbench-extender"), clock.RealClock{})
	if err := metrics.Registry.Register(e.metrics); err != nil {
		return err
	}
	defer metrics.Registry.Unregister(e.metrics)
	if err := e.addToManager(ctx, mgr, queue, options); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func (e *extender) addToManager(ctx context.Context, mgr manager.Manager, queue holdQueue, options Options) error {
	if err := e.addHoldController(mgr, queue); err != nil {
		return err
	}
	if err := mgr.Add(manager.RunnableFunc(e.requeueWaitingPods)); err != nil {
		return err
	}
	if err := mgr.AddReadyzCheck("inventory", func(*http.Request) error { return e.checkReady() }); err != nil {
		return err
	}
	if err := kube.AddWebhooks(mgr, options.WebhookListen, options.CertDir, e.webhooks()); err != nil {
		return err
	}
	return e.addServer(ctx, mgr, options)
}

var errNotReady = errors.New("quietbench is not ready: its caches are still filling")

func (e *extender) checkReady() error {
	if !e.cache.Ready() {
		return errNotReady
	}
	return nil
}
