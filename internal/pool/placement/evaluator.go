package placement

import (
	"time"

	"github.com/quietbench/quietbench/internal/node/settings"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Evaluator applies one request to a pool at one moment. Filter, prioritize, bind
// and explain all use it. It is not safe for concurrent use.
type Evaluator struct {
	*Request
	pool  *Pool
	now   time.Time
	usage *classifier
	fit   *podFit
	// tooBusy has a refusal for each of usage.resources, formatted once for all nodes.
	tooBusy []Refusal
	// settingFailure is set if a node could not apply this pod's settings.
	settingFailure string
	// needsRecentKubelet is set if older kubelets refuse the pod's sysctls.
	needsRecentKubelet bool
	// held has the nodes of the pod's group, and nodesForRole names those of them that this pod may take.
	held         []*v1alpha1.BenchNode
	nodesForRole []string
	// heldInPool and heldInNamespace count against the limits. They include nodes kept for other groups.
	heldInPool      map[string]int
	heldInNamespace int
	// availableInDomain is counted on first use, and only for groups of several nodes.
	availableInDomain map[Domain]int
	// takenKernels are those on which another group's hold rules out one for this request.
	takenKernels map[kernelID]bool
	// nodesOnKernel and noisyNodes are counted on first use.
	nodesOnKernel map[kernelID]int
	noisyNodes    int
}

// NewEvaluator prepares the decisions for a request. The pool must not change while the Evaluator is in use.
func NewEvaluator(pool *Pool, request *Request, now time.Time) *Evaluator {
	e := &Evaluator{
		Request:        request,
		pool:           pool,
		now:            now,
		usage:          newClassifier(pool, request.Utilization, request.Group, now),
		fit:            newPodFit(request.Pod, pool),
		settingFailure: request.Pod.Annotations[v1alpha1.AnnotationSettingFailed],
		held:           pool.HeldBy(request.Group),
		heldInPool:     map[string]int{},
	}
	for _, name := range e.usage.resources {
		e.tooBusy = append(e.tooBusy, tooBusy(name, request.Utilization.Source))
	}
	for name, bench := range pool.Held {
		if hold := bench.Spec.Hold; hold != nil {
			e.countHeld(hold.Pool, hold.Namespace)
			continue
		}
		// Otherwise any group could use up the limit on another free node, out of turn.
		if node := pool.Nodes[name]; node != nil && e.otherGroupIsNominated(bench.Spec.Next) {
			e.countHeld(node.Pool(), bench.Spec.Next.Namespace)
		}
	}
	e.needsRecentKubelet = settings.NeedsRecentKubelet(request.Tuning.NodeTuning, &request.Pod.Spec)
	e.takenKernels = e.findTakenKernels()
	e.nodesForRole = e.findNodesForRole()
	return e
}

func (e *Evaluator) countHeld(pool, namespace string) {
	e.heldInPool[pool]++
	if namespace == e.Group.Namespace {
		e.heldInNamespace++
	}
}
