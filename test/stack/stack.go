// Package stack runs quietbench's servers and the stock scheduler in a lab, for the demo and the tests:
// as an administrator's processes, or as the chart's pods.
package stack

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/quietbench/quietbench/test/lab"
)

// Options shape a stack. The zero value is an extender and a planner, with quietbench's own scheduler.
type Options struct {
	// ClusterScheduler registers the extender with the default scheduler instead.
	ClusterScheduler bool
	// DefaultScheduler also runs a scheduler for ordinary pods, beside our own.
	DefaultScheduler bool
	// Webhooks registers the pod and Benchmark webhooks.
	Webhooks  bool
	NoPlanner bool
	// Flags go to the extender and the planner, and PlannerFlags to the planner alone.
	Flags, PlannerFlags []string
	// Configure changes the configuration of the scheduler that calls the extender.
	Configure func(*lab.SchedulerConfig)
}

// Stack is a lab with quietbench running in it.
type Stack struct {
	*lab.Cluster
	Extender, Planner Server
	Scheduler         *lab.Process
	// URL is where the scheduler calls the extender.
	URL string

	// underChart gives the agents the chart's account.
	underChart bool
}

// Server is the extender or the planner.
type Server struct {
	*lab.Process
	MetricsURL, ReadyURL, webhookURL string
}

// Start returns once all is ready. Agents are started node by node.
func Start(ctx context.Context, cluster *lab.Cluster, options Options) (*Stack, error) {
	s := &Stack{Cluster: cluster}
	var certificate lab.KeyPair
	var err error
	if options.ClusterScheduler {
		options.Flags = append(options.Flags, "--cluster-scheduler")
	}
	if options.Webhooks {
		if certificate, err = cluster.IssueCertificate("quietbench"); err != nil {
			return nil, err
		}
		options.Flags = append(options.Flags, "--cert-dir", filepath.Dir(certificate.CertFile))
	}
	if s.Extender, s.URL, err = s.StartExtender(ctx, "extender", options); err != nil {
		return nil, err
	}
	if !options.NoPlanner {
		args := append([]string{"planner"}, options.PlannerFlags...)
		if s.Planner, err = s.startServer(ctx, "planner", options, args); err != nil {
			return nil, err
		}
	}
	config := lab.OwnScheduler(s.URL)
	if options.ClusterScheduler {
		config = lab.ClusterScheduler(s.URL)
	}
	if options.Configure != nil {
		options.Configure(&config)
	}
	if s.Scheduler, err = cluster.StartScheduler(ctx, config); err != nil {
		return nil, err
	}
	if options.DefaultScheduler {
		if _, err := cluster.StartScheduler(ctx, lab.SchedulerConfig{}); err != nil {
			return nil, err
		}
	}
	if options.Webhooks {
		err = s.registerWebhooks(ctx, certificate.CAFile)
	}
	return s, err
}

// StartExtender starts a replica, and returns it with the URL for the scheduler.
func (s *Stack) StartExtender(ctx context.Context, name string, options Options) (Server, string, error) {
	address, err := lab.FreeAddress()
	if err != nil {
		return Server{}, "", err
	}
	server, err := s.startServer(ctx, name, options, []string{"extender", "--listen", address})
	return server, "http://" + address, err
}

func (s *Stack) startServer(ctx context.Context, name string, options Options, args []string) (Server, error) {
	var err error
	var metrics, health, webhook string
	for _, address := range []*string{&metrics, &health, &webhook} {
		if *address, err = lab.FreeAddress(); err != nil {
			return Server{}, err
		}
	}
	server := Server{
		MetricsURL: "http://" + metrics + "/metrics",
		ReadyURL:   "http://" + health + "/readyz",
		webhookURL: "https://" + webhook,
	}
	args = slices.Concat(args, options.Flags)
	args = append(args, "--metrics-listen", metrics, "--health-listen", health, "-v", "1")
	if options.Webhooks {
		args = append(args, "--webhook-listen", webhook)
	}
	if server.Process, err = s.StartQuietbench(ctx, name, args...); err != nil {
		return server, err
	}
	if err := s.AwaitURL(ctx, server.Process, server.ReadyURL); err != nil {
		return server, fmt.Errorf("starting the %s: %w", name, err)
	}
	return server, nil
}
