package agent

import (
	"context"
	"encoding/json"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// requestTimeout is also the longest that a report can hold up a restore, at start and at exit.
	requestTimeout      = 2 * time.Second
	reportRetryInterval = 500 * time.Millisecond
)

// report is a status to be written.
type report struct {
	// bench is the BenchNode that the status answers. It has no UID if there is none.
	bench  *v1alpha1.BenchNode
	status *v1alpha1.BenchNodeStatus
}

// reporter writes the latest report in the background.
type reporter struct {
	client  client.Client
	clock   clock.Clock
	name    string
	latest  atomic.Pointer[report]
	changed signal
}

func (r *reporter) submit(bench *v1alpha1.BenchNode, status *v1alpha1.BenchNodeStatus) {
	r.latest.Store(&report{bench: bench, status: status.DeepCopy()})
	r.changed.raise()
}

// run writes each new report until ctx ends. Of a series of failures it logs the first.
func (r *reporter) run(ctx context.Context) {
	failing := false
	for {
		select {
		case <-ctx.Done():
			return
		case <-r.changed:
		}
		latest := r.latest.Load()
		if equality.Semantic.DeepEqual(&latest.bench.Status, latest.status) {
			continue
		}
		err := r.write(ctx, *latest)
		if err == nil {
			failing = false
			continue
		}
		if !failing && ctx.Err() == nil {
			logr.FromContextOrDiscard(ctx).Error(err, "Cannot report; will keep trying")
		}
		failing = true
		select {
		case <-ctx.Done():
		case <-r.clock.After(reportRetryInterval):
			r.changed.raise()
		}
	}
}

// write stores the status. If the BenchNode is missing it only creates that, whose arrival brings a new report.
func (r *reporter) write(ctx context.Context, report report) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	bench := &v1alpha1.BenchNode{ObjectMeta: metav1.ObjectMeta{Name: r.name}}
	if report.bench.UID == "" {
		return client.IgnoreAlreadyExists(r.client.Create(ctx, bench))
	}
	// An update would conflict with every change of the spec. The status says which
	// generation it answers, so it only has to reach the same object.
	patch, err := json.Marshal([]patchOperation{
		{Op: "test", Path: "/metadata/uid", Value: report.bench.UID},
		{Op: "add", Path: "/status", Value: report.status},
	})
	if err != nil {
		return err
	}
	return client.IgnoreNotFound(r.client.Status().Patch(ctx, bench, client.RawPatch(types.JSONPatchType, patch)))
}

// patchOperation is one step of a JSON patch.
type patchOperation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// signal wakes one goroutine. Raising it again before then adds nothing.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
