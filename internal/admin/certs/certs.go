// Package certs makes and renews an installation's certificates. They live in
// one Secret, written by compare-and-swap, so every replica may run it at once.
package certs

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/go-logr/logr"
	"github.com/google/renameio/v2"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The names that the chart gives.
const (
	SecretName  = "quietbench-tls"
	WebhookName = "quietbench"
)

// Keeper keeps three things current: the Secret, the CA bundle of the webhooks, and a directory.
type Keeper struct {
	Wanted
	Client    client.Client
	Namespace string
	// Dir gets tls.crt, tls.key and ca.crt.
	Dir string
}

// Sync tries until all is current, or ctx ends. The webhooks may be created after the pod.
func (k Keeper) Sync(ctx context.Context) error {
	return wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) {
		err := k.sync(ctx)
		if err != nil {
			logr.FromContextOrDiscard(ctx).Error(err, "Cannot bring the certificates up to date yet")
		}
		return err == nil, nil
	})
}

// Run repeats Sync until ctx ends.
func (k Keeper) Run(ctx context.Context) {
	// Sync fails only because ctx has ended.
	sync := func(ctx context.Context) { _ = k.Sync(ctx) }
	wait.UntilWithContext(ctx, sync, min(15*time.Second, k.Lifetime/10))
}

func (k Keeper) sync(ctx context.Context) error {
	var secret corev1.Secret
	if err := k.Client.Get(ctx, client.ObjectKey{Namespace: k.Namespace, Name: SecretName}, &secret); err != nil {
		return err
	}
	renewed, err := renew(secret.Data, k.Wanted, time.Now())
	if err != nil {
		return err
	}
	if !maps.EqualFunc(secret.Data, renewed, bytes.Equal) {
		secret.Data = renewed
		if err := k.Client.Update(ctx, &secret); err != nil {
			return err
		}
		logr.FromContextOrDiscard(ctx).Info("Renewed the certificates")
	}
	writeErr := k.writeFiles(renewed)
	injectErr := k.injectCABundle(ctx, renewed["ca.crt"])
	return errors.Join(writeErr, injectErr)
}

func (k Keeper) writeFiles(renewed files) error {
	for _, name := range []string{"ca.crt", "tls.key", "tls.crt"} {
		path := filepath.Join(k.Dir, name)
		if old, _ := os.ReadFile(path); bytes.Equal(old, renewed[name]) {
			continue
		}
		if err := renameio.WriteFile(path, renewed[name], 0o640); err != nil {
			return err
		}
	}
	return nil
}

func (k Keeper) injectCABundle(ctx context.Context, authority []byte) error {
	key := client.ObjectKey{Name: WebhookName}
	var mutating admissionv1.MutatingWebhookConfiguration
	if err := k.Client.Get(ctx, key, &mutating); err != nil {
		return err
	}
	var validating admissionv1.ValidatingWebhookConfiguration
	if err := k.Client.Get(ctx, key, &validating); err != nil {
		return err
	}
	stale := map[client.Object]bool{}
	trust := func(object client.Object, config *admissionv1.WebhookClientConfig) {
		if !bytes.Equal(config.CABundle, authority) {
			config.CABundle = authority
			stale[object] = true
		}
	}
	for i := range mutating.Webhooks {
		trust(&mutating, &mutating.Webhooks[i].ClientConfig)
	}
	for i := range validating.Webhooks {
		trust(&validating, &validating.Webhooks[i].ClientConfig)
	}
	var errs []error
	for object := range stale {
		errs = append(errs, k.Client.Update(ctx, object))
	}
	return errors.Join(errs...)
}
