package selector

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// requirement is a compiled test of one label or field.
type requirement struct {
	corev1.NodeSelectorRequirement
	// path is nil for a label.
	path *path
	// order is how Gt and Lt compare.
	order order
	// test is the operator without its negation: NotIn tests In.
	test func(value string) bool
	// tested has the results of test so far.
	tested map[string]bool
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
		return nil, errors.New("the field has no single value: name one of its parts, or use Exists")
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
	r.tested = map[string]bool{}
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

// direction is the result of order.compare that passes Gt or Lt.
func (r *requirement) direction() int {
	if r.Operator == corev1.NodeSelectorOpLt {
		return -1
	}
	return 1
}

func (r *requirement) negated() bool {
	return r.Operator == corev1.NodeSelectorOpNotIn || r.Operator == corev1.NodeSelectorOpDoesNotExist
}

// accepts calls test once for each value: a pool has many nodes and few distinct values.
func (r *requirement) accepts(value string) bool {
	accepted, known := r.tested[value]
	if !known {
		accepted = r.test(value)
		r.tested[value] = accepted
	}
	return accepted
}

func (r *requirement) matches(node *corev1.Node) bool {
	if r.path != nil {
		return r.path.anyValue(node, r.accepts) != r.negated()
	}
	value, present := node.Labels[r.Key]
	return (present && r.accepts(value)) != r.negated()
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
