package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/quietbench/quietbench/internal/pool/placement"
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
	request, output := addRequestFlags(cmd), addOutputFlag(cmd, "table", "json")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		judge, pool, err := request.judge(cmd, "")
		if err != nil {
			return err
		}
		waiting := pool.Waiting()
		report := capacityReport{judge.Capacity(), len(waiting), placement.NodeGroupLabels(waiting)}
		if *output == "json" {
			return printJSON(cmd.OutOrStdout(), report)
		}
		return report.print(cmd.OutOrStdout())
	}
	return cmd
}

func (r capacityReport) print(w io.Writer) error {
	yesNo := map[bool]string{true: "yes", false: "no"}
	table := newTable(w)
	fmt.Fprintln(table, "NODE\tSLOTS\tFREE")
	for _, node := range r.Nodes {
		fmt.Fprintf(table, "%s\t%d\t%s\n", node.Name, node.Slots, yesNo[node.Free])
	}
	fmt.Fprintf(table, "\n%s on %s, of which %d could be held now.\n", humanize.Count(int(r.Slots), "slot"), humanize.Count(len(r.Nodes), "node"), r.Free)
	fmt.Fprintf(table, "Enough for a group of %s: %s.\n", humanize.Count(r.Needed, "node"), yesNo[r.Enough])
	switch {
	case r.WaitingPods == 0:
		fmt.Fprintln(table, "No benchmark pod is waiting.")
	case len(r.NodeGroupLabels) == 0:
		fmt.Fprintf(table, "Waiting: %s. A new node group needs only the pool's label.\n", humanize.Count(r.WaitingPods, "pod"))
	default:
		fmt.Fprintf(table, "Waiting: %s. A new node group should have the pool's label and %s.\n", humanize.Count(r.WaitingPods, "pod"), humanize.Printable(r.NodeGroupLabels.String()))
	}
	return table.Flush()
}
