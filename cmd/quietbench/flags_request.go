package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/pool/cache"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/config"
)

// requestFlags say what explain and capacity are asked about.
type requestFlags struct {
	files   *[]string
	cluster clusterFlags
	pool    *config.Pool
}

func addRequestFlags(cmd *cobra.Command) requestFlags {
	return requestFlags{files: addFileFlag(cmd), cluster: addClusterFlags(cmd), pool: addPoolFlags(cmd)}
}

// load reads the pool, and what the named pod or Benchmark asks of it, or the one in the files.
// With neither, the request is that of a pod that asks for nothing.
func (f requestFlags) load(cmd *cobra.Command, name string) (*placement.Pool, *placement.Request, error) {
	b, err := readBundle(cmd, *f.files)
	if err != nil {
		return nil, nil, err
	}
	c, err := f.cluster.connect()
	if err != nil {
		return nil, nil, err
	}
	if name != "" {
		if err := b.AddNamed(cmd.Context(), c, name); err != nil {
			return nil, nil, err
		}
	} else if len(*f.files) == 0 {
		b.AddEmptyPod()
	}
	if err := b.CompleteFrom(cmd.Context(), c); err != nil {
		return nil, nil, err
	}
	request, err := b.Request()
	if err != nil {
		return nil, nil, err
	}
	pool, err := cache.Load(cmd.Context(), c.Config, *f.pool)
	if err != nil {
		return nil, nil, err
	}
	if source := request.Utilization.Source; pool.UsageFailures[source] != nil {
		warn(cmd, fmt.Sprintf("there is no usage from %s: %v", source, pool.UsageFailures[source]))
	}
	return pool, request, nil
}
