package placement

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Suitable returns the sorted names of the nodes that the request could use once they are free.
func (e *Evaluator) Suitable() []string {
	var names []string
	for name, node := range e.pool.Nodes {
		if e.isSuitable(node) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Unusable returns the sorted names of the nodes that the placement selects and that are not Suitable.
func (e *Evaluator) Unusable() []string {
	var names []string
	for name, node := range e.pool.Nodes {
		if node.matches(e.Selector) && !e.isSuitable(node) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (e *Evaluator) isSuitable(node *Node) bool {
	return !e.checkSuitable(node).Refused() && e.fit.rejection(node) == ""
}

// Eligible returns the Suitable nodes on which a whole group could start: a
// group stays within one Domain, and within the administrator's limits.
func (e *Evaluator) Eligible() []string { return e.inLargeEnoughDomains(e.Suitable()) }

// UnschedulableReason returns why too few of the selected nodes would take the pod, even if all were healthy
// and free. It returns "" if enough would, or if too few are selected, which is not the pod's fault.
func (e *Evaluator) UnschedulableReason() string {
	var selected, fitting int
	var reason string
	for _, node := range e.pool.Nodes {
		if !e.Selects(node) {
			continue
		}
		selected++
		rejection := e.fit.rejectionIgnoring(node, isTemporary)
		if rejection == "" {
			fitting++
		}
		// Any one reason will do, but it must not depend on the order of the map.
		reason = max(reason, rejection)
	}
	if selected < e.Nodes || fitting >= e.Nodes {
		return ""
	}
	return reason
}

// isTemporary reports whether the taint stands for a hold, or for a condition such as a cordon or a full disk.
func isTemporary(taint corev1.Taint) bool {
	return IsReservation(taint) || strings.HasPrefix(taint.Key, "node.kubernetes.io/")
}

// Capacity is the room that a pool has for a request.
type Capacity struct {
	// Nodes are the ready nodes that match and whose taints are tolerated.
	Nodes []NodeCapacity `json:"nodes"`
	// Slots is the sum over Nodes.
	Slots int64 `json:"slots"`
	// Free counts the nodes that could be held now.
	Free int `json:"free"`
	// FreeGroups counts the groups that the free nodes have room for.
	FreeGroups int `json:"freeGroups"`
	// Needed is how many nodes one group takes.
	Needed int `json:"needed"`
	// Enough is true if one Domain has that many nodes with a slot, and the limits allow holding them.
	Enough bool `json:"enough"`
}

// NodeCapacity is one node's part of a Capacity.
type NodeCapacity struct {
	Name  string `json:"name"`
	Slots int64  `json:"slots"`
	Free  bool   `json:"free"`
}

// Capacity counts the room for the request.
func (e *Evaluator) Capacity() Capacity {
	capacity := Capacity{Nodes: []NodeCapacity{}, Needed: e.Nodes}
	var withRoom, free []string
	for _, name := range e.Suitable() {
		node := e.pool.Nodes[name]
		entry := NodeCapacity{Name: name, Slots: e.fit.slots(node)}
		if entry.Slots > 0 {
			withRoom = append(withRoom, name)
			entry.Free = !e.checkFree(node).Refused()
		}
		if entry.Free {
			free = append(free, name)
		}
		capacity.Slots += entry.Slots
		capacity.Nodes = append(capacity.Nodes, entry)
	}
	capacity.Free = len(free)
	capacity.Enough = len(e.inLargeEnoughDomains(withRoom)) > 0
	for _, size := range e.countByDomain(free) {
		capacity.FreeGroups += size / e.Nodes
	}
	return capacity
}
