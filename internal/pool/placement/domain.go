package placement

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Domain is what all the nodes of one group have in common.
type Domain struct {
	Pool string
	// Zone is empty if it does not matter, or if the nodes have none.
	Zone string
}

// Compare orders domains by pool, and then by zone.
func (d Domain) Compare(other Domain) int {
	return cmp.Or(cmp.Compare(d.Pool, other.Pool), cmp.Compare(d.Zone, other.Zone))
}

// DomainOf returns the domain of a group that has this node.
func (r *Rules) DomainOf(node *Node) Domain {
	if r.Nodes == 1 || r.AnyZone {
		return Domain{Pool: node.Pool()}
	}
	return Domain{Pool: node.Pool(), Zone: node.zone()}
}

func (n *NodeInfo) zone() string { return n.Labels[corev1.LabelTopologyZone] }

func (e *Evaluator) inLargeEnoughDomains(names []string) []string {
	if e.pool.Limits.Check(e.Nodes, e.Nodes).Refused() {
		return nil
	}
	sizes := e.countByDomain(names)
	return slices.DeleteFunc(names, func(name string) bool { return sizes[e.DomainOf(e.pool.Nodes[name])] < e.Nodes })
}

func (e *Evaluator) countByDomain(names []string) map[Domain]int {
	sizes := map[Domain]int{}
	for _, name := range names {
		sizes[e.DomainOf(e.pool.Nodes[name])]++
	}
	return sizes
}

// checkDomain refuses a node whose domain has too few nodes that the group could take now.
func (e *Evaluator) checkDomain(node *Node) Refusal {
	if e.Nodes == 1 {
		return Refusal{}
	}
	if e.availableInDomain == nil {
		e.availableInDomain = map[Domain]int{}
		for _, other := range e.available() {
			e.availableInDomain[e.DomainOf(other)]++
		}
	}
	domain := e.DomainOf(node)
	switch {
	case e.availableInDomain[domain] >= e.Nodes:
		return Refusal{}
	case domain.Zone != "":
		return tooFewInZone
	}
	return tooFew
}
