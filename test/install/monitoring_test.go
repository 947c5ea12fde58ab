package install

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/api"
	prometheusv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/test/lab"
)

type prometheus struct {
	prometheusv1.API
	dashboard string
}

// startPrometheus does the Prometheus Operator's part: it scrapes what the
// chart's ServiceMonitor names, and loads its PrometheusRule.
func (c *cluster) startPrometheus(t *testing.T) *prometheus {
	var monitor struct {
		Spec struct {
			Selector  struct{ MatchLabels client.MatchingLabels }
			Endpoints []struct {
				Port        string
				HonorLabels bool
			}
		}
	}
	var rule struct{ Spec json.RawMessage }
	var dashboard corev1.ConfigMap
	rendered := render(t, "--show-only=templates/monitoring.yaml",
		"--set=monitoring.serviceMonitor=true,monitoring.alerts=true,monitoring.dashboard=true")
	objects := map[string]any{"ServiceMonitor": &monitor, "PrometheusRule": &rule, "ConfigMap": &dashboard}
	for _, document := range rendered {
		lab.Check(t, json.Unmarshal(document.JSON, objects[document.Kind]))
	}
	var services corev1.ServiceList
	lab.Check(t, c.Client.List(t.Context(), &services, monitor.Spec.Selector.MatchLabels))
	hosts := map[string][]string{"quietbench-agent": {c.pool.IP}}
	for _, pod := range c.serverPods(t) {
		hosts["quietbench"] = append(hosts["quietbench"], pod.Status.PodIP)
	}
	config := "global: {scrape_interval: 1s, evaluation_interval: 1s}\nrule_files: [rules.json]\nscrape_configs:\n"
	for _, endpoint := range monitor.Spec.Endpoints {
		config += fmt.Sprintf("- job_name: %s\n  honor_labels: %t\n  static_configs:\n",
			endpoint.Port, endpoint.HonorLabels)
		for _, service := range services.Items {
			for _, port := range service.Spec.Ports {
				for _, host := range hosts[service.Name] {
					if port.Name == endpoint.Port {
						config += fmt.Sprintf("  - {targets: ['%s:%d'], labels: {job: %s}}\n",
							host, port.TargetPort.IntVal, service.Name)
					}
				}
			}
		}
	}
	dir := t.TempDir()
	lab.Check(t, os.WriteFile(filepath.Join(dir, "config.yaml"), []byte(config), 0o644))
	lab.Check(t, os.WriteFile(filepath.Join(dir, "rules.json"), rule.Spec, 0o644))
	address, err := lab.FreeAddress()
	lab.Check(t, err)
	process, err := c.StartProgram(t.Context(), "prometheus",
		"--config.file="+dir+"/config.yaml", "--storage.tsdb.path="+dir, "--web.listen-address="+address)
	lab.Check(t, err)
	t.Cleanup(process.Kill)
	lab.Check(t, c.AwaitURL(t.Context(), process, "http://"+address+"/-/ready"))
	connection, err := api.NewClient(api.Config{Address: "http://" + address})
	lab.Check(t, err)
	return &prometheus{API: prometheusv1.NewAPI(connection), dashboard: dashboard.Data["quietbench.json"]}
}

func (p *prometheus) awaitData(t *testing.T, query string) {
	t.Helper()
	lab.Check(t, await(t, func(ctx context.Context) error {
		result, _, _, err := p.Query(ctx, query, time.Now())
		if vector, _ := result.(model.Vector); len(vector) == 0 {
			return errors.Join(fmt.Errorf("%s gives nothing", query), err)
		}
		return nil
	}))
}

func (p *prometheus) awaitAlert(t *testing.T, name string) {
	t.Helper()
	p.awaitData(t, fmt.Sprintf("ALERTS{alertname=%q}", name))
}

var metricName = regexp.MustCompile(`\b(quietbench|leader_election)_\w+`)

// testQueries needs a Benchmark to have run, and a history to have a worse build.
func (p *prometheus) testQueries(t *testing.T) {
	p.awaitData(t, "sum(up) == 5")
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	lab.Check(t, json.Unmarshal([]byte(p.dashboard), &dashboard))
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			p.awaitData(t, strings.ReplaceAll(target.Expr, "$__rate_interval", "1m"))
		}
	}
	rules, err := p.Rules(t.Context(), nil)
	lab.Check(t, err)
	if len(dashboard.Panels) == 0 || len(rules.Groups) == 0 {
		t.Fatal("the dashboard or the rules are empty")
	}
	for _, rule := range rules.Groups[0].Rules {
		alert := rule.(prometheusv1.AlertingRule)
		// A misspelt name would make an alert that never fires.
		for _, name := range metricName.FindAllString(alert.Query, -1) {
			p.awaitData(t, name)
		}
		if alert.Name == "QuietbenchBuildWorse" {
			p.awaitData(t, `ALERTS{alertname="QuietbenchBuildWorse", build="500", previous="1000"}`)
			continue
		}
		// The cluster is healthy.
		p.awaitData(t, "absent("+alert.Query+")")
	}
}
