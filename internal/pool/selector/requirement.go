package selector

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

type requirement struct {
	corev1.NodeSelectorRequirement
	// path is nil for a label.
	path *path
	// order is how Gt and Lt compare.
	order order
	// test is the operator without its negation: NotIn tests In.
	test     func(value string) bool
	verdicts map[string]bool
}

func labelRequirement(source corev1.NodeSelectorRequirement) (*requirement, error) {
	if problems := validation.IsQualifiedName(source.Key); len(problems) > 0 {
		return nil, errors.New(problems[0])
	}
	for _, value := range source.Values {
		if problems := validation.IsValidLabelValue(value); len(problems) > 0 {
			return nil, fmt.Errorf("no label can have the value %q", value)
		}
	}
	r := &requirement{NodeSelectorRequirement: source, order: integers}
	return r, r.compile()
}

func fieldRequirement(source corev1.NodeSelectorRequirement) (*requirement, error) {
	path, err := compilePath(source.Key)
	if err != nil {
		return nil, err
	}
	if path.leaf == compoundLeaf && len(source.Values) > 0 {
		return nil, errors.New("it has no single value: name one of its parts, or use Exists")
	}
	r := &requirement{NodeSelectorRequirement: source, path: path}
	for _, value := range source.Values {
		if err := path.leaf.check(value); err != nil {
			return nil, err
		}
		r.order = orderFor(source.Key, path.leaf, value)
	}
	return r, r.compile()
}

func (r *requirement) compile() error {
	r.verdicts = map[string]bool{}
	switch r.Operator {
	case corev1.NodeSelectorOpExists, corev1.NodeSelectorOpDoesNotExist:
		if len(r.Values) > 0 {
			return fmt.Errorf("operator %s takes no values", r.Operator)
		}
		r.test = func(string) bool { return true }
	case corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn:
		if len(r.Values) == 0 {
			return fmt.Errorf("operator %s needs at least one value", r.Operator)
		}
		r.test = func(value string) bool {
			return slices.ContainsFunc(r.Values, func(listed string) bool { return r.equal(value, listed) })
		}
	case corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt:
		if len(r.Values) != 1 {
			return fmt.Errorf("operator %s needs exactly one value", r.Operator)
		}
		if _, ok := r.order.compare(r.Values[0], r.Values[0]); !ok {
			return fmt.Errorf("operator %s compares %s here, and %q is not one", r.Operator, r.order, r.Values[0])
		}
		r.test = func(value string) bool {
			sign, ok := r.order.compare(value, r.Values[0])
			return ok && sign == r.direction()
		}
	default:
		return fmt.Errorf("unknown operator %q: use In, NotIn, Exists, DoesNotExist, Gt or Lt", r.Operator)
	}
	return nil
}

func (r *requirement) equal(a, b string) bool {
	if r.path == nil || r.path.leaf != quantityLeaf {
		return a == b
	}
	sign, ok := quantities.compare(a, b)
	return ok && sign == 0
}

func (r *requirement) direction() int {
	if r.Operator == corev1.NodeSelectorOpLt {
		return -1
	}
	return 1
}

func (r *requirement) negated() bool {
	return r.Operator == corev1.NodeSelectorOpNotIn || r.Operator == corev1.NodeSelectorOpDoesNotExist
}

// accepts is test, remembered: a pool has many nodes and few distinct values.
func (r *requirement) accepts(value string) bool {
	verdict, known := r.verdicts[value]
	if !known {
		verdict = r.test(value)
		r.verdicts[value] = verdict
	}
	return verdict
}

func (r *requirement) matches(node *corev1.Node) bool {
	if r.path != nil {
		return r.path.any(node, r.accepts) != r.negated()
	}
	value, present := node.Labels[r.Key]
	return (present && r.accepts(value)) != r.negated()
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

// orderFor decides whether text is compared as a version or as a quantity: 5.10 could be either.
func orderFor(key string, leaf leafKind, bound string) order {
	if leaf != textLeaf {
		return quantities
	}
	_, isQuantity := parseQuantity(bound)
	dotted := strings.Contains(bound, ".") && strings.Trim(bound, "0123456789.") == ""
	if !isQuantity || dotted || strings.HasSuffix(key, "Version") {
		return versions
	}
	return quantities
}
