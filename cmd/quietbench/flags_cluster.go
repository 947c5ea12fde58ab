package main

import (
	"slices"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/quietbench/quietbench/internal/cli/cluster"
)

// commonClusterFlags are those of kubectl's flags that --help shows. The others work too.
var commonClusterFlags = []string{"kubeconfig", "context", "namespace", "as", "token"}

// clusterFlags are kubectl's flags for the cluster and the credentials.
type clusterFlags struct {
	*genericclioptions.ConfigFlags
}

func addClusterFlags(cmd *cobra.Command) clusterFlags {
	config := genericclioptions.NewConfigFlags(false)
	// quietbench keeps no discovery cache.
	config.CacheDir = nil
	flags := pflag.NewFlagSet("cluster", pflag.ContinueOnError)
	config.AddFlags(flags)
	flags.VisitAll(func(flag *pflag.Flag) { flag.Hidden = !slices.Contains(commonClusterFlags, flag.Name) })
	cmd.Flags().AddFlagSet(flags)
	return clusterFlags{ConfigFlags: config}
}

// setDefaultTimeout limits each request, unless --request-timeout does.
func (f clusterFlags) setDefaultTimeout(timeout time.Duration) {
	if *f.Timeout == "0" {
		*f.Timeout = timeout.String()
	}
}

func (f clusterFlags) connect() (*cluster.Client, error) {
	// Only the first call counts, and the servers have made theirs. Without any, a long run prints a stack trace.
	ctrllog.SetLogger(logr.Discard())
	return cluster.Connect(f.ConfigFlags)
}
