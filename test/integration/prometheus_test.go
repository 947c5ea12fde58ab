package integration

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	extenderv1 "k8s.io/kube-scheduler/extender/v1"

	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

func TestUsageFromPrometheus(t *testing.T) {
	var percent atomic.Int64
	percent.Store(90)
	exporter := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4")
		fmt.Fprintf(w, "busy_percent{node=\"measured-0\"} %d\nbusy_percent{node=\"measured-1\"} NaN\n", percent.Load())
	}))
	defer exporter.Close()
	address, err := lab.FreeAddress()
	lab.Check(t, err)
	s := start(t, lab.Options{NoControllerManager: true}, stack.Options{NoPlanner: true, Flags: []string{
		"--prometheus-url=http://" + address,
		"--prometheus-query=cpu=busy_percent / 100",
		"--usage-interval=200ms",
		"--usage-max-age=5s",
	}})
	config := filepath.Join(s.Dir, "prometheus.yaml")
	const scrape = "scrape_configs: [{job_name: nodes, scrape_interval: 1s, static_configs: [{targets: [%q]}]}]"
	s.Must(os.WriteFile(config, fmt.Appendf(nil, scrape, exporter.Listener.Addr()), 0o600))
	prometheus, err := s.StartProgram(t.Context(), "prometheus",
		"--config.file="+config, "--web.listen-address="+address, "--storage.tsdb.path="+filepath.Join(s.Dir, "tsdb"))
	lab.Check(t, err)

	placement := s.AddPool("measured", 3) + "\nutilization: {source: Prometheus}"
	pod := brief("measured", placement)
	awaitFilter := func(reason string) {
		s.Eventually(func() error {
			args := extenderv1.ExtenderArgs{Pod: pod, NodeNames: &[]string{"measured-0"}}
			refused := call[extenderv1.ExtenderFilterResult](s, s.URL+"/filter", args).FailedAndUnresolvableNodes
			if !strings.Contains(refused["measured-0"], reason) {
				return fmt.Errorf("the refusals are %v, want %q", refused, reason)
			}
			return nil
		})
	}
	awaitFilter("too busy")
	s.Create(pod)
	s.AwaitRefusal(pod, "1 node(s) are too busy: cpu Prometheus, 2 node(s) have no recent usage from Prometheus")
	percent.Store(10)
	awaitSucceeded(s, pod)
	s.AwaitFree("")

	prometheus.Kill()
	awaitFilter("no recent usage")
	contains(s, s.Extender.Tail(), "Could not read usage")
}
