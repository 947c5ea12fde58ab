package extender

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	jsonv1 "encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	extenderv1 "k8s.io/kube-scheduler/extender/v1"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// maxRequestBytes fits 5,000 whole Node objects of the usual size.
const maxRequestBytes = 128 << 20

// wireOptions read what encoding/json would. Go's maps cannot write a name twice, so that is not checked.
var wireOptions = json.JoinOptions(
	json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true),
)

func (e *extender) handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /filter", verb(e, "filter", e.filter))
	mux.Handle("POST /prioritize", verb(e, "prioritize", e.prioritize))
	mux.Handle("POST /bind", verb(e, "bind", e.bind))
	mux.Handle("POST /preempt", verb(e, "preempt", e.preempt))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if err := e.ready(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	return mux
}

// verb serves one call. The scheduler throws away the body of any status but
// 200, so what a user must read travels in the result; answer's error is for
// requests that no scheduler sends, and for verbs whose result has no room for one.
func verb[Args, Result any](e *extender, name string, answer func(context.Context, *Args) (Result, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer e.metrics.timeCall(name, time.Now())
		buffer := buffers.Get().(*bytes.Buffer)
		defer buffers.Put(buffer)
		err := func() error {
			var args Args
			if err := readJSON(w, r, buffer, &args); err != nil {
				return err
			}
			result, err := answer(r.Context(), &args)
			if err != nil {
				return err
			}
			buffer.Reset()
			return writeJSON(buffer, result)
		}()
		switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
		case tooLarge:
			http.Error(w, fmt.Sprintf("the request is larger than %d bytes: set nodeCacheCapable", maxRequestBytes), http.StatusRequestEntityTooLarge)
		case errors.Is(err, errNotReady):
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
		case err != nil:
			http.Error(w, fmt.Sprintf("bad %s request: %v", name, err), http.StatusBadRequest)
		default:
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("Content-Length", strconv.Itoa(buffer.Len()))
			// A failed write means that the scheduler has gone, and it retries by itself.
			_, _ = buffer.WriteTo(w)
		}
	})
}

// buffers let a call be read and answered in a few large system calls, not hundreds of small ones.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func readJSON[T any](w http.ResponseWriter, r *http.Request, buffer *bytes.Buffer, into *T) error {
	if r.ContentLength > maxRequestBytes {
		return &http.MaxBytesError{Limit: maxRequestBytes}
	}
	buffer.Reset()
	if _, err := buffer.ReadFrom(http.MaxBytesReader(w, r.Body, maxRequestBytes)); err != nil {
		return err
	}
	return json.Unmarshal(buffer.Bytes(), into, wireOptions)
}

func writeJSON[T any](buffer *bytes.Buffer, result T) error {
	// The first version writes a long list of structs in half the time.
	if priorities, ok := any(result).(extenderv1.HostPriorityList); ok {
		return jsonv1.NewEncoder(buffer).Encode(priorities)
	}
	return json.MarshalWrite(buffer, result, wireOptions)
}

func (e *extender) addServer(ctx context.Context, mgr manager.Manager, options Options) error {
	address, err := net.ResolveTCPAddr("tcp", options.Listen)
	if err != nil {
		return fmt.Errorf("the address to listen on: %w", err)
	}
	var mutual *tls.Config
	if !address.IP.IsLoopback() {
		if mutual, err = mutualTLS(mgr, options); err != nil {
			return fmt.Errorf("%q is not a loopback address, so it needs certificates: %w", options.Listen, err)
		}
	}
	var listener net.Listener
	if listener, err = net.ListenTCP("tcp", address); err != nil {
		return err
	}
	if mutual != nil {
		listener = tls.NewListener(listener, mutual)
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

// mutualTLS admits only the scheduler. Certificates are read again when they are rotated.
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
	if _, err := perConnection(nil); err != nil {
		return nil, err
	}
	return &tls.Config{MinVersion: tls.VersionTLS13, GetConfigForClient: perConnection}, mgr.Add(watcher)
}
