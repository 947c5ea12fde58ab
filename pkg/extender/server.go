package extender

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// addServer listens for the scheduler's calls: in plain HTTP on loopback, and otherwise with mutual TLS.
func (e *extender) addServer(ctx context.Context, mgr manager.Manager, options Options) error {
	address, err := net.ResolveTCPAddr("tcp", options.Listen)
	if err != nil {
		return fmt.Errorf("invalid address to listen on: %w", err)
	}
	var tlsConfig *tls.Config
	if !address.IP.IsLoopback() {
		tlsConfig, err = mutualTLS(mgr, options)
		if err != nil {
			return fmt.Errorf("%q is not a loopback address, so it needs certificates: %w", options.Listen, err)
		}
	}
	var listener net.Listener
	listener, err = net.ListenTCP("tcp", address)
	if err != nil {
		return err
	}
	if tlsConfig != nil {
		listener = tls.NewListener(listener, tlsConfig)
	}
	return mgr.Add(&manager.Server{
		Name: "scheduler", Listener: listener, ShutdownTimeout: new(5 * time.Second),
		Server: &http.Server{
			Handler: e.handler(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 5 * time.Minute,
			// A waiting bind ends with ctx. Its hold stays, and the retry finds it.
			BaseContext: func(net.Listener) context.Context { return ctx },
		},
	})
}

// mutualTLS returns a configuration that admits only the scheduler.
// Certificates are read again when they are rotated.
func mutualTLS(mgr manager.Manager, options Options) (*tls.Config, error) {
	if options.CertDir == "" {
		return nil, errors.New("no certificate directory is set")
	}
	watcher, err := certwatcher.New(filepath.Join(options.CertDir, "tls.crt"), filepath.Join(options.CertDir, "tls.key"))
	if err != nil {
		return nil, err
	}
	perConnection := func(*tls.ClientHelloInfo) (*tls.Config, error) {
		pem, err := os.ReadFile(filepath.Join(options.CertDir, "ca.crt"))
		if err != nil {
			return nil, err
		}
		authorities := x509.NewCertPool()
		authorities.AppendCertsFromPEM(pem)
		return &tls.Config{
			MinVersion: tls.VersionTLS13, GetCertificate: watcher.GetCertificate,
			ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: authorities,
			VerifyConnection: func(state tls.ConnectionState) error {
				if name := state.PeerCertificates[0].Subject.CommonName; name != options.SchedulerIdentity {
					return fmt.Errorf("the client is %q, not the scheduler %q", name, options.SchedulerIdentity)
				}
				return nil
			},
		}, nil
	}
	// A missing ca.crt should fail the start, not each connection.
	if _, err := perConnection(nil); err != nil {
		return nil, err
	}
	if err := mgr.Add(watcher); err != nil {
		return nil, err
	}
	return &tls.Config{MinVersion: tls.VersionTLS13, GetConfigForClient: perConnection}, nil
}
