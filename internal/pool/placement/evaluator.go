package placement

import (
	"time"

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
	// held has the nodes of the pod's group, and nodesForRole names those of them that this pod may take.
	held         []*v1alpha1.BenchNode
	nodesForRole []string
	// heldInPool and heldInNamespace count against the limits.
	heldInPool      map[string]int
	heldInNamespace int
	// availableInPool is counted on first use, and only for groups of several nodes.
	availableInPool map[string]int
}

// NewEvaluator prepares the decisions for a request. The pool must not change while the Evaluator is in use.
func NewEvaluator(pool *Pool, request *Request, now time.Time) *Evaluator {
	e := &Evaluator{
		Request:        request,
		pool:           pool,
		now:            now,
		usage:          newClassifier(pool, request.Utilization, request.Group, now),
		fit:            newPodFit(request.Pod),
		settingFailure: request.Pod.Annotations[v1alpha1.AnnotationSettingFailed],
		held:           pool.HeldBy(request.Group),
		heldInPool:     map[string]int{},
	}
	for _, name := range e.usage.resources {
		e.tooBusy = append(e.tooBusy, tooBusy(name, request.Utilization.Source))
	}
	for _, bench := range pool.Held {
		hold := bench.Spec.Hold
		if hold == nil {
			continue
		}
		e.heldInPool[hold.Pool]++
		if hold.Namespace == request.Group.Namespace {
			e.heldInNamespace++
		}
	}
	e.nodesForRole = e.findNodesForRole()
	return e
}
