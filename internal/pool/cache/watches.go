package cache

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

type watched struct {
	informer cache.Controller
	probe    func(context.Context) error
}

// source is one resource in all namespaces.
type source struct {
	client         rest.Interface
	resource       string
	labels, fields string
}

func (inv *Inventory) newWatches(cfg *rest.Config) ([]watched, error) {
	httpClient, err := rest.HTTPClientFor(cfg)
	if err != nil {
		return nil, err
	}
	codecs := serializer.NewCodecFactory(kube.Scheme)
	core, err := apiutil.RESTClientForGVK(corev1.SchemeGroupVersion.WithKind("Pod"), false, false, cfg, codecs, httpClient)
	if err != nil {
		return nil, err
	}
	ours, err := apiutil.RESTClientForGVK(v1alpha1.GroupVersion.WithKind("Trial"), false, false, cfg, codecs, httpClient)
	if err != nil {
		return nil, err
	}
	const live = "status.phase!=Succeeded,status.phase!=Failed"
	return []watched{
		watch(inv, source{client: core, resource: "nodes", labels: v1alpha1.LabelPool}, unmanaged[*corev1.Node], inv.setNode),
		watch(inv, source{client: core, resource: "pods", fields: live}, summarizePod, inv.setPod),
		watch(inv, source{client: ours, resource: "benchnodes"}, unmanaged[*v1alpha1.BenchNode], inv.setBenchNode),
		watch(inv, source{client: ours, resource: "trials", labels: v1alpha1.LabelHolding}, summarizeTrial, inv.setTrial),
		watch(inv, source{client: ours, resource: "tuningprofiles"}, unmanaged[*v1alpha1.TuningProfile], setByName(inv.pool.Profiles)),
		watch(inv, source{client: ours, resource: "searchspaces"}, unmanaged[*v1alpha1.SearchSpace], setByName(inv.pool.Spaces)),
	}, nil
}

type pointer[T any] interface {
	*T
	runtime.Object
}

// watch keeps what keep makes of each object, and calls set under the lock with
// the old and the new. One of them is nil for an object that comes or goes.
func watch[Object, Kept any, P pointer[Object], K pointer[Kept]](inv *Inventory, s source, keep func(P) K, set func(old, current K)) watched {
	lister := cache.NewFilteredListWatchFromClient(s.client, s.resource, metav1.NamespaceAll, func(options *metav1.ListOptions) {
		options.LabelSelector, options.FieldSelector = s.labels, s.fields
	})
	change := func(old, current any) {
		if missed, ok := old.(cache.DeletedFinalStateUnknown); ok {
			old = missed.Obj
		}
		before, _ := old.(K)
		after, _ := current.(K)
		if before != nil || after != nil {
			inv.update(func() { set(before, after) })
		}
	}
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: pagedLister{lister, func(whole runtime.Object) runtime.Object { return keep(whole.(P)) }},
		ObjectType:    P(new(Object)),
		Transform: func(object any) (any, error) {
			if whole, ok := object.(P); ok {
				return keep(whole), nil
			}
			return object, nil
		},
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc:    func(current any) { change(nil, current) },
			UpdateFunc: change,
			DeleteFunc: func(old any) { change(old, nil) },
		},
	})
	return watched{informer, func(ctx context.Context) error {
		_, err := lister.ListWithContext(ctx, metav1.ListOptions{Limit: 1})
		if apierrors.IsNotFound(err) {
			return fmt.Errorf("the cluster has no %s: install quietbench first", s.resource)
		}
		return err
	}}
}

func unmanaged[T metav1.Object](object T) T {
	object.SetManagedFields(nil)
	return object
}

func setByName[T any, P interface {
	*T
	metav1.Object
}](objects map[string]P) func(old, current P) {
	return func(old, current P) {
		if current == nil {
			delete(objects, old.GetName())
		} else {
			objects[current.GetName()] = current
		}
	}
}
