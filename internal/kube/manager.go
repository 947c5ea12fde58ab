package kube

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

// NewManager returns a manager that serves /metrics, and /healthz and /readyz,
// on the given addresses. An empty address serves nothing. Collectors go into
// controller-runtime's metrics.Registry.
func NewManager(
	cfg *rest.Config, metricsAddress, healthAddress string, options manager.Options,
) (manager.Manager, error) {
	if metricsAddress == "" {
		metricsAddress = "0" // controller-runtime would take "" for its default address.
	}
	options.Scheme = Scheme
	options.BaseContext = func() context.Context { return log.IntoContext(context.Background(), log.Log) }
	options.Metrics = metricsserver.Options{BindAddress: metricsAddress}
	options.HealthProbeBindAddress = healthAddress
	// A program may run a server more than once.
	options.Controller = config.Controller{SkipNameValidation: new(true)}
	mgr, err := manager.New(cfg, options)
	if err != nil {
		return nil, fmt.Errorf("connecting to %s: %w", cfg.Host, err)
	}
	cachesSynced := func(r *http.Request) error {
		if !mgr.GetCache().WaitForCacheSync(r.Context()) {
			return errors.New("the caches have not synced yet")
		}
		return nil
	}
	if err := mgr.AddHealthzCheck("ping", healthz.Ping); err != nil {
		return nil, err
	}
	if err := mgr.AddReadyzCheck("caches", cachesSynced); err != nil {
		return nil, err
	}
	return mgr, nil
}
