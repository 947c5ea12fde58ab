package cache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/go-logr/logr"
	prometheusapi "github.com/prometheus/client_golang/api"
	prometheusv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"
	metricsclient "k8s.io/metrics/pkg/client/clientset/versioned/typed/metrics/v1beta1"

	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/config"
)

const (
	pollTimeout          = 5 * time.Second
	defaultUsageInterval = 15 * time.Second
	// defaultUsageMaxAge outlasts two scrapes at metrics-server's own default resolution.
	defaultUsageMaxAge = 3 * time.Minute
)

var errNoPrometheus = errors.New("no --prometheus-url is set")

// usagePoller copies measured usage from the metrics API and from Prometheus into a store.
type usagePoller struct {
	store    *Store
	interval time.Duration
	maxAge   time.Duration
	metrics  metricsclient.NodeMetricsInterface
	// prometheus is nil if none is configured.
	prometheus prometheusv1.API
	queries    map[corev1.ResourceName]string
}

func newUsagePoller(cfg *rest.Config, options config.Pool, store *Store) (*usagePoller, error) {
	metrics, err := metricsclient.NewForConfig(cfg)
	if err != nil {
		return nil, err
	}
	p := &usagePoller{
		store:    store,
		interval: cmp.Or(options.UsageInterval, defaultUsageInterval),
		maxAge:   cmp.Or(options.UsageMaxAge, defaultUsageMaxAge),
		metrics:  metrics.NodeMetricses(),
		queries:  options.PrometheusQueries,
	}
	if options.PrometheusURL == "" && len(options.PrometheusQueries) == 0 {
		return p, nil
	}
	p.prometheus, err = newPrometheusAPI(options)
	if err != nil {
		return nil, err
	}
	return p, nil
}

func newPrometheusAPI(options config.Pool) (prometheusv1.API, error) {
	if options.PrometheusURL == "" || len(options.PrometheusQueries) == 0 {
		return nil, fmt.Errorf("usage from Prometheus needs both its URL and a query; got %q and %d queries",
			options.PrometheusURL, len(options.PrometheusQueries))
	}
	roundTripper, err := transport.New(&transport.Config{
		BearerTokenFile: options.PrometheusTokenFile,
		TLS:             transport.TLSConfig{CAFile: options.PrometheusCAFile},
	})
	if err != nil {
		return nil, fmt.Errorf("reading the token or the CA for Prometheus: %w", err)
	}
	config := prometheusapi.Config{Address: options.PrometheusURL, RoundTripper: roundTripper}
	client, err := prometheusapi.NewClient(config)
	if err != nil {
		return nil, fmt.Errorf("invalid Prometheus URL: %w", err)
	}
	return prometheusv1.NewAPI(client), nil
}

func (p *usagePoller) keepPolling(ctx context.Context) {
	if p.interval < 0 {
		<-ctx.Done()
		return
	}
	ticker := p.store.clock.NewTicker(p.interval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C():
			p.poll(ctx)
		case <-ctx.Done():
			return
		}
	}
}

// poll reads both sources. If one fails, its old samples stay until they expire.
func (p *usagePoller) poll(ctx context.Context) {
	failures := map[v1alpha1.UsageSource]error{}
	failures[v1alpha1.SourceMetrics] = p.pollMetrics(ctx)
	failures[v1alpha1.SourcePrometheus] = p.pollPrometheus(ctx)
	p.store.update(func() { p.store.pool.UsageFailures = failures })
	for source, err := range failures {
		// A cluster need not have either source.
		absent := apierrors.IsNotFound(err) || errors.Is(err, errNoPrometheus)
		if err != nil && !absent {
			logr.FromContextOrDiscard(ctx).Error(err, "Could not read usage", "source", source)
		}
	}
}

func (p *usagePoller) pollMetrics(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	list, err := p.metrics.List(ctx, metav1.ListOptions{LabelSelector: v1alpha1.LabelPool})
	if err != nil {
		return err
	}
	p.store.update(func() {
		for _, item := range list.Items {
			if node := p.store.pool.Nodes[item.Name]; node != nil {
				node.Metrics = placement.Sample{
					Percent: percentOfAllocatable(item.Usage, node),
					Expires: item.Timestamp.Add(p.maxAge),
				}
			}
		}
	})
	return nil
}

func percentOfAllocatable(usage corev1.ResourceList, node *placement.Node) v1alpha1.Percentages {
	used := placement.AmountsOf(usage)
	percentages := v1alpha1.Percentages{}
	for name := range usage {
		percentages[name] = 100 * float64(used.Of(name)) / float64(max(1, node.Allocatable(name)))
	}
	return percentages
}

func (p *usagePoller) pollPrometheus(ctx context.Context) error {
	if p.prometheus == nil {
		return errNoPrometheus
	}
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	expires := p.store.clock.Now().Add(p.maxAge)
	byNode := map[string]v1alpha1.Percentages{}
	for resource, query := range p.queries {
		result, _, _, err := p.prometheus.Query(ctx, query, time.Time{})
		if err != nil {
			return fmt.Errorf("the query for %s: %w", resource, err)
		}
		vector, ok := result.(model.Vector)
		if !ok {
			return fmt.Errorf("the query for %s gives a %s, not an instant vector", resource, result.Type())
		}
		addSamples(byNode, resource, vector)
	}
	p.store.update(func() {
		for name, node := range p.store.pool.Nodes {
			node.Prometheus = placement.Sample{Percent: byNode[name], Expires: expires}
		}
	})
	return nil
}

// addSamples records each node's highest finite sample of a resource, in percent.
func addSamples(byNode map[string]v1alpha1.Percentages, resource corev1.ResourceName, vector model.Vector) {
	for _, sample := range vector {
		fraction := float64(sample.Value)
		if math.IsNaN(fraction) || math.IsInf(fraction, 0) {
			continue
		}
		node := string(cmp.Or(sample.Metric["node"], sample.Metric["instance"]))
		if byNode[node] == nil {
			byNode[node] = v1alpha1.Percentages{}
		}
		byNode[node][resource] = max(byNode[node][resource], 100*fraction)
	}
}
