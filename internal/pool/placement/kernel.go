package placement

import (
	"slices"
	"unique"
)

// kernelID is a boot ID. Nodes that are containers on one machine, as in kind and k3d, have the same one.
type kernelID = unique.Handle[string]

var unknownKernel = unique.Make("")

// findTakenKernels returns the kernels on which another group holds a node, if either group tunes the machine.
func (e *Evaluator) findTakenKernels() map[kernelID]bool {
	taken := map[kernelID]bool{}
	for name, bench := range e.pool.Held {
		hold := bench.Spec.Hold
		conflicts := hold != nil && Holder(hold) != e.Group && (hold.TunesMachine || e.TunesMachine)
		if node := e.pool.Nodes[name]; conflicts && node != nil {
			taken[node.kernel] = true
		}
	}
	delete(taken, unknownKernel)
	return taken
}

func (e *Evaluator) sharesKernel(node *Node) bool {
	if e.nodesOnKernel == nil {
		e.nodesOnKernel = map[kernelID]int{}
		for _, node := range e.pool.Nodes {
			e.nodesOnKernel[node.kernel]++
		}
	}
	return node.kernel != unknownKernel && e.nodesOnKernel[node.kernel] > 1
}

// sameKernel returns the other nodes that share a kernel with one of these.
func (p *Pool) sameKernel(names []string) []string {
	kernels := map[kernelID]bool{}
	for _, name := range names {
		if node := p.Nodes[name]; node != nil && node.kernel != unknownKernel {
			kernels[node.kernel] = true
		}
	}
	var others []string
	for name, node := range p.Nodes {
		if kernels[node.kernel] && !slices.Contains(names, name) {
			others = append(others, name)
		}
	}
	return others
}
