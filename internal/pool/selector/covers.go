package selector

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Covers reports whether every node that matches narrow also matches wide.
// True is always right; false may only mean that it could not tell.
func Covers(wide, narrow Selector) bool {
	if len(wide.terms) == 0 {
		return true
	}
	if len(narrow.terms) == 0 {
		return false
	}
	return all(narrow.terms, func(t term) bool { return slices.ContainsFunc(wide.terms, t.implies) })
}

// implies reports whether every node that matches t matches other.
func (t term) implies(other term) bool {
	return all(other, func(wanted *requirement) bool {
		return slices.ContainsFunc(t, func(known *requirement) bool { return known.implies(wanted) })
	})
}

// implies reports whether every node that matches r matches other.
func (r *requirement) implies(other *requirement) bool {
	if r.Key != other.Key || (r.path == nil) != (other.path == nil) {
		return false
	}
	switch {
	case r.negated():
		return other.negated() && other.within(r)
	case !other.negated():
		return r.within(other)
	case r.path != nil && r.path.several:
		// One item of a list says nothing about the others.
		return false
	case r.Operator == corev1.NodeSelectorOpIn:
		return !slices.ContainsFunc(r.Values, other.test)
	default:
		return other.Operator == corev1.NodeSelectorOpNotIn && !slices.ContainsFunc(other.Values, r.test)
	}
}

// within reports whether every value that passes r's test passes other's.
func (r *requirement) within(other *requirement) bool {
	switch {
	case len(other.Values) == 0:
		return true
	case r.Operator == corev1.NodeSelectorOpIn || r.Operator == corev1.NodeSelectorOpNotIn:
		return all(r.Values, other.test)
	case r.Operator == other.Operator && r.order == other.order:
		sign, ok := r.order.compare(r.Values[0], other.Values[0])
		return ok && sign != -r.direction()
	}
	return false
}
