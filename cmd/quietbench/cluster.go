package main

import (
	"errors"
	"fmt"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/quietbench/quietbench/internal/kube"
)

var errNoCluster = errors.New("no cluster is configured: set KUBECONFIG or pass --kubeconfig")

// clusterFlags find a cluster the way kubectl does.
type clusterFlags struct {
	rules     *clientcmd.ClientConfigLoadingRules
	overrides clientcmd.ConfigOverrides
}

func addClusterFlags(cmd *cobra.Command) *clusterFlags {
	f := &clusterFlags{rules: clientcmd.NewDefaultClientConfigLoadingRules()}
	cmd.Flags().StringVar(&f.rules.ExplicitPath, "kubeconfig", "", "path of the kubeconfig file")
	cmd.Flags().StringVar(&f.overrides.CurrentContext, "context", "", "kubeconfig context to use")
	cmd.Flags().StringVarP(&f.overrides.Context.Namespace, "namespace", "n", "", "namespace (default: the context's)")
	return f
}

// cluster is a connection, and the namespace that the user works in.
type cluster struct {
	client.WithWatch
	config    *rest.Config
	namespace string
}

func (f *clusterFlags) connect() (*cluster, error) {
	// The servers have set their logger by now. Without any, a long run would print a stack trace.
	ctrllog.SetLogger(logr.Discard())
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(f.rules, &f.overrides)
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errNoCluster
	}
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	// The API server's priority and fairness limits us; a second limit only adds delay.
	config.QPS = -1
	namespace, _, err := loader.Namespace()
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	c, err := client.NewWithWatch(config, client.Options{Scheme: kube.Scheme})
	if err != nil {
		return nil, fmt.Errorf("connecting to %s: %w", config.Host, err)
	}
	return &cluster{WithWatch: c, config: config, namespace: namespace}, nil
}

// notInstalled says what a missing kind means.
func notInstalled(err error) error {
	if meta.IsNoMatchError(err) {
		return errors.New("quietbench is not installed in this cluster: see docs/install.md")
	}
	return err
}
