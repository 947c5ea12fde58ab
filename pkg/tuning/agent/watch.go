package agent

import (
	"context"
	"net/http"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/tuning/internal/protocol"
)

// managerOptions watch only this node's objects. The kinds are mapped without
// discovery, so that the agent starts, and restores, while the API server is down.
func managerOptions(node string) manager.Options {
	mapper := meta.NewDefaultRESTMapper(nil)
	mapper.Add(corev1.SchemeGroupVersion.WithKind("Pod"), meta.RESTScopeNamespace)
	mapper.Add(v1alpha1.GroupVersion.WithKind("BenchNode"), meta.RESTScopeRoot)
	return manager.Options{
		MapperProvider: func(*rest.Config, *http.Client) (meta.RESTMapper, error) { return mapper, nil },
		Cache: cache.Options{
			DefaultTransform: cache.TransformStripManagedFields(),
			ByObject: map[client.Object]cache.ByObject{
				&corev1.Pod{}:         {Field: fields.OneTermEqualSelector("spec.nodeName", node)},
				&v1alpha1.BenchNode{}: {Field: fields.OneTermEqualSelector("metadata.name", node)},
			},
		},
	}
}

// watcher has the latest that the API server has said about the node.
type watcher struct {
	// bench is an empty object while there is no BenchNode.
	bench   atomic.Pointer[v1alpha1.BenchNode]
	pods    protocol.PodTracker
	changed signal
	synced  []toolscache.InformerSynced
}

func newWatcher(ctx context.Context, informers cache.Informers) (*watcher, error) {
	w := &watcher{changed: newSignal()}
	w.bench.Store(&v1alpha1.BenchNode{})
	if err := subscribe(ctx, w, informers, &corev1.Pod{}, w.pods.Record); err != nil {
		return nil, err
	}
	if err := subscribe(ctx, w, informers, &v1alpha1.BenchNode{}, w.recordBenchNode); err != nil {
		return nil, err
	}
	return w, nil
}

func (w *watcher) recordBenchNode(bench *v1alpha1.BenchNode, deleted bool) {
	if deleted {
		bench = &v1alpha1.BenchNode{}
	}
	w.bench.Store(bench)
}

// subscribe calls record, and then raises w.changed, for each event of one kind.
func subscribe[T client.Object](
	ctx context.Context, w *watcher, informers cache.Informers, kind T, record func(object T, deleted bool),
) error {
	informer, err := informers.GetInformer(ctx, kind)
	if err != nil {
		return err
	}
	handle := func(object any, deleted bool) {
		if tombstone, ok := object.(toolscache.DeletedFinalStateUnknown); ok {
			object = tombstone.Obj
		}
		record(object.(T), deleted)
		w.changed.raise()
	}
	registration, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc: func(object any) { handle(object, false) },
		UpdateFunc: func(old, object any) {
			// After a gap in the watch, a new object of the same name arrives as an update.
			if old.(T).GetUID() != object.(T).GetUID() {
				record(old.(T), true)
			}
			handle(object, false)
		},
		DeleteFunc: func(object any) { handle(object, true) },
	})
	if err != nil {
		return err
	}
	w.synced = append(w.synced, registration.HasSynced)
	return nil
}

func (w *watcher) hasSynced() bool {
	for _, synced := range w.synced {
		if !synced() {
			return false
		}
	}
	return true
}
