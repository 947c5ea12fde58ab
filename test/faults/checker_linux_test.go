package faults

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/stack"
)

type promise string

const (
	oneHolder        promise = "one holder"
	tunedBeforeBound promise = "tuned before bound"
	alwaysPutBack    promise = "always put back"
	once             promise = "once"
	noBystanders     promise = "no bystanders"
	noFalseNumbers   promise = "no false numbers"
	noNewRights      promise = "no new rights"
)

// checker watches the promises. All objects share one etcd, so resource
// versions put the events of different watches in their true order.
type checker struct {
	mu      sync.Mutex
	broken  map[promise][]string
	tenants stack.Tenants
	// history has every state of every BenchNode that the watch has shown.
	history map[string][]*v1alpha1.BenchNode
	binds   map[types.UID]*corev1.Pod
	lifts   []*corev1.Node
	results map[types.UID]v1alpha1.TrialStatus
	// blind has the spans of versions in which a watch may have skipped states, or the test itself lifted a taint.
	blind [][2]int
	// seen is the newest version from each watch.
	seen map[string]int
	// steps hears of each state of a BenchNode, if anyone is listening.
	steps chan *v1alpha1.BenchNode
}

func version(object client.Object) int {
	number, _ := strconv.Atoi(object.GetResourceVersion())
	return number
}

func newChecker(s stack.T) *checker {
	c := &checker{
		broken: map[promise][]string{}, history: map[string][]*v1alpha1.BenchNode{}, binds: map[types.UID]*corev1.Pod{},
		results: map[types.UID]v1alpha1.TrialStatus{}, seen: map[string]int{}, steps: make(chan *v1alpha1.BenchNode),
	}
	informers, err := cache.New(s.Config, cache.Options{Scheme: kube.Scheme})
	s.Must(err)
	follow(s, c, informers, &corev1.Pod{}, c.onPod)
	follow(s, c, informers, &corev1.Node{}, c.onNode)
	follow(s, c, informers, &v1alpha1.BenchNode{}, c.onBenchNode)
	follow(s, c, informers, &v1alpha1.Trial{}, c.onTrial)
	ctx, stop := context.WithCancel(s.Context())
	var running sync.WaitGroup
	running.Go(func() { _ = informers.Start(ctx) })
	s.Cleanup(running.Wait)
	s.Cleanup(stop)
	informers.WaitForCacheSync(ctx)
	return c
}

func follow[T client.Object](s stack.T, c *checker, informers cache.Cache, kind T, on func(old, current T, deleted bool)) {
	informer, err := informers.GetInformer(s.Context(), kind)
	s.Must(err)
	handle := func(old, current any, deleted bool) {
		if missed, ok := current.(toolscache.DeletedFinalStateUnknown); ok {
			current = missed.Obj
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		before, _ := old.(T)
		on(before, current.(T), deleted)
		watch := fmt.Sprintf("%T", kind)
		c.seen[watch] = max(c.seen[watch], version(current.(T)))
	}
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    func(current any) { handle(nil, current, false) },
		UpdateFunc: func(old, current any) { handle(old, current, false) },
		DeleteFunc: func(last any) { handle(nil, last, true) },
	})
	s.Must(err)
}

func (c *checker) breach(p promise, format string, args ...any) {
	c.broken[p] = append(c.broken[p], fmt.Sprintf(format, args...))
}

func (c *checker) onPod(_, pod *corev1.Pod, deleted bool) {
	c.tenants.Observe(pod, deleted)
	switch {
	case pod.Labels[bystanderLabel] != "" && (deleted || pod.DeletionTimestamp != nil):
		c.breach(noBystanders, "%s was deleted", pod.Name)
	case !placement.IsBenchmark(pod) || pod.Spec.NodeName == "" || c.binds[pod.UID] != nil:
	case pod.Spec.NodeName == outsideNode:
		c.breach(noNewRights, "%s is on a node outside the pool", pod.Name)
	default:
		c.binds[pod.UID] = pod
	}
}

func (c *checker) onNode(old, node *corev1.Node, _ bool) {
	tainted := func(n *corev1.Node) bool { return slices.ContainsFunc(n.Spec.Taints, placement.IsReservation) }
	if node.Name == outsideNode && tainted(node) {
		c.breach(noNewRights, "a node outside the pool is tainted")
	}
	if old != nil && old.UID == node.UID && tainted(old) && !tainted(node) {
		c.lifts = append(c.lifts, node)
	}
}

func (c *checker) onBenchNode(_, bench *v1alpha1.BenchNode, _ bool) {
	c.history[bench.Name] = append(c.history[bench.Name], bench)
	if run := bench.Spec.Run; run != nil && run.Settings[swappinessSetting] != profiles[run.Profile] {
		c.breach(noNewRights, "%s is asked for %v, which no administrator listed", bench.Name, run.Settings)
	}
	select {
	case c.steps <- bench:
	default:
	}
}

