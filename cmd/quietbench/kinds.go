package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/quietbench/quietbench/internal/admin/install"
	"github.com/quietbench/quietbench/internal/benchmark/workload"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func newKindsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "kinds", Short: "List the kinds of workload, and install their operators"}
	cmd.AddCommand(
		newKindsListCommand(),
		newKindsChangeCommand("install", "Apply a kind's operator with your credentials, and let quietbench run the kind",
			install.Operator.Install, install.Operator.Grant),
		newKindsChangeCommand("uninstall", "Remove a kind's operator, and quietbench's rights to the kind",
			install.Operator.Uninstall, install.Operator.Revoke),
	)
	return cmd
}

type listedKind struct {
	Name       string `json:"name"`
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// Served is absent without a cluster.
	Served      *bool `json:"served,omitempty"`
	Installable bool  `json:"installable"`
}

func newKindsListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the built-in kinds and the cluster's", Args: cobra.NoArgs}
	clusterFlags, output := addClusterFlags(cmd), addOutputFlag(cmd, "table", "json")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		var kinds []v1alpha1.WorkloadKind
		c, err := clusterFlags.connect()
		if err == nil {
			kinds, err = c.workloadKinds(cmd.Context())
		}
		if err != nil && !errors.Is(err, errNoCluster) {
			return err
		}
		var rows []listedKind
		for _, kind := range slices.Concat(kinds, workload.Builtin()) {
			if slices.ContainsFunc(rows, func(row listedKind) bool { return row.Name == kind.Name }) {
				continue
			}
			row := listedKind{Name: kind.Name, APIVersion: kind.Spec.APIVersion, Kind: kind.Spec.Kind, Installable: kind.Spec.Install != nil}
			if gvk := schema.FromAPIVersionAndKind(row.APIVersion, row.Kind); c != nil {
				_, err := c.RESTMapper().RESTMapping(gvk.GroupKind(), gvk.Version)
				row.Served = new(err == nil)
			}
			rows = append(rows, row)
		}
		slices.SortFunc(rows, func(a, b listedKind) int { return strings.Compare(a.Name, b.Name) })
		if *output == "json" {
			return printJSON(cmd.OutOrStdout(), rows)
		}
		table := newTable(cmd.OutOrStdout())
		fmt.Fprintln(table, "NAME\tAPI\tKIND\tSERVED\tINSTALLABLE")
		for _, row := range rows {
			served := "unknown"
			if row.Served != nil {
				served = fmt.Sprint(*row.Served)
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%t\n", row.Name, row.APIVersion, row.Kind, served, row.Installable)
		}
		return table.Flush()
	}
	return cmd
}

func newKindsChangeCommand(verb, short string, all, rights func(install.Operator, context.Context) error) *cobra.Command {
	cmd := &cobra.Command{Use: verb + " NAME", Short: short, Args: cobra.ExactArgs(1)}
	files, clusterFlags := addFileFlag(cmd), addClusterFlags(cmd)
	dryRun := cmd.Flags().Bool("dry-run", false, "print the steps, and change nothing")
	rightsOnly := cmd.Flags().Bool("rights-only", false, "change quietbench's rights to the kind, and leave its operator alone")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		b, err := readBundle(cmd, *files)
		if err != nil {
			return err
		}
		c, err := clusterFlags.connect()
		if err != nil {
			return err
		}
		inCluster, err := c.workloadKinds(cmd.Context())
		kind, unknown := workload.Find(args[0], append(b.context.Kinds, inCluster...))
		if err = cmp.Or(err, unknown); err != nil {
			return err
		}
		operator := install.Operator{Kind: kind, Client: c, Namespace: c.namespace, DryRun: *dryRun, Out: cmd.OutOrStdout()}
		if path := clusterFlags.rules.ExplicitPath; path != "" {
			operator.HelmFlags = append(operator.HelmFlags, "--kubeconfig="+path)
		}
		if name := clusterFlags.overrides.CurrentContext; name != "" {
			operator.HelmFlags = append(operator.HelmFlags, "--kube-context="+name)
		}
		if *rightsOnly {
			return rights(operator, cmd.Context())
		}
		return all(operator, cmd.Context())
	}
	return cmd
}

// workloadKinds finds none in a cluster without quietbench.
func (c *cluster) workloadKinds(ctx context.Context) ([]v1alpha1.WorkloadKind, error) {
	var list v1alpha1.WorkloadKindList
	if err := c.List(ctx, &list); err != nil && !meta.IsNoMatchError(err) {
		return nil, err
	}
	return list.Items, nil
}
