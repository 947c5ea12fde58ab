package stack

import (
	"context"
	"fmt"
	"runtime"
	"strconv"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
)

// exampleImages are what examples/ names. Nothing can be pulled, so the lab's image stands in for them.
var exampleImages = []string{"docker.io/nicolaka/netshoot:v0.14", "docker.io/openeuler/sysbench:1.0.20-oe2403sp1"}

// AddRealPool starts real pool nodes with their agents. Each has a core of its own, as far as there are cores.
func (s *Stack) AddRealPool(ctx context.Context, count int) ([]*lab.Node, error) {
	var options []lab.NodeOptions
	for i := range count {
		options = append(options, lab.NodeOptions{Labels: Pool(), CPUs: strconv.Itoa(i % runtime.NumCPU())})
	}
	nodes, err := s.AddRealNodes(ctx, options...)
	if err != nil {
		return nil, err
	}
	for _, node := range nodes {
		if err := node.TagImage(ctx, lab.Image, exampleImages...); err != nil {
			return nil, err
		}
		if _, err := s.StartReadyAgent(ctx, node.Name); err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

// StartReadyAgent starts a node's agent, and waits until it has reported.
func (s *Stack) StartReadyAgent(ctx context.Context, node string) (*lab.Agent, error) {
	var options lab.AgentOptions
	if s.underChart {
		var err error
		if options.Kubeconfig, err = AgentKubeconfig(ctx, s.Cluster, node); err != nil {
			return nil, err
		}
	}
	agent, err := s.StartAgent(ctx, node, options)
	if err != nil {
		return nil, err
	}
	return agent, agent.Await(ctx, func(ctx context.Context) error {
		var bench v1alpha1.BenchNode
		if err := s.Client.Get(ctx, client.ObjectKey{Name: node}, &bench); err != nil {
			return err
		}
		if !meta.IsStatusConditionTrue(bench.Status.Conditions, v1alpha1.ConditionRestored) {
			return fmt.Errorf("the agent on %s has not reported", node)
		}
		return nil
	})
}
