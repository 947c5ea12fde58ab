// Package planner turns Benchmarks into Trials, runs each Trial's workload, and
// records its result. All its state is in the API server, so it can be
// killed at any moment and continues where it was.
package planner

import (
	"context"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/clock"
	"k8s.io/utils/lru"
	ctrlcache "sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/logs/archive"
	"github.com/quietbench/quietbench/internal/logs/spool"
	"github.com/quietbench/quietbench/internal/pool/cache"
	"github.com/quietbench/quietbench/internal/pool/marking"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/config"
	"github.com/quietbench/quietbench/pkg/planner/internal/trialcache"
)

// Options configure a planner. The zero value is valid for one replica.
type Options struct {
	// LeaseNamespace turns leader election on, with its Lease in that namespace.
	LeaseNamespace string
	// WebhookListen is the address of the Benchmark webhook, which needs CertDir. Empty serves none.
	WebhookListen string
	// CertDir holds tls.crt and tls.key.
	CertDir string
	// MetricsListen and HealthListen serve nothing if empty.
	MetricsListen, HealthListen string
	// ClusterScheduler marks pods for the cluster's scheduler, not for quietbench's own.
	ClusterScheduler bool
	// Archive is where raw logs go: file:///directory or s3://bucket/prefix. Empty keeps none.
	Archive string
	// Pool has the limits and the sources of usage.
	Pool config.Pool
}

type planner struct {
	// client reads from cache, and apiReader from the API server.
	client    client.Client
	apiReader client.Reader
	cache     ctrlcache.Cache
	trials    *trialcache.Cache
	warnings  warningIndex
	pool      *cache.Cache
	dryRunner dryRunner

	clock   clock.Clock
	mode    marking.Mode
	events  events.EventRecorder
	metrics *collector
	logs    *spool.Spool
	// archive is nil if logs are not kept.
	archive *archive.Archive
	uploads *archive.Uploads

	// trialController gets a watch for each of watchedKinds.
	trialController controller.Controller
	watchedKinds    sync.Map // schema.GroupVersionKind to true
	// availability maps an unfinished Benchmark's types.NamespacedName to its lastAvailability.
	availability sync.Map
	// These only save work, and can be lost.
	plans      sync.Map // a Benchmark's types.NamespacedName to its cachedPlan
	tunerCache *lru.Cache
	ownPods    *lru.Cache // the UID of a pod that is no copy to true
}

// Run works until ctx ends. Running workloads outlive it, and are collected at the next start.
func Run(ctx context.Context, cfg *rest.Config, options Options) error {
	return run(ctx, cfg, options, clock.RealClock{})
}

func run(ctx context.Context, cfg *rest.Config, options Options, clock clock.WithTicker) error {
	mgr, err := newManager(cfg, options)
	if err != nil {
		return err
	}
	clientset, err := kubernetes.NewForConfigAndClient(cfg, mgr.GetHTTPClient())
	if err != nil {
		return err
	}
	p := &planner{
		client:     mgr.GetClient(),
		apiReader:  mgr.GetAPIReader(),
		cache:      mgr.GetCache(),
		dryRunner:  dryRunner{manager: mgr},
		clock:      clock,
		mode:       marking.ModeOf(options.ClusterScheduler),
		events:     mgr.GetEventRecorder("quietbench-planner"),
		logs:       spool.New(clientset.CoreV1(), clock),
		tunerCache: lru.New(tunerCacheSize),
		ownPods:    lru.New(ownPodsCacheSize),
	}
	defer p.logs.Close()
	if options.Archive != "" {
		if p.archive, err = archive.Open(ctx, options.Archive); err != nil {
			return err
		}
		defer p.archive.Close()
	}
	p.uploads = archive.NewUploads(clock, p.putLog)
	defer p.uploads.Close()
	if p.warnings, err = newWarningIndex(clientset.CoreV1()); err != nil {
		return err
	}
	if p.pool, err = cache.New(cfg, cache.Options{Pool: options.Pool, Clock: clock}); err != nil {
		return err
	}
	if p.trials, err = trialcache.New(mgr); err != nil {
		return fmt.Errorf("watching Trials (are the CRDs installed?): %w", err)
	}
	p.metrics = newCollector(p.trials, p.client, mgr.Elected())
	if err := metrics.Registry.Register(p.metrics); err != nil {
		return err
	}
	defer metrics.Registry.Unregister(p.metrics)
	if err := p.addToManager(ctx, mgr, options); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func (p *planner) addToManager(ctx context.Context, mgr manager.Manager, options Options) error {
	if err := mgr.Add(p.pool); err != nil {
		return err
	}
	if err := mgr.Add(p.trials); err != nil {
		return err
	}
	if err := p.addBenchmarkController(mgr); err != nil {
		return err
	}
	if err := p.addTrialController(ctx, mgr); err != nil {
		return err
	}
	return kube.AddWebhooks(mgr, options.WebhookListen, options.CertDir, p.webhooks())
}

func newManager(cfg *rest.Config, options Options) (manager.Manager, error) {
	ofTrials, err := labels.Parse(v1alpha1.LabelTrial)
	if err != nil {
		return nil, err
	}
	everything := ctrlcache.ByObject{Label: labels.Everything()}
	return kube.NewManager(cfg, options.MetricsListen, options.HealthListen, manager.Options{
		LeaderElection:                options.LeaseNamespace != "",
		LeaderElectionNamespace:       options.LeaseNamespace,
		LeaderElectionID:              "quietbench-planner",
		LeaderElectionReleaseOnCancel: true,
		Cache: ctrlcache.Options{
			// Pods and workloads are cached only if they belong to a Trial.
			DefaultLabelSelector: ofTrials,
			DefaultTransform:     ctrlcache.TransformStripManagedFields(),
			ByObject: map[client.Object]ctrlcache.ByObject{
				&v1alpha1.Benchmark{}:     everything,
				&v1alpha1.BenchNode{}:     everything,
				&v1alpha1.TuningProfile{}: everything,
				&v1alpha1.SearchSpace{}:   everything,
				&v1alpha1.WorkloadKind{}:  everything,
			},
		},
		Client: client.Options{
			// These two have smaller caches of their own.
			Cache: &client.CacheOptions{Unstructured: true, DisableFor: []client.Object{&corev1.Node{}, &v1alpha1.Trial{}}},
		},
	})
}
