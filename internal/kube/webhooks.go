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
	host, port, err := splitAddress(address)
	if err != nil {
		return fmt.Errorf("the webhook's address %q is not HOST:PORT", address)
	}
	server := webhook.NewServer(webhook.Options{Host: host, Port: port, CertDir: certDir})
	for path, handler := range handlers {
		server.Register(path, &admission.Webhook{Handler: handler})
	}
	if err := mgr.Add(server); err != nil {
		return err
	}
	return mgr.AddReadyzCheck("webhook", server.StartedChecker())
}

func splitAddress(address string) (host string, port int, err error) {
	host, portText, err := net.SplitHostPort(address)
	if err != nil {
		return "", 0, err
	}
	port, err = strconv.Atoi(portText)
	return host, port, err
}
