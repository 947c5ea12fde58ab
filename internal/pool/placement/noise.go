package placement

import "github.com/quietbench/quietbench/internal/pool/benchnode"

// maxNoiseCauses is how many nodes' causes fit in the scheduler's message.
const maxNoiseCauses = 3

// checkMeasuredNoise refuses a node that its back end finds noisy.
func (e *Evaluator) checkMeasuredNoise(node *Node) Refusal {
	cause := benchnode.Noise(node.eventfulBench(), e.now)
	if cause == "" {
		return Refusal{}
	}
	if e.noisyNodes == 0 {
		for _, node := range e.pool.Nodes {
			if benchnode.Noise(node.Bench, e.now) != "" {
				e.noisyNodes++
			}
		}
	}
	if e.noisyNodes > maxNoiseCauses {
		return noisy
	}
	return noisyBecause(cause)
}
