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
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// requestTimeout is also the longest that a report can hold up a restore, at start and at exit.
	requestTimeout      = 2 * time.Second
	reportRetryInterval = 500 * time.Millisecond
)

// A report is a status, and the BenchNode that it answers. That has no UID if it is missing.
type report struct {
	node   *v1alpha1.BenchNode
	status *v1alpha1.BenchNodeStatus
}

// reporter writes the latest report in the background.
type reporter struct {
	client  client.Client
	name    string
	latest  atomic.Pointer[report]
	changed signal
}

func (r *reporter) submit(node *v1alpha1.BenchNode, status *v1alpha1.BenchNodeStatus) {
	r.latest.Store(&report{node, status.DeepCopy()})
	r.changed.raise()
}

func (r *reporter) run(ctx context.Context) {
	for failures := 0; ; {
		select {
		case <-ctx.Done():
			return
		case <-r.changed:
		}
		latest := r.latest.Load()
		if equality.Semantic.DeepEqual(&latest.node.Status, latest.status) {
			continue
		}
		err := r.write(ctx, *latest)
		if err == nil {
			failures = 0
			continue
		}
		if failures++; failures == 1 && ctx.Err() == nil {
			logr.FromContextOrDiscard(ctx).Error(err, "Cannot report; will keep trying")
		}
		select {
		case <-ctx.Done():
		case <-time.After(reportRetryInterval):
			r.changed.raise()
		}
	}
}

// write creates the BenchNode if it is missing; its arrival brings a new report.
func (r *reporter) write(ctx context.Context, report report) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	node := &v1alpha1.BenchNode{ObjectMeta: metav1.ObjectMeta{Name: r.name}}
	if report.node.UID == "" {
		return client.IgnoreAlreadyExists(r.client.Create(ctx, node))
	}
	// An update would conflict with every change of the spec. The status says which
	// generation it answers, so it only has to reach the same object.
	patch, err := json.Marshal([]map[string]any{
		{"op": "test", "path": "/metadata/uid", "value": report.node.UID},
		{"op": "add", "path": "/status", "value": report.status},
	})
	if err != nil {
		return err
	}
	return client.IgnoreNotFound(r.client.Status().Patch(ctx, node, client.RawPatch(types.JSONPatchType, patch)))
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
