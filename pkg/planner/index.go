package planner

import (
	"context"
	"errors"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/wait"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	byOwner = "owner"

	// These are for waiting until the cache shows a write.
	cachePollInterval = 2 * time.Millisecond
	cacheTimeout      = 2 * time.Second
)

// trialIndex returns the cache's own Trials, which callers must not change. A
// Benchmark is planned again after each trial, and copying thousands of Trials
// each time would make a trial cost more the more there are.
type trialIndex struct{ toolscache.Indexer }

func newTrialIndex(ctx context.Context, c cache.Cache) (trialIndex, error) {
	informer, err := c.GetInformer(ctx, &v1alpha1.Trial{})
	if err != nil {
		return trialIndex{}, err
	}
	indexed, ok := informer.(toolscache.SharedIndexInformer)
	if !ok {
		return trialIndex{}, errors.New("the informer for Trials does not expose its indexer")
	}
	if err := indexed.AddIndexers(toolscache.Indexers{byOwner: ownerOf}); err != nil {
		return trialIndex{}, err
	}
	return trialIndex{Indexer: indexed.GetIndexer()}, nil
}

func ownerOf(object any) ([]string, error) {
	if owner := metav1.GetControllerOfNoCopy(object.(*v1alpha1.Trial)); owner != nil {
		return []string{string(owner.UID)}, nil
	}
	return nil, nil
}

func (index trialIndex) ownedBy(benchmark types.UID, namespace string) []*v1alpha1.Trial {
	// The only error is an unknown index.
	objects, _ := index.ByIndex(byOwner, string(benchmark))
	trials := make([]*v1alpha1.Trial, 0, len(objects))
	for _, object := range objects {
		if trial := object.(*v1alpha1.Trial); trial.Namespace == namespace {
			trials = append(trials, trial)
		}
	}
	return trials
}

// await returns once the cache shows a write, so that the next decision starts from it.
func (index trialIndex) await(ctx context.Context, written *v1alpha1.Trial) {
	// A Trial that was deleted at once never shows. Names are deterministic, so going on is safe.
	_ = wait.PollUntilContextTimeout(ctx, cachePollInterval, cacheTimeout, true, func(context.Context) (bool, error) {
		cached, found, _ := index.Get(written)
		if !found {
			return false, nil
		}
		cachedVersion := cached.(*v1alpha1.Trial).ResourceVersion
		order, err := resourceversion.CompareResourceVersion(cachedVersion, written.ResourceVersion)
		return order >= 0, err
	})
}
