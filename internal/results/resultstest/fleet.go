package resultstest

import (
	"fmt"
	"math"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// OnEveryNode returns so many runs on each of node-0, node-1 and so on. A node's values are its speed, within 1 %.
func OnEveryNode(runs int, speeds ...float64) []v1alpha1.Trial {
	var trials []v1alpha1.Trial
	for node, speed := range speeds {
		for block := range runs {
			trials = append(trials, pinnedRun(node, block, speed))
		}
	}
	return trials
}

// InPairs is OnEveryNode with another partner in each run. A run has the speed of its slower node.
func InPairs(runs int, speeds ...float64) []v1alpha1.Trial {
	var trials []v1alpha1.Trial
	for node, speed := range speeds {
		for block := range runs {
			partner := (node + 1 + block%(len(speeds)-1)) % len(speeds)
			trial := pinnedRun(node, block, min(speed, speeds[partner]))
			record := trial.Status.Nodes[0]
			record.Name = fmt.Sprint("node-", partner)
			trial.Spec.Partners = []string{record.Name}
			trial.Status.Nodes = append(trial.Status.Nodes, record)
			trials = append(trials, trial)
		}
	}
	return trials
}

// pinnedRun fails if the speed is 0.
func pinnedRun(node, block int, speed float64) v1alpha1.Trial {
	noise := 0.01 * math.Sin(float64(7*node+2*block+1))
	trial := Trials("default", "default", speed*(1+noise))[0]
	name := fmt.Sprint("node-", node)
	trial.Name = fmt.Sprint("tcp-", name, "-", block)
	trial.Spec.Node = name
	trial.Spec.Block = int32(block)
	trial.Status.Hold.ID = trial.Name
	trial.Status.Nodes[0].Name = name
	trial.Status.Containers[0].Node = name
	if speed == 0 {
		trial.Status.Outcome = v1alpha1.OutcomeFailed
		trial.Status.Reason = "WorkloadFailed"
		trial.Status.Message = "container client exited with 1"
		trial.Status.Metrics = nil
	}
	return trial
}

// Limited analyses Trials by their throughput, with these limits.
func Limited(name string, trials []v1alpha1.Trial, limits v1alpha1.ComparedMetric) *results.Document {
	limits.Name = "throughput"
	return results.FromTrials(name, trials, limits)
}
