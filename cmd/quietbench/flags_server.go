package main

import (
	"io"

	"github.com/go-logr/logr"
	"github.com/go-logr/zapr"
	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

// serverFlags are common to the extender, the planner and the agent.
type serverFlags struct {
	clusterFlags
	metricsAddress string
	healthAddress  string
	verbosity      int8
}

// addServerFlags also makes the command log through zap.
func addServerFlags(cmd *cobra.Command) *serverFlags {
	f := &serverFlags{clusterFlags: addClusterFlags(cmd)}
	cmd.Flags().StringVar(&f.metricsAddress, "metrics-listen", "", "address for Prometheus metrics (default: none)")
	cmd.Flags().StringVar(&f.healthAddress, "health-listen", "", "address for /healthz and /readyz (default: none)")
	cmd.Flags().Int8VarP(&f.verbosity, "verbosity", "v", 0, "log detail, from 0")
	cmd.PreRun = func(cmd *cobra.Command, _ []string) {
		logger := newLogger(cmd.ErrOrStderr(), f.verbosity).WithName(cmd.Name())
		ctrllog.SetLogger(logger)
		klog.SetLogger(logger)
		cmd.SetContext(logr.NewContext(cmd.Context(), logger))
	}
	return f
}

// addMarkingFlags is for the two servers that have a webhook and mark pods.
func addMarkingFlags(cmd *cobra.Command, webhookAddress, certDir *string, clusterScheduler *bool) {
	cmd.Flags().StringVar(webhookAddress, "webhook-listen", "", "address for the admission webhook (default: none)")
	cmd.Flags().StringVar(certDir, "cert-dir", "", "directory with tls.crt, tls.key and ca.crt")
	cmd.Flags().BoolVar(clusterScheduler, "cluster-scheduler", false,
		"mark pods for the cluster's scheduler, not for quietbench's own")
}

func newLogger(w io.Writer, verbosity int8) logr.Logger {
	encoding := zap.NewProductionEncoderConfig()
	encoding.EncodeTime = zapcore.RFC3339NanoTimeEncoder
	core := zapcore.NewCore(zapcore.NewJSONEncoder(encoding), zapcore.Lock(zapcore.AddSync(w)), zapcore.Level(-verbosity))
	return zapr.NewLogger(zap.New(core))
}
