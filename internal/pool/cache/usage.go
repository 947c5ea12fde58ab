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
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"
	metricsclient "k8s.io/metrics/pkg/client/clientset/versioned/typed/metrics/v1beta1"

	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/config"
)

const pollTimeout = 5 * time.Second

var errNoPrometheus = errors.New("no --prometheus-url is set")

type usagePoller struct {
	config.Pool
	inv        *Inventory
	metrics    metricsclient.NodeMetricsInterface
	prometheus prometheusv1.API
}

func newUsagePoller(cfg *rest.Config, options config.Pool, inv *Inventory) (*usagePoller, error) {
	options.UsageInterval = cmp.Or(options.UsageInterval, 15*time.Second)
	// The default outlasts two scrapes at metrics-server's own default resolution.
	options.UsageMaxAge = cmp.Or(options.UsageMaxAge, 3*time.Minute)
	metrics, err := metricsclient.NewForConfig(cfg)
	if err != nil {
		return nil, err
	}
	p := &usagePoller{Pool: options, inv: inv, metrics: metrics.NodeMetricses()}
	if (options.PrometheusURL == "") != (len(options.PrometheusQueries) == 0) {
		return nil, fmt.Errorf("usage from Prometheus needs both its URL and a query; got %q and %d queries",
			options.PrometheusURL, len(options.PrometheusQueries))
	}
	if options.PrometheusURL == "" {
		return p, nil
	}
	roundTripper, err := transport.New(&transport.Config{BearerTokenFile: options.PrometheusTokenFile})
	if err != nil {
		return nil, fmt.Errorf("reading the token for Prometheus: %w", err)
	}
	client, err := prometheusapi.NewClient(prometheusapi.Config{Address: options.PrometheusURL, RoundTripper: roundTripper})
	if err != nil {
		return nil, fmt.Errorf("the URL of Prometheus: %w", err)
	}
	p.prometheus = prometheusv1.NewAPI(client)
	return p, nil
}

func (p *usagePoller) keepPolling(ctx context.Context) {
	ticks := time.Tick(p.UsageInterval)
	for {
		select {
		case <-ticks:
			p.poll(ctx)
		case <-ctx.Done():
			return
		}
	}
}

// poll leaves the old samples in place if a source fails. They go stale by themselves.
func (p *usagePoller) poll(ctx context.Context) {
	failures := map[v1alpha1.UsageSource]error{v1alpha1.SourceMetrics: p.pollMetrics(ctx), v1alpha1.SourcePrometheus: errNoPrometheus}
	if p.prometheus != nil {
		failures[v1alpha1.SourcePrometheus] = p.pollPrometheus(ctx)
	}
	p.inv.update(func() { p.inv.pool.UsageFailures = failures })
	for source, err := range failures {
		// A cluster need not have either.
		if err != nil && !apierrors.IsNotFound(err) && !errors.Is(err, errNoPrometheus) {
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
	p.inv.update(func() {
		p.inv.pool.UsageChanged()
		for _, item := range list.Items {
			node := p.inv.pool.Nodes[item.Name]
			if node == nil {
				continue
			}
			used := placement.AmountsOf(item.Usage)
			node.Metrics = placement.Sample{Percent: v1alpha1.Percentages{}, Stale: item.Timestamp.Add(p.UsageMaxAge)}
			for name := range item.Usage {
				node.Metrics.Percent[name] = 100 * float64(used.Of(name)) / float64(max(1, node.Allocatable.Of(name)))
			}
		}
	})
	return nil
}

func (p *usagePoller) pollPrometheus(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	now := time.Now()
	byNode := map[string]v1alpha1.Percentages{}
	for resource, query := range p.PrometheusQueries {
		result, _, _, err := p.prometheus.Query(ctx, query, time.Time{})
		if err != nil {
			return fmt.Errorf("the query for %s: %w", resource, err)
		}
		vector, ok := result.(model.Vector)
		if !ok {
			return fmt.Errorf("the query for %s gives a %s, not an instant vector", resource, result.Type())
		}
		for _, sample := range vector {
			node, fraction := string(cmp.Or(sample.Metric["node"], sample.Metric["instance"])), float64(sample.Value)
			if math.IsNaN(fraction) || math.IsInf(fraction, 0) {
				continue
			}
			if byNode[node] == nil {
				byNode[node] = v1alpha1.Percentages{}
			}
			byNode[node][resource] = max(byNode[node][resource], 100*fraction)
		}
	}
	p.inv.update(func() {
		p.inv.pool.UsageChanged()
		for name, node := range p.inv.pool.Nodes {
			node.Prometheus = placement.Sample{Percent: byNode[name], Stale: now.Add(p.UsageMaxAge)}
		}
	})
	return nil
}
