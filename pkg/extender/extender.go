// Package extender is the kube-scheduler extender that places benchmark pods
// on quiet nodes and reserves those nodes for them.
//
// Any number of replicas may run, with no leader: a hold is taken by
// compare-and-swap on the node's BenchNode, and every step of a release is safe
// to repeat.
package extender

import (
	"context"
	"errors"
	"net/http"
	"sync"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/events"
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

type extender struct {
	// client reads from the API server, never from a cache.
	client    client.Client
	inventory *cache.Cache
	events    events.EventRecorder
	limits    placement.Limits
	mode      marking.Mode
	groups    groupLocks
	turns     sync.Mutex
	metrics   *collector
}

// Run serves until ctx ends. Holds outlive it: another replica or the next start carries on.
func Run(ctx context.Context, cfg *rest.Config, options Options) error {
	mgr, err := kube.NewManager(cfg, options.MetricsListen, options.HealthListen, manager.Options{})
	if err != nil {
		return err
	}
	e := &extender{
		events: mgr.GetEventRecorder("quietbench-extender"),
		mode:   marking.ModeOf(options.ClusterScheduler),
		limits: cache.LimitsOf(options.Pool),
	}
	if e.client, err = client.New(cfg, client.Options{Scheme: kube.Scheme, HTTPClient: mgr.GetHTTPClient()}); err != nil {
		return err
	}
	review, err := e.addHoldController(mgr)
	if err != nil {
		return err
	}
	e.inventory, err = cache.New(cfg, cache.Options{Pool: options.Pool, OnNode: review})
	if err != nil {
		return err
	}
	e.metrics = newCollector(e.inventory)
	defer metrics.Registry.Unregister(e.metrics)
	if err := errors.Join(
		metrics.Registry.Register(e.metrics),
		mgr.Add(e.inventory),
		mgr.Add(manager.RunnableFunc(e.nudgeWaitingPods)),
		mgr.AddReadyzCheck("inventory", func(*http.Request) error { return e.ready() }),
		e.addServer(ctx, mgr, options),
		kube.AddWebhooks(mgr, options.WebhookListen, options.CertDir, e.webhooks()),
	); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

var errNotReady = errors.New("quietbench is not ready: its caches are still filling")

func (e *extender) ready() error {
	if !e.inventory.Ready() {
		return errNotReady
	}
	return nil
}
