package stack

import (
	"context"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"

	"github.com/quietbench/quietbench/internal/pool/placement"
)

// Tenants tracks which benchmark pods are alive on which node, in the API server's order of events.
// The zero value is ready to use.
type Tenants struct {
	mu       sync.Mutex
	live     map[string]map[types.UID]placement.GroupKey
	overlaps []string
	bound    map[types.UID]bool
}

// WatchTenants watches until the test ends, and fails it if a node ever served two groups at once.
func (s T) WatchTenants() *Tenants {
	s.Helper()
	t := &Tenants{}
	ctx, stop := context.WithCancel(s.Context())
	factory := informers.NewSharedInformerFactory(s.Clientset, 0)
	_, err := factory.Core().V1().Pods().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(pod any) { t.Observe(pod.(*corev1.Pod), false) },
		UpdateFunc: func(_, pod any) { t.Observe(pod.(*corev1.Pod), false) },
		DeleteFunc: func(object any) {
			if missed, ok := object.(cache.DeletedFinalStateUnknown); ok {
				object = missed.Obj
			}
			t.Observe(object.(*corev1.Pod), true)
		},
	})
	s.Must(err)
	factory.Start(ctx.Done())
	factory.WaitForCacheSync(ctx.Done())
	s.Cleanup(func() {
		stop()
		factory.Shutdown()
		for _, overlap := range t.Overlaps() {
			s.Error(overlap)
		}
	})
	return t
}

// Observe takes the next event.
func (t *Tenants) Observe(pod *corev1.Pod, deleted bool) {
	node := pod.Spec.NodeName
	if node == "" || !placement.IsBenchmark(pod) {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.live == nil {
		t.live = map[string]map[types.UID]placement.GroupKey{}
		t.bound = map[types.UID]bool{}
	}
	t.bound[pod.UID] = true
	if deleted || pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
		delete(t.live[node], pod.UID)
		return
	}
	wanted, _ := placement.ParseAnnotation(pod.Annotations)
	group := placement.GroupOf(pod, wanted)
	for _, other := range t.live[node] {
		if other != group {
			t.overlaps = append(t.overlaps, fmt.Sprintf("node %s served %s and %s at once", node, other, group))
		}
	}
	if t.live[node] == nil {
		t.live[node] = map[types.UID]placement.GroupKey{}
	}
	t.live[node][pod.UID] = group
}

// Overlaps describes each time that a node served two groups.
func (t *Tenants) Overlaps() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.overlaps)
}

// Bound counts the benchmark pods that have been seen on a node.
func (t *Tenants) Bound() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.bound)
}
