package e2e

import (
	"encoding/base64"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/programs"
	"github.com/quietbench/quietbench/test/stack"
)

// withPeers is set by `make test-peers`. Its programs take minutes to compile or fetch.
var withPeers = os.Getenv("QUIETBENCH_TEST_PEERS") != ""

func TestMain(m *testing.M) {
	// The lab has no route out, so all that its tests use is fetched first.
	needed := slices.Concat(stack.ChartPrograms(), redisPrograms)
	if withPeers {
		needed = append(needed, "metrics-server", "jobset", "postgres-17")
	}
	lab.Main(m, needed...)
}

func TestPeers(t *testing.T) {
	if !withPeers {
		t.Skip("compiles metrics-server and JobSet's controller: make test-peers")
	}
	s := stack.Install(t, "--set=pool.usageInterval=1s")
	nodes, err := s.AddRealPool(t.Context(), 2)
	s.Must(err)
	t.Run("a JobSet runs under its real controller", func(t *testing.T) { testJobSet(s.In(t)) })
	t.Run("the manual's PostgreSQL example runs", func(t *testing.T) { testPostgres(s.In(t), nodes) })
	t.Run("usage comes from the real metrics-server", func(t *testing.T) { testMetricsAPI(s.In(t), nodes) })
}

func testJobSet(s stack.T) {
	config, err := programs.JobSetConfig(s.Context())
	s.Must(err)
	s.Must(s.ApplyFiles(s.Context(), filepath.Join(config, "crd", "bases", "*.yaml")))
	certificate, err := s.IssueCertificate("jobset")
	s.Must(err)
	ca, err := os.ReadFile(certificate.CAFile)
	s.Must(err)
	webhook, err := lab.FreeAddress()
	s.Must(err)
	health, err := lab.FreeAddress()
	s.Must(err)
	host, port, _ := net.SplitHostPort(webhook)
	file := filepath.Join(s.Dir, "jobset.yaml")
	s.Must(os.WriteFile(file, fmt.Appendf(nil, `
apiVersion: config.jobset.x-k8s.io/v1alpha1
kind: Configuration
leaderElection: {leaderElect: false}
internalCertManagement: {enable: false}
metrics: {bindAddress: "0"}
health: {healthProbeBindAddress: %q}
webhook: {host: %s, port: %s, certDir: %q}`, health, host, port, filepath.Dir(certificate.CertFile)), 0o600))
	controller, err := s.StartProgram(s.Context(), "jobset", "--config", file, "--kubeconfig", s.Kubeconfig)
	s.Must(err)
	s.Must(s.AwaitURL(s.Context(), controller, "http://"+health+"/readyz"))
	s.Must(s.Apply(s.Context(), fmt.Appendf(nil, `
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: jobset}
webhooks:
- name: mjobset.kb.io
  clientConfig: {url: "https://%s/mutate-jobset-x-k8s-io-v1alpha2-jobset", caBundle: %s}
  rules: [{apiGroups: [jobset.x-k8s.io], apiVersions: [v1alpha2], resources: [jobsets], operations: [CREATE]}]
  sideEffects: None
  admissionReviewVersions: [v1]`, webhook, base64.StdEncoding.EncodeToString(ca))))

	s.Output("", "kinds", "install", "jobset", "--rights-only")
	s.Output("", "run", "-f", jobSetExample)
	benchmark := s.Benchmark("workers", "")
	trials := succeeded(s.Trials(benchmark))
	for _, trial := range trials {
		if status := trial.Status; len(status.Nodes) != 2 || status.Parser != "sysbench" {
			s.Errorf("the trial's status is %+v", status)
		}
	}
	if len(trials) != 2 {
		s.Errorf("%d trials succeeded, want 2", len(trials))
	}
	s.AwaitNoWorkloads(benchmark)
	s.AwaitFree("")
}

func testMetricsAPI(s stack.T, nodes []*lab.Node) {
	idle := stack.Pod("on-idle", "utilization: {source: Metrics, high: {cpu: 40}}\n"+onNode(nodes[1]))
	s.Create(idle)
	s.AwaitRefusal(idle, "no recent usage from Metrics")
	startHog(s, nodes[0])
	_, err := s.StartMetricsServer(s.Context())
	s.Must(err)
	s.AwaitBound(idle)
	s.Eventually(func() error {
		if table := s.Output("", "explain", idle.Name); !strings.Contains(table, nodes[0].Name+"  Busy") {
			return fmt.Errorf("explain printed:\n%s", table)
		}
		return nil
	})
}
