// Package doctor checks an installation of the chart, and names the fix for each fault. It changes nothing.
package doctor

import (
	"context"
	"errors"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Finding is the result of one check. It has passed if there is no Problem.
type Finding struct {
	Check   string `json:"check"`
	Problem string `json:"problem,omitempty"`
	Fix     string `json:"fix,omitempty"`
}

// fault is a problem whose fix is known.
type fault struct{ problem, fix string }

func (f *fault) Error() string { return f.problem }

const reinstall = "install or upgrade the chart: see docs/install.md"

type doctor struct {
	client client.Client
	now    time.Time
	// namespace is the installation's.
	namespace string
	// clusterScheduler is set if the cluster's own scheduler calls the extender.
	clusterScheduler bool
}

type check struct {
	name string
	run  func(context.Context) error
	// prerequisite is set if the later checks cannot run when this one fails.
	prerequisite bool
}

// Examine runs the checks, and stops after a failure that the later ones depend on.
func Examine(ctx context.Context, c client.Client, now time.Time) []Finding {
	d := &doctor{client: c, now: now}
	checks := []check{
		{name: "kinds", run: d.checkKinds, prerequisite: true},
		{name: "webhooks registered", run: d.checkWebhooksRegistered, prerequisite: true},
		{name: "servers", run: d.checkServers},
		{name: "certificates", run: d.checkCertificates},
		{name: "pod webhook", run: d.checkPodWebhook},
		{name: "Benchmark webhook", run: d.checkBenchmarkWebhook},
		{name: "planner", run: d.checkPlanner},
		{name: "scheduler", run: d.checkScheduler},
		{name: "pool", run: d.checkPool},
		{name: "nodes quiet", run: d.checkQuiet},
		{name: "nodes restored", run: d.checkRestored},
		{name: "holds allowed", run: d.checkNotDrained},
	}
	var findings []Finding
	for _, check := range checks {
		err := check.run(ctx)
		findings = append(findings, newFinding(check.name, err))
		if err != nil && check.prerequisite {
			break
		}
	}
	return findings
}

func newFinding(check string, err error) Finding {
	if err == nil {
		return Finding{Check: check}
	}
	if known, ok := errors.AsType[*fault](err); ok {
		return Finding{Check: check, Problem: known.problem, Fix: known.fix}
	}
	return Finding{Check: check, Problem: err.Error(), Fix: "check your kubeconfig, and run this as an administrator"}
}
