package cache

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const pageSize = 1000

// watch selects objects of one resource in all namespaces.
type watch struct {
	client         rest.Interface
	resource       string
	labels, fields string
	object         runtime.Object
	// optional is true for a resource that the cluster may lack, or the user may not list.
	optional bool
}

func newWatches(cfg *rest.Config) ([]watch, error) {
	httpClient, err := rest.HTTPClientFor(cfg)
	if err != nil {
		return nil, err
	}
	clientFor := func(kind schema.GroupVersionKind) (rest.Interface, error) {
		return apiutil.RESTClientForGVK(kind, false, false, cfg, serializer.NewCodecFactory(kube.Scheme), httpClient)
	}
	core, err := clientFor(corev1.SchemeGroupVersion.WithKind("Pod"))
	if err != nil {
		return nil, err
	}
	ours, err := clientFor(v1alpha1.GroupVersion.WithKind("Trial"))
	if err != nil {
		return nil, err
	}
	devices, err := clientFor(resourcev1.SchemeGroupVersion.WithKind("DeviceClass"))
	if err != nil {
		return nil, err
	}
	return []watch{
		{client: core, resource: "nodes", labels: v1alpha1.LabelPool, object: &corev1.Node{}},
		{client: core, resource: "pods", fields: "status.phase!=Succeeded,status.phase!=Failed", object: &corev1.Pod{}},
		{client: ours, resource: "benchnodes", object: &v1alpha1.BenchNode{}},
		{client: ours, resource: "trials", labels: v1alpha1.LabelHolding, object: &v1alpha1.Trial{}},
		{client: ours, resource: "tuningprofiles", object: &v1alpha1.TuningProfile{}},
		{client: ours, resource: "searchspaces", object: &v1alpha1.SearchSpace{}},
		{client: devices, resource: "deviceclasses", object: &resourcev1.DeviceClass{}, optional: true},
	}, nil
}

func (w watch) listWatch() *toolscache.ListWatch {
	selectObjects := func(options *metav1.ListOptions) {
		options.LabelSelector = w.labels
		options.FieldSelector = w.fields
	}
	return toolscache.NewFilteredListWatchFromClient(w.client, w.resource, metav1.NamespaceAll, selectObjects)
}

// checkAccess fails if the resource cannot be listed. An informer would retry for ever.
func (w watch) checkAccess(ctx context.Context) error {
	if w.optional {
		return nil
	}
	err := w.probe(ctx)
	if apierrors.IsNotFound(err) {
		return fmt.Errorf("the cluster has no %s: install quietbench first", w.resource)
	}
	return err
}

// isUnavailable reports whether an optional watch must be left out.
func (w watch) isUnavailable(ctx context.Context) bool {
	if !w.optional {
		return false
	}
	var err error
	// An outage says nothing of whether the resource exists.
	_ = wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) {
		err = w.probe(ctx)
		return err == nil || apierrors.IsNotFound(err) || apierrors.IsForbidden(err), nil
	})
	return err != nil
}

func (w watch) probe(ctx context.Context) error {
	_, err := w.listWatch().ListWithContext(ctx, metav1.ListOptions{Limit: 1})
	return err
}

// newInformer returns an informer that keeps trimmed objects, and applies each change to the store.
func (w watch) newInformer(store *Store) toolscache.Controller {
	lister := kube.PagedLister{ListWatch: w.listWatch(), PageSize: pageSize, Trim: trim}
	_, informer := toolscache.NewInformerWithOptions(toolscache.InformerOptions{
		ListerWatcher: lister,
		ObjectType:    w.object,
		Transform:     lister.Transform,
		Handler: toolscache.ResourceEventHandlerFuncs{
			AddFunc:    func(current any) { store.Apply(nil, objectOf(current)) },
			UpdateFunc: func(old, current any) { store.Apply(objectOf(old), objectOf(current)) },
			DeleteFunc: func(old any) { store.Apply(objectOf(old), nil) },
		},
	})
	return informer
}

// objectOf returns the object of an informer's event, also if the informer missed its deletion.
func objectOf(item any) runtime.Object {
	if tombstone, ok := item.(toolscache.DeletedFinalStateUnknown); ok {
		item = tombstone.Obj
	}
	object, _ := item.(runtime.Object)
	return object
}
