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

// view is the latest that the API server has said about the node.
type view struct {
	// node is an empty object while there is no BenchNode.
	node    atomic.Pointer[v1alpha1.BenchNode]
	pods    protocol.PodLog
	changed signal
	synced  []toolscache.InformerSynced
}

func watch(ctx context.Context, informers cache.Informers) (*view, error) {
	v := &view{changed: newSignal()}
	v.node.Store(&v1alpha1.BenchNode{})
	if err := subscribe(ctx, v, informers, &corev1.Pod{}, v.pods.Record); err != nil {
		return nil, err
	}
	return v, subscribe(ctx, v, informers, &v1alpha1.BenchNode{}, func(node *v1alpha1.BenchNode, deleted bool) {
		if deleted {
			node = &v1alpha1.BenchNode{}
		}
		v.node.Store(node)
	})
}

func subscribe[T client.Object](ctx context.Context, v *view, informers cache.Informers, kind T, record func(object T, deleted bool)) error {
	informer, err := informers.GetInformer(ctx, kind)
	if err != nil {
		return err
	}
	handle := func(object any, deleted bool) {
		if tombstone, ok := object.(toolscache.DeletedFinalStateUnknown); ok {
			object = tombstone.Obj
		}
		record(object.(T), deleted)
		v.changed.raise()
	}
	registration, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc: func(object any) { handle(object, false) },
		UpdateFunc: func(old, object any) {
			// After a gap in the watch, a namesake arrives as an update.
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
	v.synced = append(v.synced, registration.HasSynced)
	return nil
}

func (v *view) complete() bool {
	for _, synced := range v.synced {
		if !synced() {
			return false
		}
	}
	return true
}
