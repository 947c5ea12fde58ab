package main

import (
	"errors"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"

	"github.com/quietbench/quietbench/internal/admin/certs"
)

func newCertsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:    "certs --cert-dir DIR",
		Short:  "Make and renew the servers' certificates, as the chart's pod does",
		Args:   cobra.NoArgs,
		Hidden: true,
	}
	var keeper certs.Keeper
	clusterFlags := addClusterFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&keeper.Dir, "cert-dir", "", "directory for tls.crt, tls.key and ca.crt")
	flags.StringVar(&keeper.Scheduler, "scheduler-identity", "quietbench-scheduler",
		"common name of the scheduler's client certificate")
	flags.DurationVar(&keeper.Lifetime, "lifetime", 365*24*time.Hour,
		"how long a certificate lasts; it is renewed halfway")
	once := flags.Bool("once", false, "end as soon as all is current")
	cobra.CheckErr(cmd.MarkFlagRequired("cert-dir"))
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if keeper.Lifetime < 10*time.Second {
			return errors.New("--lifetime must be at least 10s")
		}
		c, err := clusterFlags.connect()
		if err != nil {
			return err
		}
		keeper.Client = c
		keeper.Namespace = c.Namespace
		keeper.Host = "quietbench." + c.Namespace + ".svc"
		ctx := logr.NewContext(cmd.Context(), newLogger(cmd.ErrOrStderr(), 0).WithName(cmd.Name()))
		if *once {
			return keeper.Sync(ctx)
		}
		keeper.Run(ctx)
		return nil
	}
	return cmd
}
