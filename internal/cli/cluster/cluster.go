// Package cluster is the commands' connection to a cluster, with the user's own credentials.
package cluster

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // For kubeconfigs with auth-provider: oidc.
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// ErrNotConfigured means that neither a kubeconfig, nor a flag, nor a pod's environment names a cluster.
var ErrNotConfigured = errors.New("no cluster is configured: set KUBECONFIG or pass --kubeconfig")

// Client is a connection, and the namespace that the user works in.
type Client struct {
	client.WithWatch
	Config    *rest.Config
	Namespace string
}

// Connect finds the cluster as kubectl does. It makes no request.
func Connect(flags *genericclioptions.ConfigFlags) (*Client, error) {
	config, err := findConfig(flags, rest.InClusterConfig)
	if err != nil {
		return nil, err
	}
	// The API server's priority and fairness limits us. A second limit would only add delay.
	config.QPS = -1
	namespace, _, err := flags.ToRawKubeConfigLoader().Namespace()
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	c, err := client.NewWithWatch(config, client.Options{Scheme: kube.Scheme})
	if err != nil {
		return nil, fmt.Errorf("connecting to %s: %w", config.Host, err)
	}
	return &Client{WithWatch: c, Config: config, Namespace: namespace}, nil
}

func findConfig(flags *genericclioptions.ConfigFlags, podConfig func() (*rest.Config, error)) (*rest.Config, error) {
	config, err := flags.ToRESTConfig()
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	if !isFallback(config, flags) {
		return config, nil
	}
	// client-go does not try the pod's account once a flag such as --as or a timeout is set.
	inPod, err := podConfig()
	if err != nil {
		return nil, ErrNotConfigured
	}
	inPod.Timeout = config.Timeout
	inPod.Impersonate = config.Impersonate
	if *flags.BearerToken != "" {
		inPod.BearerToken = *flags.BearerToken
		inPod.BearerTokenFile = ""
	}
	return inPod, nil
}

// isFallback reports whether the address is only the one that kubectl tries when nothing names a server.
func isFallback(config *rest.Config, flags *genericclioptions.ConfigFlags) bool {
	if config.Host != clientcmd.ClusterDefaults.Server || *flags.APIServer != "" {
		return false
	}
	// ToRESTConfig has reported any error of the same files.
	kubeconfig, _ := flags.ToRawKubeConfigLoader().RawConfig()
	for _, cluster := range kubeconfig.Clusters {
		if cluster.Server == config.Host {
			return false
		}
	}
	return true
}

// ExplainNoKind replaces the error for a kind that the cluster does not serve by its usual cause.
func ExplainNoKind(err error) error {
	if meta.IsNoMatchError(err) {
		return errors.New("quietbench is not installed in this cluster: see docs/install.md")
	}
	return err
}

// Key names an object in the user's namespace.
func (c *Client) Key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: c.Namespace, Name: name}
}

// Benchmarks returns the named Benchmark of the user's namespace or, if the name is empty, all of them.
func (c *Client) Benchmarks(ctx context.Context, name string) ([]v1alpha1.Benchmark, error) {
	if name == "" {
		var list v1alpha1.BenchmarkList
		err := c.List(ctx, &list, client.InNamespace(c.Namespace))
		return list.Items, ExplainNoKind(err)
	}
	benchmark, err := c.Benchmark(ctx, name)
	if err != nil {
		return nil, err
	}
	return []v1alpha1.Benchmark{*benchmark}, nil
}

// Benchmark returns one of the user's namespace.
func (c *Client) Benchmark(ctx context.Context, name string) (*v1alpha1.Benchmark, error) {
	benchmark := &v1alpha1.Benchmark{}
	if err := c.Get(ctx, c.Key(name), benchmark); err != nil {
		return nil, ExplainNoKind(err)
	}
	return benchmark, nil
}
