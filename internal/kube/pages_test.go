package kube

import (
	"context"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
)

// twoPages lists two pods and then one, unless the second page fails.
func twoPages(t *testing.T, secondPageErr error) PagedLister {
	const pageSize = 2
	list := func(_ context.Context, options metav1.ListOptions) (runtime.Object, error) {
		if options.Limit != pageSize || options.ResourceVersion != "" {
			t.Errorf("the API server would not page with %+v", options)
		}
		page := &corev1.PodList{ListMeta: metav1.ListMeta{ResourceVersion: "7"}, Items: []corev1.Pod{{}}}
		if options.Continue != "" {
			return page, secondPageErr
		}
		page.Items = append(page.Items, corev1.Pod{})
		page.Continue = "second"
		return page, nil
	}
	trim := func(runtime.Object) runtime.Object { return &metav1.PartialObjectMetadata{} }
	return PagedLister{ListWatch: &toolscache.ListWatch{ListWithContextFunc: list}, PageSize: pageSize, Trim: trim}
}

func TestAListIsPagedAndTrimmed(t *testing.T) {
	list, err := twoPages(t, nil).ListWithContext(t.Context(), metav1.ListOptions{ResourceVersion: "0"})
	if err != nil {
		t.Fatal(err)
	}
	if position := list.(metav1.ListInterface); position.GetResourceVersion() != "7" || position.GetContinue() != "" {
		t.Errorf("the list is at %q, and continues at %q", position.GetResourceVersion(), position.GetContinue())
	}
	items, err := meta.ExtractList(list)
	if err != nil || len(items) != 3 {
		t.Fatalf("got %d items, %v", len(items), err)
	}
	for _, item := range items {
		if _, trimmed := item.(*metav1.PartialObjectMetadata); !trimmed {
			t.Errorf("the list has a %T", item)
		}
	}
}

func TestAnExpiredListFailsAndIsNotReadWhole(t *testing.T) {
	_, err := twoPages(t, apierrors.NewResourceExpired("too old")).ListWithContext(t.Context(), metav1.ListOptions{})
	if !apierrors.IsResourceExpired(err) {
		t.Errorf("got %v", err)
	}
}