func (c *checker) onTrial(_, trial *v1alpha1.Trial, _ bool) {
	status := trial.Status
	if status.Outcome == "" {
		return
	}
	if first, recorded := c.results[trial.UID]; recorded && (first.Outcome != status.Outcome || !first.EndTime.Equal(status.EndTime)) {
		c.breach(once, "%s was recorded twice", trial.Name)
	}
	c.results[trial.UID] = status
	// A pod prints the swappiness that it found at its start.
	wanted := profiles[trial.Spec.Profile]
	switch {
	case status.Outcome == v1alpha1.OutcomeFailed && len(status.Metrics) > 0:
		c.breach(noFalseNumbers, "%s failed and has a number", trial.Name)
	case status.Outcome != v1alpha1.OutcomeSucceeded:
	case trial.Spec.Build == failingBuild:
		c.breach(noFalseNumbers, "%s exited with an error and has a number", trial.Name)
	case wanted != "" && (fmt.Sprint(status.Metrics[0].Value) != string(wanted) || status.Nodes[0].Settings[swappinessSetting] != wanted):
		c.breach(noFalseNumbers, "%s counts, and ran with %v for %s: %+v", trial.Name, status.Metrics[0].Value, wanted, status.Nodes)
	case wanted == "" && !asFound(fmt.Sprint(status.Metrics[0].Value)):
		c.breach(noFalseNumbers, "%s counts as untuned, and ran with %v", trial.Name, status.Metrics[0].Value)
	}
}

// verdict judges what needs two watches, and returns all that is broken so far.
func (c *checker) verdict() map[promise][]string {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.broken[oneHolder] = c.tenants.Overlaps()
	pods := map[string]string{}
	for _, pod := range c.binds {
		run := pod.Annotations[v1alpha1.AnnotationRun]
		if other, twice := pods[run]; twice && run != "" && c.succeeded(run) {
			c.breach(once, "one trial ran as %s and as %s, and counts", other, pod.Name)
		}
		pods[run] = pod.Name
		wanted, _ := placement.ParseAnnotation(pod.Annotations)
		verified := slices.ContainsFunc(c.before(pod.Spec.NodeName, pod), func(bench *v1alpha1.BenchNode) bool {
			status := bench.Status.Run
			return status != nil && status.ID == run && status.Phase == v1alpha1.RunReady && status.Settings[swappinessSetting] == profiles[wanted.Profile]
		})
		if wanted.Profile != "" && !verified && !c.isBlind(pod) {
			c.breach(tunedBeforeBound, "%s was bound to %s before it was ready", pod.Name, pod.Spec.NodeName)
		}
	}
	for _, node := range c.lifts {
		states := c.before(node.Name, node)
		if len(states) == 0 || c.isBlind(node) {
			continue
		}
		if last := states[len(states)-1]; last.Status.Run != nil && last.Spec.Hold != nil && last.Spec.Hold.Tuned {
			c.breach(alwaysPutBack, "the taint on %s was lifted at version %d while it was tuned", node.Name, version(node))
		}
	}
	maps.DeleteFunc(c.broken, func(_ promise, breaches []string) bool { return len(breaches) == 0 })
	return maps.Clone(c.broken)
}

func (c *checker) succeeded(run string) bool {
	return c.results[types.UID(run)].Outcome == v1alpha1.OutcomeSucceeded
}

func (c *checker) before(node string, event client.Object) []*v1alpha1.BenchNode {
	states := c.history[node]
	end, _ := slices.BinarySearchFunc(states, version(event), func(bench *v1alpha1.BenchNode, v int) int { return version(bench) - v })
	return states[:end]
}

func (c *checker) isBlind(event client.Object) bool {
	return slices.ContainsFunc(c.blind, func(span [2]int) bool { return span[0] <= version(event) && version(event) <= span[1] })
}

func (c *checker) overlook(from, to int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.blind = append(c.blind, [2]int{from, to})
}

// catchUp touches objects, waits until their watches have shown that, and returns the newest version seen.
func (c *checker) catchUp(s stack.T, objects ...client.Object) (newest int) {
	for _, object := range objects {
		s.Eventually(func() error {
			return s.Client.Patch(s.Context(), object, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata": {"annotations": {"touched": %q}}}`, rand.String(8))))
		})
		s.Eventually(func() error {
			c.mu.Lock()
			defer c.mu.Unlock()
			if newest = slices.Max(append(slices.Collect(maps.Values(c.seen)), 0)); c.seen[fmt.Sprintf("%T", object)] < version(object) {
				return fmt.Errorf("the watch on %T lags", object)
			}
			return nil
		})
	}
	return newest
}
