package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/admin/kinds"
	"github.com/quietbench/quietbench/internal/cli/cluster"
	"github.com/quietbench/quietbench/internal/results/format"
)

func newKindsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "kinds", Short: "List the kinds of workload, and install their operators"}
	cmd.AddCommand(
		newKindsListCommand(),
		newKindsChangeCommand(kindsChange{
			verb:       "install",
			short:      "Apply a kind's operator with your credentials, and let quietbench run the kind",
			whole:      kinds.Operator.Install,
			rightsOnly: kinds.Operator.Grant,
		}),
		newKindsChangeCommand(kindsChange{
			verb:       "uninstall",
			short:      "Remove a kind's operator, and quietbench's rights to the kind",
			whole:      kinds.Operator.Uninstall,
			rightsOnly: kinds.Operator.Revoke,
		}),
	)
	return cmd
}

func newKindsListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the built-in kinds and the cluster's", Args: cobra.NoArgs}
	clusterFlags := addClusterFlags(cmd)
	output := addOutputFlag(cmd, "table", "json")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c, err := clusterFlags.connect()
		if errors.Is(err, cluster.ErrNotConfigured) {
			return printKinds(cmd.OutOrStdout(), kinds.ListBuiltin(), *output)
		}
		if err != nil {
			return err
		}
		listed, err := kinds.List(cmd.Context(), c)
		if err != nil {
			return err
		}
		return printKinds(cmd.OutOrStdout(), listed, *output)
	}
	return cmd
}

func printKinds(w io.Writer, listed []kinds.Listed, output string) error {
	if output == "json" {
		return format.JSON(w, listed)
	}
	table := format.NewTable(w)
	fmt.Fprintln(table, "NAME\tAPI\tKIND\tSERVED\tINSTALLABLE")
	for _, kind := range listed {
		served := "unknown"
		if kind.Served != nil {
			served = strconv.FormatBool(*kind.Served)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%t\n", kind.Name, kind.APIVersion, kind.Kind, served, kind.Installable)
	}
	return table.Flush()
}

// kindsChange is what tells `kinds install` from `kinds uninstall`.
type kindsChange struct {
	verb, short       string
	whole, rightsOnly func(kinds.Operator, context.Context) error
}

func newKindsChangeCommand(change kindsChange) *cobra.Command {
	cmd := &cobra.Command{Use: change.verb + " NAME", Short: change.short, Args: cobra.ExactArgs(1)}
	files := addFileFlag(cmd)
	clusterFlags := addClusterFlags(cmd)
	dryRun := cmd.Flags().Bool("dry-run", false, "print the steps, and change nothing")
	rightsOnly := cmd.Flags().Bool("rights-only", false,
		"change quietbench's rights to the kind, and leave its operator alone")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		b, err := readBundle(cmd, *files)
		if err != nil {
			return err
		}
		c, err := clusterFlags.connect()
		if err != nil {
			return err
		}
		kind, err := kinds.Find(cmd.Context(), c, args[0], b.Inputs.Kinds)
		if err != nil {
			return err
		}
		operator := kinds.Operator{
			Kind:       kind,
			Client:     c,
			Namespace:  c.Namespace,
			Connection: clusterFlags.ConfigFlags,
			DryRun:     *dryRun,
			Out:        cmd.OutOrStdout(),
		}
		if *rightsOnly {
			return change.rightsOnly(operator, cmd.Context())
		}
		return change.whole(operator, cmd.Context())
	}
	return cmd
}
