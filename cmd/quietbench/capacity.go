package main

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/internal/results/format"
	"github.com/quietbench/quietbench/internal/results/humanize"
)

type capacityReport struct {
	placement.Capacity
	WaitingPods     int        `json:"waitingPods"`
	NodeGroupLabels labels.Set `json:"nodeGroupLabels"`
}

func newCapacityCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "capacity [-f FILE]",
		Short: "Count the room for a pod or a Benchmark, and suggest labels for a new node group",
		Args:  cobra.NoArgs,
	}
	requestFlags := addRequestFlags(cmd)
	output := addOutputFlag(cmd, "table", "json")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		pool, request, err := requestFlags.load(cmd, "")
		if err != nil {
			return err
		}
		waiting := pool.Waiting()
		report := capacityReport{
			Capacity:        placement.NewEvaluator(pool, request, time.Now()).Capacity(),
			WaitingPods:     len(waiting),
			NodeGroupLabels: placement.NodeGroupLabels(waiting),
		}
		if *output == "json" {
			return format.JSON(cmd.OutOrStdout(), report)
		}
		return report.print(cmd.OutOrStdout())
	}
	return cmd
}

func yesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}

func (r capacityReport) print(w io.Writer) error {
	table := format.NewTable(w)
	fmt.Fprintln(table, "NODE\tSLOTS\tFREE")
	for _, node := range r.Nodes {
		fmt.Fprintf(table, "%s\t%d\t%s\n", node.Name, node.Slots, yesOrNo(node.Free))
	}
	fmt.Fprintf(table, "\n%s on %s, of which %d could be held now.\n",
		humanize.Count(int(r.Slots), "slot"), humanize.Count(len(r.Nodes), "node"), r.Free)
	fmt.Fprintf(table, "Enough for a group of %s: %s.\n", humanize.Count(r.Needed, "node"), yesOrNo(r.Enough))
	waiting := humanize.Count(r.WaitingPods, "pod")
	switch {
	case r.WaitingPods == 0:
		fmt.Fprintln(table, "No benchmark pod is waiting.")
	case len(r.NodeGroupLabels) == 0:
		fmt.Fprintf(table, "Waiting: %s. A new node group needs only the pool's label.\n", waiting)
	default:
		fmt.Fprintf(table, "Waiting: %s. A new node group should have the pool's label and %s.\n",
			waiting, humanize.Printable(r.NodeGroupLabels.String()))
	}
	return table.Flush()
}
