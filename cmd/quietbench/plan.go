package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/cli/bundle"
	"github.com/quietbench/quietbench/internal/cli/cluster"
	"github.com/quietbench/quietbench/internal/cli/preview"
	"github.com/quietbench/quietbench/internal/pool/cache"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/config"
)

// plan can do without a cluster, so it does not wait long for one.
const (
	planRequestTimeout = 3 * time.Second
	planPoolTimeout    = 30 * time.Second
)

type planOptions struct {
	benchmarks *benchmarkFlags
	metrics    *viewFlags
	cluster    clusterFlags
	output     *string
	offline    bool
	trialTime  time.Duration
}

func newPlanCommand() *cobra.Command {
	var o planOptions
	cmd := &cobra.Command{
		Use:   "plan (-f FILE | --image IMAGE -- COMMAND...)",
		Short: "Check a Benchmark and list its variants, without running it",
		Long: "Check a Benchmark and list its variants. It needs no cluster; with one, it also names the nodes\n" +
			"that the trials could use. -o yaml prints each variant's objects, and -o benchmark what run would apply.",
		Example: "  quietbench plan -f examples/tcp-buffers.yaml\n" +
			"  quietbench plan -f job.yaml --image app:old --image app:new -o benchmark > benchmark.yaml",
		RunE: o.run,
	}
	o.benchmarks = addBenchmarkFlags(cmd)
	o.metrics = addMetricFlags(cmd)
	o.cluster = addClusterFlags(cmd)
	o.output = addOutputFlag(cmd, "table", "json", "yaml", "benchmark")
	cmd.Flags().BoolVar(&o.offline, "offline", false, "do not ask a cluster")
	cmd.Flags().DurationVar(&o.trialTime, "trial-time", time.Minute, "how long one trial takes, to estimate the whole")
	return cmd
}

func (o *planOptions) run(cmd *cobra.Command, command []string) error {
	if o.trialTime <= 0 {
		return errors.New("--trial-time must be positive")
	}
	o.cluster.setDefaultTimeout(planRequestTimeout)
	b, _, err := o.benchmarks.read(cmd, command, o.metrics.View, lo.Ternary(o.offline, clusterFlags{}, o.cluster))
	if err != nil {
		return err
	}
	// This comes before the cluster adds the user's namespace.
	file, err := b.YAML()
	if err != nil {
		return err
	}
	var pool *placement.Pool
	if !o.offline {
		pool, err = o.askCluster(cmd.Context(), b)
		if err != nil && !errors.Is(err, cluster.ErrNotConfigured) {
			warn(cmd, "planning without the cluster: "+err.Error())
		}
	}
	plans, err := b.Plans()
	if err != nil {
		return err
	}
	if *o.output == "benchmark" {
		_, err = cmd.OutOrStdout().Write(file)
	} else {
		err = printVariants(cmd.OutOrStdout(), plans, *o.output)
	}
	if err != nil {
		return err
	}
	for _, p := range plans {
		fmt.Fprintln(cmd.ErrOrStderr(), preview.Forecast(p, pool, o.trialTime, time.Now()))
	}
	return nil
}

// askCluster completes the bundle from the cluster, and returns its pool.
func (o *planOptions) askCluster(ctx context.Context, b *bundle.Bundle) (*placement.Pool, error) {
	c, err := o.cluster.connect()
	if err != nil {
		return nil, err
	}
	if err := b.CompleteFrom(ctx, c); err != nil {
		return nil, err
	}
	// Listing a large pool takes longer than the other requests.
	c.Config.Timeout = 0
	ctx, cancel := context.WithTimeout(ctx, planPoolTimeout)
	defer cancel()
	return cache.Load(ctx, c.Config, config.Pool{})
}

// variantList is how one output format writes a list of variants.
type variantList struct {
	encode                func(preview.Variant) ([]byte, error)
	start, separator, end string
}

var variantLists = map[string]variantList{
	"table": {encode: variantName, separator: "\n", end: "\n"},
	"json":  {encode: variantJSON, start: "[\n", separator: ",\n", end: "\n]\n"},
	"yaml":  {encode: variantYAML},
}

// printVariants prints nothing unless every variant renders.
func printVariants(w io.Writer, plans []*plan.Plan, output string) error {
	list := variantLists[output]
	entries, err := preview.Variants(plans, list.encode)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	before := list.start
	for _, entry := range entries {
		fmt.Fprintf(out, "%s%s", before, entry)
		before = list.separator
	}
	fmt.Fprint(out, list.end)
	return out.Flush()
}

func variantName(variant preview.Variant) ([]byte, error) { return []byte(variant.Name), nil }

func variantJSON(variant preview.Variant) ([]byte, error) { return json.Marshal(variant) }

func variantYAML(variant preview.Variant) ([]byte, error) {
	var text []byte
	for _, object := range []map[string]any{variant.Server, variant.Setup, variant.Object} {
		if object == nil {
			continue
		}
		document, err := yaml.Marshal(object)
		if err != nil {
			return nil, err
		}
		text = fmt.Appendf(text, "---\n# %s\n%s", variant.Name, document)
	}
	return text, nil
}
