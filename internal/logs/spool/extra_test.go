package spool

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"
)

func TestAnExtraLogSaysWhatItLacks(t *testing.T) {
	started := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	kubelet := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "/gone/") {
			http.NotFound(w, r)
			return
		}
		_, _ = io.WriteString(w, "2026-01-01T00:00:00Z 123456789\n")
	}))
	defer kubelet.Close()
	s := New(corev1client.NewForConfigOrDie(&rest.Config{Host: kubelet.URL}), clock.RealClock{})
	defer s.Close()
	s.space.limit = 30
	for _, test := range []struct {
		pod     string
		started time.Time
		want    string
	}{
		{pod: "whole", started: started, want: "==> whole/c <==\n123456789\n"},
		{pod: "gone", started: started, want: "==> gone/c (its end may be missing: "},
		{pod: "rotated", started: started.Add(-time.Hour), want: "==> rotated/c (may not be whole: "},
		{pod: "crowded", started: started, want: "==> crowded/c (not kept: "},
	} {
		source := Source{Namespace: "ns", Pod: test.pod, Container: "c", Started: test.started}
		log, err := s.ReadExtra(t.Context(), types.NamespacedName{Name: test.pod}, []Source{source})
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := io.ReadAll(log.TitledReader()); !strings.HasPrefix(string(got), test.want) {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
	if _, err := s.Read(t.Context(), types.NamespacedName{Name: "result"}, []Source{{Namespace: "ns", Pod: "pod"}}); err != nil {
		t.Errorf("the extra logs left no room for a result: %v", err)
	}
}
