package extender

import (
	"bytes"
	"context"
	jsonv1 "encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	extenderv1 "k8s.io/kube-scheduler/extender/v1"
)

// maxRequestBytes fits 5,000 whole Node objects of the usual size.
const maxRequestBytes = 128 << 20

// wireOptions accept what encoding/json would. The scheduler never repeats a name, so that is not checked.
var wireOptions = json.JoinOptions(
	json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true),
)

func (e *extender) handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /filter", serveVerb(e, "filter", e.filter))
	mux.Handle("POST /prioritize", serveVerb(e, "prioritize", e.prioritize))
	mux.Handle("POST /bind", serveVerb(e, "bind", e.bind))
	mux.Handle("POST /preempt", serveVerb(e, "preempt", e.preempt))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if err := e.checkReady(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	return mux
}

// verbFunc answers one of the scheduler's calls. The scheduler throws away the body of any
// status but 200, so what a user must read goes in the result. The error is for requests
// that no scheduler sends, and for verbs whose result has no room for one.
type verbFunc[Args, Result any] func(context.Context, *Args) (Result, error)

// serveVerb decodes the request, calls answer, and encodes its result.
func serveVerb[Args, Result any](e *extender, verb string, answer verbFunc[Args, Result]) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer e.metrics.timeCall(verb, e.clock.Now())
		buffer := buffers.Get().(*bytes.Buffer)
		defer buffers.Put(buffer)
		var args Args
		if err := readJSON(w, r, buffer, &args); err != nil {
			writeError(w, verb, err)
			return
		}
		result, err := answer(r.Context(), &args)
		if err != nil {
			writeError(w, verb, err)
			return
		}
		buffer.Reset()
		if err := writeJSON(buffer, result); err != nil {
			writeError(w, verb, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", strconv.Itoa(buffer.Len()))
		// A failed write means that the scheduler has gone, and it retries by itself.
		_, _ = buffer.WriteTo(w)
	})
}

func writeError(w http.ResponseWriter, verb string, err error) {
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case tooLarge:
		message := fmt.Sprintf("the request is larger than %d bytes: set nodeCacheCapable", maxRequestBytes)
		http.Error(w, message, http.StatusRequestEntityTooLarge)
	case errors.Is(err, errNotReady):
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
	default:
		http.Error(w, fmt.Sprintf("bad %s request: %v", verb, err), http.StatusBadRequest)
	}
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
	// encoding/json writes a long list of structs in half the time.
	if priorities, ok := any(result).(extenderv1.HostPriorityList); ok {
		return jsonv1.NewEncoder(buffer).Encode(priorities)
	}
	return json.MarshalWrite(buffer, result, wireOptions)
}
