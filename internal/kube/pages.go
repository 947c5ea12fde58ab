package kube

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/pager"
)

// PagedLister trims a list page by page. An informer's own first list keeps
// every object whole until the last has come: 600 MiB for 50,000 pods.
type PagedLister struct {
	*toolscache.ListWatch
	PageSize int64
	// Trim returns what is kept of an object. It must return one that it has trimmed as it is.
	Trim func(runtime.Object) runtime.Object
}

// Transform is Trim for the informer, which applies it to what it watches.
func (l PagedLister) Transform(item any) (any, error) {
	if object, ok := item.(runtime.Object); ok {
		return l.Trim(object), nil
	}
	return item, nil
}

// IsWatchListSemanticsUnSupported keeps the informer to this one way of listing, which every API server has.
func (PagedLister) IsWatchListSemanticsUnSupported() bool { return true }

// ListWithContext ignores the informer's options: with their resourceVersion, the API server would not page.
func (l PagedLister) ListWithContext(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
	pages := pager.ListPager{PageSize: l.PageSize, PageFn: l.trimmedPage}
	list, _, err := pages.List(ctx, metav1.ListOptions{})
	return list, err
}

func (l PagedLister) trimmedPage(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	page, err := l.ListWatch.ListWithContext(ctx, options)
	if err != nil {
		return nil, err
	}
	position := page.(metav1.ListInterface)
	trimmed := &metainternalversion.List{
		ListMeta: metav1.ListMeta{ResourceVersion: position.GetResourceVersion(), Continue: position.GetContinue()},
	}
	// Each item is copied, so that what is kept of one does not keep the whole page in memory.
	err = meta.EachListItemWithAlloc(page, func(item runtime.Object) error {
		trimmed.Items = append(trimmed.Items, l.Trim(item))
		return nil
	})
	return trimmed, err
}
