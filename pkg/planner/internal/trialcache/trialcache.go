// Package trialcache keeps the cluster's Trials for the planner, at a fraction of their size.
// It drops the ends of their logs, and packs their metrics.
//
// Callers get the cache's own Trials, and must not change them. One that has finished is
// not whole, so it may be patched, but never updated.
package trialcache

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/wait"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	byOwner = "owner"
	// pageSize is small because a Trial can have most of a megabyte.
	pageSize = 100

	// These are for waiting until the cache shows a write.
	awaitInterval = 2 * time.Millisecond
	awaitTimeout  = 2 * time.Second
)

// entry is what the cache keeps of a Trial, whose own Status.Metrics are nil.
type entry struct {
	v1alpha1.Trial
	metrics packedMetrics
}

// Cache watches all Trials. It is a manager.Runnable.
type Cache struct {
	informer toolscache.SharedIndexInformer
}

// New fails if the cluster has no Trials.
func New(mgr manager.Manager) (*Cache, error) {
	kind := v1alpha1.GroupVersion.WithKind("Trial")
	mapping, err := mgr.GetRESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return nil, err
	}
	codecs := serializer.NewCodecFactory(kube.Scheme)
	rest, err := apiutil.RESTClientForGVK(kind, false, false, mgr.GetConfig(), codecs, mgr.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	lister := kube.PagedLister{
		ListWatch: toolscache.NewListWatchFromClient(rest, mapping.Resource.Resource, "", fields.Everything()),
		PageSize:  pageSize,
		Trim:      newPacker().trim,
	}
	informer := toolscache.NewSharedIndexInformer(lister, &v1alpha1.Trial{}, 0, toolscache.Indexers{byOwner: ownerOf})
	return &Cache{informer: informer}, informer.SetTransform(lister.Transform)
}

func (p packer) trim(object runtime.Object) runtime.Object {
	trial, isWhole := object.(*v1alpha1.Trial)
	if !isWhole {
		return object
	}
	kept := &entry{Trial: *trial, metrics: p.pack(trial.Status.Metrics)}
	kept.ManagedFields = nil
	kept.Status.Metrics = nil
	kept.Status.LogTail = ""
	kept.Status.ServerLogTail = ""
	return kept
}

func ownerOf(object any) ([]string, error) {
	trial := object.(*entry)
	if owner := metav1.GetControllerOfNoCopy(trial); owner != nil {
		return []string{trial.Namespace + "/" + string(owner.UID)}, nil
	}
	return nil, nil
}

// Start watches until ctx ends.
func (c *Cache) Start(ctx context.Context) error {
	c.informer.RunWithContext(ctx)
	return nil
}

// NeedLeaderElection returns false, so that a replica that takes over has the Trials already.
func (*Cache) NeedLeaderElection() bool { return false }

// HasSynced reports whether the first list has been read.
func (c *Cache) HasSynced() bool { return c.informer.HasSynced() }

// Source reports each change to a controller, which does not begin until the cache has synced.
func (c *Cache) Source(handler handler.EventHandler) source.SyncingSource {
	return syncingSource{Source: &source.Informer{Informer: c.informer, Handler: handler}, cache: c}
}

type syncingSource struct {
	source.Source
	cache *Cache
}

func (s syncingSource) WaitForSync(ctx context.Context) error {
	if !toolscache.WaitForCacheSync(ctx.Done(), s.cache.HasSynced) {
		return ctx.Err()
	}
	return nil
}

// Get returns a Trial without its metrics, or nil if there is none.
func (c *Cache) Get(key client.ObjectKey) *v1alpha1.Trial {
	object, found, _ := c.informer.GetStore().GetByKey(key.String()) // This store returns no error.
	if !found {
		return nil
	}
	return &object.(*entry).Trial
}

// OwnedBy returns a Benchmark's Trials as they are now, in any order.
func (c *Cache) OwnedBy(benchmark *v1alpha1.Benchmark) Trials {
	// The only error is an unknown index.
	objects, _ := c.informer.GetIndexer().ByIndex(byOwner, benchmark.Namespace+"/"+string(benchmark.UID))
	entries := make([]*entry, len(objects))
	for i, object := range objects {
		entries[i] = object.(*entry)
	}
	return Trials{entries: entries}
}

// Await returns once the cache shows a write, so that the next decision starts from it.
func (c *Cache) Await(ctx context.Context, written *v1alpha1.Trial) {
	// A Trial that was deleted at once never shows. Names are deterministic, so going on is safe.
	_ = wait.PollUntilContextTimeout(ctx, awaitInterval, awaitTimeout, true, func(context.Context) (bool, error) {
		cached := c.Get(client.ObjectKeyFromObject(written))
		if cached == nil {
			return false, nil
		}
		order, err := resourceversion.CompareResourceVersion(cached.ResourceVersion, written.ResourceVersion)
		return order >= 0, err
	})
}
