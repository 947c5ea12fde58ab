package faults

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sort"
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
	noFalsePass      promise = "no false pass"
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
	// untainted has each Node as it was just after its taint was removed.
	untainted []*corev1.Node
	results   map[types.UID]v1alpha1.TrialStatus
	// ignored has the versions in which a watch may have skipped states, or the test itself removed a taint.
	ignored []versionRange
	// gatesFailed counts the gates that have found their regression.
	gatesFailed int
	// seen is the newest version from each watch.
	seen map[string]int
	// steps gets each state of a BenchNode, if a receiver is waiting.
	steps chan *v1alpha1.BenchNode
}

// versionRange includes both its ends.
type versionRange struct{ from, to int }

func version(object client.Object) int {
	number, _ := strconv.Atoi(object.GetResourceVersion())
	return number
}

func newChecker(s stack.T) *checker {
	c := &checker{
		broken:  map[promise][]string{},
		history: map[string][]*v1alpha1.BenchNode{},
		binds:   map[types.UID]*corev1.Pod{},
		results: map[types.UID]v1alpha1.TrialStatus{},
		seen:    map[string]int{},
		steps:   make(chan *v1alpha1.BenchNode),
	}
	informers, err := cache.New(s.Config, cache.Options{Scheme: kube.Scheme})
	s.Must(err)
	subscribe(s, c, informers, &corev1.Pod{}, c.onPod)
	subscribe(s, c, informers, &corev1.Node{}, c.onNode)
	subscribe(s, c, informers, &v1alpha1.BenchNode{}, c.onBenchNode)
	subscribe(s, c, informers, &v1alpha1.Trial{}, c.onTrial)
	ctx, stop := context.WithCancel(s.Context())
	var running sync.WaitGroup
	running.Go(func() { _ = informers.Start(ctx) })
	s.Cleanup(running.Wait)
	s.Cleanup(stop)
	informers.WaitForCacheSync(ctx)
	return c
}

