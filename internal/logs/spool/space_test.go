package spool

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"
)

func TestAllLogsShareOneLimit(t *testing.T) {
	const logBytes = 200_000
	kubelet := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "2026-01-01T00:00:00Z "+strings.Repeat("x", logBytes-1)+"\n")
	}))
	defer kubelet.Close()
	s := New(corev1client.NewForConfigOrDie(&rest.Config{Host: kubelet.URL}), clock.RealClock{})
	defer s.Close()
	s.space.limit = 2.5 * logBytes
	read := func(trial string, want error, nearlyFull bool) {
		t.Helper()
		_, err := s.Read(t.Context(), types.NamespacedName{Name: trial}, []Source{{Namespace: "ns", Pod: "pod"}})
		if !errors.Is(err, want) || s.IsNearlyFull() != nearlyFull {
			t.Errorf("%s: got %v with %d bytes used, want %v", trial, err, s.space.used, want)
		}
	}
	read("a", nil, false)
	read("b", nil, true)
	read("c", ErrFull, true)
	s.Forget(types.NamespacedName{Name: "a"})
	read("c", ErrFull, false)
	read("d", nil, true)
	s.Close()
	if s.space.used != 0 {
		t.Errorf("an empty spool uses %d bytes", s.space.used)
	}
}
