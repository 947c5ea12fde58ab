package cache

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
)

const pageSize = 1000

// pagedLister trims a list page by page. An informer's own first list holds
// every object whole until the last has come: 600 MiB for 50,000 pods.
type pagedLister struct {
	*cache.ListWatch
	trim func(runtime.Object) runtime.Object
}

// IsWatchListSemanticsUnSupported keeps the informer to this one way of listing, which every API server has.
func (pagedLister) IsWatchListSemanticsUnSupported() bool { return true }

func (l pagedLister) ListWithContext(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
	trimmed := &metainternalversion.List{}
	for options := (metav1.ListOptions{Limit: pageSize}); ; {
		page, err := l.ListWatch.ListWithContext(ctx, options)
		if err != nil {
			return nil, err
		}
		// With a copy of each item, what is kept of one does not keep the whole page.
		err = meta.EachListItemWithAlloc(page, func(item runtime.Object) error {
			trimmed.Items = append(trimmed.Items, l.trim(item))
			return nil
		})
		position := page.(metav1.ListInterface)
		trimmed.ResourceVersion, options.Continue = position.GetResourceVersion(), position.GetContinue()
		if err != nil || options.Continue == "" {
			return trimmed, err
		}
	}
}