// subscribe calls on for each event of a kind, under the checker's lock.
func subscribe[T client.Object](
	s stack.T, c *checker, informers cache.Cache, kind T, on func(old, current T, deleted bool),
) {
	informer, err := informers.GetInformer(s.Context(), kind)
	s.Must(err)
	handle := func(old, current any, deleted bool) {
		if tombstone, ok := current.(toolscache.DeletedFinalStateUnknown); ok {
			current = tombstone.Obj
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
	newlyBound := placement.IsBenchmark(pod) && pod.Spec.NodeName != "" && c.binds[pod.UID] == nil
	switch {
	case pod.Labels[bystanderLabel] != "" && (deleted || pod.DeletionTimestamp != nil):
		c.breach(noBystanders, "%s was deleted", pod.Name)
	case newlyBound && pod.Spec.NodeName == outsideNode:
		c.breach(noNewRights, "%s is on a node outside the pool", pod.Name)
	case newlyBound:
		c.binds[pod.UID] = pod
	}
}

func (c *checker) onNode(old, node *corev1.Node, _ bool) {
	tainted := func(n *corev1.Node) bool { return slices.ContainsFunc(n.Spec.Taints, placement.IsReservation) }
	if node.Name == outsideNode && tainted(node) {
		c.breach(noNewRights, "a node outside the pool is tainted")
	}
	if old != nil && old.UID == node.UID && tainted(old) && !tainted(node) {
		c.untainted = append(c.untainted, node)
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
	first, recorded := c.results[trial.UID]
	if recorded && (first.Outcome != status.Outcome || !first.EndTime.Equal(status.EndTime)) {
		c.breach(once, "%s was recorded twice", trial.Name)
	}
	c.results[trial.UID] = status
	if status.Outcome == v1alpha1.OutcomeFailed && len(status.Metrics) > 0 {
		c.breach(noFalseNumbers, "%s failed and has a number", trial.Name)
	}
	if status.Outcome == v1alpha1.OutcomeSucceeded {
		c.checkNumber(trial)
	}
}

// checkNumber checks a Trial that succeeded. Its number is the swappiness that its pod found at its start.
func (c *checker) checkNumber(trial *v1alpha1.Trial) {
	if trial.Spec.Build == failingBuild {
		c.breach(noFalseNumbers, "%s exited with an error and has a number", trial.Name)
		return
	}
	found := fmt.Sprint(trial.Status.Metrics[0].Value)
	wanted := profiles[trial.Spec.Profile]
	if wanted == "" {
		if !asFound(found) {
			c.breach(noFalseNumbers, "%s counts as untuned, and ran with %s", trial.Name, found)
		}
		return
	}
	if found != string(wanted) || trial.Status.Nodes[0].Settings[swappinessSetting] != wanted {
		c.breach(noFalseNumbers, "%s counts, and ran with %s for %s: %+v", trial.Name, found, wanted, trial.Status.Nodes)
	}
}

// onGate takes the exit code of a gate on a Benchmark that has a regression. A fault may make it an error.
func (c *checker) onGate(benchmark string, exitCode int, output []byte) {
	const exitWorse = 2
	c.mu.Lock()
	defer c.mu.Unlock()
	switch exitCode {
	case 0:
		c.breach(noFalsePass, "the gate on %s passed a regression: %s", benchmark, output)
	case exitWorse:
		c.gatesFailed++
	}
}

// breaches makes the checks that need two watches, and returns all that is broken so far.
func (c *checker) breaches() map[promise][]string {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.broken[oneHolder] = c.tenants.Overlaps()
	c.checkEachTrialRanOnce()
	for _, pod := range c.binds {
		c.checkTunedBeforeBound(pod)
	}
	for _, node := range c.untainted {
		c.checkRestoredBeforeUntainted(node)
	}
	maps.DeleteFunc(c.broken, func(_ promise, breaches []string) bool { return len(breaches) == 0 })
	return maps.Clone(c.broken)
}

func (c *checker) checkEachTrialRanOnce() {
	podOfRun := map[string]string{}
	for _, pod := range c.binds {
		run := pod.Annotations[v1alpha1.AnnotationRun]
		counts := run != "" && c.results[types.UID(run)].Outcome == v1alpha1.OutcomeSucceeded
		if other, twice := podOfRun[run]; twice && counts {
			c.breach(once, "one trial ran as %s and as %s, and counts", other, pod.Name)
		}
		podOfRun[run] = pod.Name
	}
}

func (c *checker) checkTunedBeforeBound(pod *corev1.Pod) {
	wanted, _ := placement.ParseAnnotation(pod.Annotations)
	if wanted.Profile == "" || c.isIgnored(pod) {
		return
	}
	readyForPod := func(bench *v1alpha1.BenchNode) bool {
		run := bench.Status.Run
		if run == nil || run.ID != pod.Annotations[v1alpha1.AnnotationRun] {
			return false
		}
		return run.Phase == v1alpha1.RunReady && run.Settings[swappinessSetting] == profiles[wanted.Profile]
	}
	if !slices.ContainsFunc(c.statesBefore(pod.Spec.NodeName, pod), readyForPod) {
		c.breach(tunedBeforeBound, "%s was bound to %s before it was ready", pod.Name, pod.Spec.NodeName)
	}
}

func (c *checker) checkRestoredBeforeUntainted(node *corev1.Node) {
	states := c.statesBefore(node.Name, node)
	if len(states) == 0 || c.isIgnored(node) {
		return
	}
	if last := states[len(states)-1]; last.Status.Run != nil && last.Spec.Hold != nil && last.Spec.Hold.Tuned {
		c.breach(alwaysPutBack, "the taint on %s was lifted at version %d while it was tuned", node.Name, version(node))
	}
}

// statesBefore returns the states of a BenchNode that are older than the event.
func (c *checker) statesBefore(node string, event client.Object) []*v1alpha1.BenchNode {
	states := c.history[node]
	end := sort.Search(len(states), func(i int) bool { return version(states[i]) >= version(event) })
	return states[:end]
}

func (c *checker) isIgnored(event client.Object) bool {
	v := version(event)
	return slices.ContainsFunc(c.ignored, func(r versionRange) bool { return r.from <= v && v <= r.to })
}

func (c *checker) ignore(from, to int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ignored = append(c.ignored, versionRange{from: from, to: to})
}

// catchUp touches objects, waits until their watches have shown that, and returns the newest version seen.
func (c *checker) catchUp(s stack.T, objects ...client.Object) (newest int) {
	for _, object := range objects {
		s.Eventually(func() error {
			patch := fmt.Appendf(nil, `{"metadata": {"annotations": {"touched": %q}}}`, rand.String(8))
			return s.Client.Patch(s.Context(), object, client.RawPatch(types.MergePatchType, patch))
		})
		s.Eventually(func() error {
			c.mu.Lock()
			defer c.mu.Unlock()
			if c.seen[fmt.Sprintf("%T", object)] < version(object) {
				return fmt.Errorf("the watch on %T is behind", object)
			}
			for _, seen := range c.seen {
				newest = max(newest, seen)
			}
			return nil
		})
	}
	return newest
}
