package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/internal/benchmark/matrix"
	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/pool/cache"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/config"
)

// clusterPatience is how long plan waits for a cluster that it can do without.
const clusterPatience = 3 * time.Second

type plannedVariant struct {
	Name    string          `json:"name"`
	Params  v1alpha1.Params `json:"params"`
	Profile string          `json:"profile"`
	Build   string          `json:"build"`
	Object  map[string]any  `json:"object"`
	Server  map[string]any  `json:"server,omitempty"`
}

func newPlanCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan -f FILE",
		Short: "Check a Benchmark and list its variants, without running it",
		Long:  "Check a Benchmark and list its variants. It needs no cluster; with one, it also names the nodes that the trials could use.",
		Args:  cobra.NoArgs,
	}
	files, clusterFlags := addFileFlag(cmd), addClusterFlags(cmd)
	output := addOutputFlag(cmd, "table", "json", "yaml")
	offline := cmd.Flags().Bool("offline", false, "do not ask a cluster")
	trialTime := cmd.Flags().Duration("trial-time", time.Minute, "how long one trial takes, to estimate the whole")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *trialTime <= 0 {
			return errors.New("--trial-time must be positive")
		}
		b, err := readBenchmarks(cmd, *files)
		if err != nil {
			return err
		}
		var pool *placement.Pool
		if !*offline {
			if pool, err = consultCluster(cmd, clusterFlags, b); err != nil && !errors.Is(err, errNoCluster) {
				warn(cmd, "planning without the cluster: "+err.Error())
			}
		}
		plans, err := b.plans(cmd)
		if err != nil {
			return err
		}
		if err := printVariants(cmd.OutOrStdout(), plans, *output); err != nil {
			return err
		}
		for _, p := range plans {
			nodes, groups := describeNodes(p, pool)
			fmt.Fprintf(cmd.ErrOrStderr(), "%s%s\n%s\n", summarize(p), nodes, describeDuration(p, *trialTime, groups))
		}
		return nil
	}
	return cmd
}

func consultCluster(cmd *cobra.Command, flags *clusterFlags, b *bundle) (*placement.Pool, error) {
	flags.overrides.Timeout = clusterPatience.String()
	c, err := flags.connect()
	if err == nil {
		err = b.addCluster(cmd, c)
	}
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), 10*clusterPatience)
	defer cancel()
	c.config.Timeout = 0
	return cache.Load(ctx, c.config, config.Pool{})
}

// printVariants prints nothing unless every variant renders.
func printVariants(w io.Writer, plans []*plan.Plan, format string) error {
	var entries [][]byte
	for _, p := range plans {
		encoded, err := encodeVariants(p, format)
		if err != nil {
			return fmt.Errorf("in %q: %w", p.Benchmark.Name, err)
		}
		entries = append(entries, encoded...)
	}
	out := bufio.NewWriter(w)
	open, separator, end := "", "\n", "\n"
	if format == "json" {
		open, separator, end = "[\n", ",\n", "\n]\n"
	}
	for _, entry := range entries {
		fmt.Fprintf(out, "%s%s", open, entry)
		open = separator
	}
	fmt.Fprint(out, end)
	return out.Flush()
}

// encodeVariants gives each core a run of variants, and reports the fault that comes first.
func encodeVariants(p *plan.Plan, format string) ([][]byte, error) {
	cores := runtime.GOMAXPROCS(0)
	entries, errs := make([][]byte, len(p.Variants)), make([]error, cores)
	var running sync.WaitGroup
	for core := range cores {
		running.Go(func() {
			for i := core * len(entries) / cores; i < (core+1)*len(entries)/cores && errs[core] == nil; i++ {
				var variant plannedVariant
				if variant, errs[core] = renderVariant(p, p.Variants[i]); errs[core] == nil {
					entries[i], errs[core] = encodeVariant(variant, format)
				}
			}
		})
	}
	running.Wait()
	return entries, cmp.Or(errs...)
}

func renderVariant(p *plan.Plan, variant *matrix.Variant) (plannedVariant, error) {
	rendered, err := p.Render(variant)
	if err != nil {
		return plannedVariant{}, err
	}
	spec := rendered.Trial.Spec
	planned := plannedVariant{
		Name: variant.Name, Params: spec.Params, Profile: spec.Profile, Build: spec.Build, Object: rendered.Workload.Object,
	}
	if rendered.Server != nil {
		planned.Server = rendered.Server.Object
	}
	return planned, nil
}

func encodeVariant(variant plannedVariant, format string) ([]byte, error) {
	switch format {
	case "json":
		return json.Marshal(variant)
	case "table":
		return []byte(variant.Name), nil
	}
	var text []byte
	for _, object := range []map[string]any{variant.Server, variant.Object} {
		document, err := yaml.Marshal(object)
		if err != nil {
			return nil, err
		}
		if object != nil {
			text = fmt.Appendf(text, "---\n# %s\n%s", variant.Name, document)
		}
	}
	return text[:len(text)-1], nil
}

func summarize(p *plan.Plan) string {
	least, most := p.Trials()
	trials := humanize.Count(most, "trial")
	if least < most {
		trials = fmt.Sprintf("%d to %s", least, trials)
	}
	if p.Benchmark.Spec.EveryNode {
		trials += " on each node"
	}
	return fmt.Sprintf("%s: %s in %s, %s.", p.Benchmark.Name, humanize.Count(len(p.Variants), "variant"), humanize.Count(len(p.Scenarios), "scenario"), trials)
}

// describeNodes also returns how many blocks the nodes could run at once, which is 1 if it knows of none.
func describeNodes(p *plan.Plan, pool *placement.Pool) (string, int) {
	if pool == nil {
		return "", 1
	}
	request, err := p.Request()
	if err != nil {
		return "", 1
	}
	names := placement.NewEvaluator(pool, request, time.Now()).Eligible()
	const most = 10
	count := len(names)
	switch {
	case count == 0:
		return " No node could run them: see quietbench explain.", 1
	case count > most:
		names = append(names[:most], fmt.Sprintf("and %d more", count-most))
	}
	return " They could use " + strings.Join(names, ", ") + ".", count / request.Nodes
}

func describeDuration(p *plan.Plan, trialTime time.Duration, groups int) string {
	least, most, atOnce := p.Duration(trialTime, groups)
	span := formatSpan(most)
	if least < most {
		span = formatSpan(least) + " to " + span
	}
	return fmt.Sprintf("At %s a trial (--trial-time) and %s at a time, that takes about %s.", formatSpan(trialTime.Seconds()), humanize.Count(atOnce, "block"), span)
}

func formatSpan(seconds float64) string {
	const minute, hour, day = 60, 60 * 60, 24 * 60 * 60
	switch {
	case seconds < 2*minute:
		return fmt.Sprintf("%.0f s", seconds)
	case seconds < 2*hour:
		return fmt.Sprintf("%.0f min", seconds/minute)
	case seconds < 2*day:
		return fmt.Sprintf("%.1f h", seconds/hour)
	}
	return fmt.Sprintf("%.1f days", seconds/day)
}
