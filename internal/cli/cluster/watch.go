package cluster

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// outageTimeout is how long a watch waits for an API server that has stopped answering.
// A run of hours must outlast a restart.
const outageTimeout = 5 * time.Minute

// pollInterval is for a user who may not watch.
const pollInterval = time.Second

var errDeleted = errors.New("it was deleted")

// HasFinished reports whether the planner has no trial of the Benchmark left to run.
func HasFinished(benchmark *v1alpha1.Benchmark) bool {
	isCurrent := benchmark.Status.ObservedGeneration == benchmark.Generation
	return isCurrent && meta.IsStatusConditionTrue(benchmark.Status.Conditions, v1alpha1.ConditionFinished)
}

// AwaitFinished waits until a Benchmark has finished, and returns it.
// It calls observe with each state on the way, and gives up if that returns an error.
func (c *Client) AwaitFinished(
	ctx context.Context, key client.ObjectKey, observe func(*v1alpha1.Benchmark) error,
) (*v1alpha1.Benchmark, error) {
	// A mistake in the name, the address or the rights is reported at once. The watch would retry it.
	benchmark := &v1alpha1.Benchmark{}
	if err := c.Get(ctx, key, benchmark); err != nil {
		return nil, ExplainNoKind(err)
	}
	err := c.watchBenchmark(ctx, key, func(latest *v1alpha1.Benchmark) (bool, error) {
		benchmark = latest.DeepCopy()
		if benchmark.Status.ObservedGeneration != benchmark.Generation {
			// This status is that of the Benchmark before its last edit.
			benchmark.Status = v1alpha1.BenchmarkStatus{}
		}
		if err := observe(benchmark); err != nil {
			return false, err
		}
		accepted := meta.FindStatusCondition(benchmark.Status.Conditions, v1alpha1.ConditionAccepted)
		if accepted != nil && accepted.Reason == v1alpha1.ReasonInvalidSpec {
			return false, fmt.Errorf("%s cannot run: %s", key.Name, accepted.Message)
		}
		return HasFinished(benchmark), nil
	})
	if errors.Is(err, errDeleted) {
		return nil, fmt.Errorf("the Benchmark %s was deleted before it had finished", key.Name)
	}
	return benchmark, err
}

// DeleteAndWait returns once a Benchmark's Trials are gone too, so that no old result can be read as new.
func (c *Client) DeleteAndWait(ctx context.Context, key client.ObjectKey) error {
	benchmark := &v1alpha1.Benchmark{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	if err := c.Delete(ctx, benchmark, client.PropagationPolicy(metav1.DeletePropagationForeground)); err != nil {
		return client.IgnoreNotFound(err)
	}
	err := c.watchBenchmark(ctx, key, func(*v1alpha1.Benchmark) (bool, error) { return false, nil })
	if errors.Is(err, errDeleted) {
		return nil
	}
	return err
}

// watchBenchmark calls done with each state of a Benchmark, until that returns true or an error.
// It returns errDeleted once the Benchmark does not exist.
func (c *Client) watchBenchmark(ctx context.Context, key client.ObjectKey, done condition) error {
	err := c.listAndWatch(ctx, key, done)
	if apierrors.IsForbidden(err) {
		return c.poll(ctx, key, done)
	}
	return err
}

type condition func(*v1alpha1.Benchmark) (bool, error)

// poll needs only the right to get the Benchmark.
func (c *Client) poll(ctx context.Context, key client.ObjectKey, done condition) error {
	var requests requestHistory
	return wait.PollUntilContextCancel(ctx, pollInterval, true, func(ctx context.Context) (bool, error) {
		benchmark, err := kube.Find[v1alpha1.Benchmark](ctx, c, key)
		switch {
		case requests.shouldGiveUp(getRequest, err, time.Now()):
			return false, fmt.Errorf("reading the Benchmark %s: %w", key.Name, err)
		case err != nil:
			return false, nil //nolint:nilerr // It is tried again.
		case benchmark == nil:
			return false, errDeleted
		}
		return done(benchmark)
	})
}

func (c *Client) listAndWatch(ctx context.Context, key client.ObjectKey, done condition) error {
	// client-go would log each retry into the progress display.
	ctx, cancel := context.WithCancelCause(logr.NewContext(ctx, logr.Discard()))
	defer cancel(nil)
	var requests requestHistory
	source := c.listWatch(key, func(request requestKind, err error) {
		if requests.shouldGiveUp(request, err, time.Now()) {
			cancel(fmt.Errorf("watching the Benchmark %s: %w", key.Name, err))
		}
	})
	exists := func(store cache.Store) (bool, error) {
		if len(store.List()) == 0 {
			return false, errDeleted
		}
		return false, nil
	}
	_, err := watchtools.UntilWithSync(ctx, source, &v1alpha1.Benchmark{}, exists, func(event watch.Event) (bool, error) {
		if event.Type == watch.Deleted {
			return false, errDeleted
		}
		return done(event.Object.(*v1alpha1.Benchmark))
	})
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

type requestKind int

const (
	listRequest requestKind = iota
	watchRequest
	getRequest
)

// listWatch selects one Benchmark, and calls observe with the result of each request.
func (c *Client) listWatch(key client.ObjectKey, observe func(requestKind, error)) *cache.ListWatch {
	selecting := func(options metav1.ListOptions) *client.ListOptions {
		byName := fields.OneTermEqualSelector("metadata.name", key.Name)
		return &client.ListOptions{Namespace: key.Namespace, FieldSelector: byName, Raw: &options}
	}
	return &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			// A list from the API server's cache could show the state before our own edit.
			options.ResourceVersion = ""
			list := &v1alpha1.BenchmarkList{}
			err := c.List(ctx, list, selecting(options))
			observe(listRequest, err)
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			watcher, err := c.Watch(ctx, &v1alpha1.BenchmarkList{}, selecting(options))
			observe(watchRequest, err)
			return watcher, err
		},
	}
}

// requestHistory decides when a watch has failed for good. client-go alone would retry for ever.
type requestHistory struct {
	mu           sync.Mutex
	hasWatched   bool
	failingSince time.Time
}

func (h *requestHistory) shouldGiveUp(request requestKind, err error, now time.Time) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err == nil {
		h.hasWatched = h.hasWatched || request != listRequest
		h.failingSince = time.Time{}
		return false
	}
	if h.failingSince.IsZero() {
		h.failingSince = now
	}
	// A later refusal is retried, because an API server that is starting may not know the user's roles yet.
	lacksRights := apierrors.IsForbidden(err) && !h.hasWatched
	return lacksRights || now.Sub(h.failingSince) > outageTimeout
}
