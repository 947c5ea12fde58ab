package kube

import (
	"errors"
	"fmt"
	"net"
	"strconv"

	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// AddWebhooks serves admission handlers by path, with tls.crt and tls.key from
// certDir. An empty address serves none.
func AddWebhooks(mgr manager.Manager, address, certDir string, handlers map[string]admission.HandlerFunc) error {
	if address == "" {
		return nil
	}
	if certDir == "" {
		return errors.New("the webhook needs a certificate directory")
	}
	host, portText, err := net.SplitHostPort(address)
	port, notNumber := strconv.Atoi(portText)
	if err != nil || notNumber != nil {
		return fmt.Errorf("the webhook's address %q is not HOST:PORT", address)
	}
	server := webhook.NewServer(webhook.Options{Host: host, Port: port, CertDir: certDir})
	for path, handler := range handlers {
		server.Register(path, &admission.Webhook{Handler: handler})
	}
	return errors.Join(mgr.Add(server), mgr.AddReadyzCheck("webhook", server.StartedChecker()))
}
