package cache

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/internal/pool/pooltest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/config"
)

// The metrics API measured 2 of n0's 10 CPUs, a minute before the test's start.
const nodeMetrics = `{"apiVersion": "metrics.k8s.io/v1beta1", "kind": "NodeMetricsList", "items": [
	{"metadata": {"name": "n0"}, "timestamp": "2026-01-01T11:59:00Z", "usage": {"cpu": "2"}},
	{"metadata": {"name": "unknown"}, "usage": {"cpu": "1"}}]}`

const prometheusVector = `{"status": "success", "data": {"resultType": "vector", "result": [
	{"metric": {"node": "n0"}, "value": [0, "0.25"]},
	{"metric": {"instance": "n0"}, "value": [0, "0.5"]},
	{"metric": {"node": "n0"}, "value": [0, "NaN"]}]}}`

func TestPrometheusIsTrustedByItsCA(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, prometheusVector)
	}))
	defer server.Close()
	caFile := filepath.Join(t.TempDir(), "ca.crt")
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	if err := os.WriteFile(caFile, ca, 0o600); err != nil {
		t.Fatal(err)
	}
	for file, wantTrust := range map[string]bool{caFile: true, "": false} {
		api, err := newPrometheusAPI(config.Pool{
			PrometheusURL: server.URL, PrometheusCAFile: file, PrometheusQueries: map[corev1.ResourceName]string{"cpu": "busy"},
		})
		if err != nil {
			t.Fatal(err)
		}
		if _, _, _, err := api.Query(t.Context(), "busy", time.Time{}); (err == nil) != wantTrust {
			t.Errorf("with the CA file %q: %v", file, err)
		}
	}
}

func TestUsageIsPolledAndOutlivesAFailure(t *testing.T) {
	var down atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case down.Load():
			w.WriteHeader(http.StatusInternalServerError)
		case r.URL.Path == "/api/v1/query":
			fmt.Fprint(w, prometheusVector)
		default:
			fmt.Fprint(w, nodeMetrics)
		}
	}))
	defer server.Close()
	clock := clocktesting.NewFakeClock(pooltest.Now)
	c, err := New(&rest.Config{Host: server.URL}, Options{Clock: clock, Pool: config.Pool{
		UsageMaxAge:       5 * time.Minute,
		PrometheusURL:     server.URL,
		PrometheusQueries: map[corev1.ResourceName]string{"cpu": "busy"},
	}})
	if err != nil {
		t.Fatal(err)
	}
	c.Apply(nil, pooltest.Node("n0"))
	want := map[v1alpha1.UsageSource]placement.Sample{
		v1alpha1.SourceMetrics:    {Percent: v1alpha1.Percentages{"cpu": 20}, Expires: pooltest.Now.Add(4 * time.Minute)},
		v1alpha1.SourcePrometheus: {Percent: v1alpha1.Percentages{"cpu": 50}, Expires: pooltest.Now.Add(5 * time.Minute)},
	}
	for _, failing := range []bool{false, true} {
		down.Store(failing)
		c.usage.poll(t.Context())
		node := c.pool.Nodes["n0"]
		got := map[v1alpha1.UsageSource]placement.Sample{
			v1alpha1.SourceMetrics:    node.Metrics,
			v1alpha1.SourcePrometheus: node.Prometheus,
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("with the sources failing %v: %s", failing, diff)
		}
		for source := range want {
			if err := c.pool.UsageFailures[source]; (err != nil) != failing {
				t.Errorf("with the sources failing %v, %s gave %v", failing, source, err)
			}
		}
		clock.Step(time.Minute)
	}
}

func TestPrometheusNeedsAURLAndAQuery(t *testing.T) {
	for name, pool := range map[string]config.Pool{
		"only a URL":   {PrometheusURL: "http://127.0.0.1:1"},
		"only a query": {PrometheusQueries: map[corev1.ResourceName]string{"cpu": "busy"}},
	} {
		if _, err := New(&rest.Config{Host: "127.0.0.1:1"}, Options{Pool: pool}); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}
