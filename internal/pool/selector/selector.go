// Package selector matches nodes by Kubernetes' node selector terms. Labels
// mean exactly what they mean to the scheduler. Fields go further: any path
// into the Node works, and Gt and Lt also order quantities and versions.
package selector

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Selector matches a node if any term does. The zero value matches every node.
// It remembers which values it has accepted, so it is not safe for concurrent use.
type Selector struct {
	terms []term
	// cacheKey identifies the terms in a MatchCache.
	cacheKey uint64
}

// term matches a node if all its requirements do.
type term []*requirement

// Compile checks the terms. A requirement that could never be evaluated is an error.
func Compile(terms []corev1.NodeSelectorTerm) (Selector, error) {
	var selector Selector
	for i, source := range terms {
		compiled, err := compileTerm(source)
		if err != nil {
			return Selector{}, fmt.Errorf("nodeSelectorTerms[%d]: %w", i, err)
		}
		selector.terms = append(selector.terms, compiled)
	}
	text, err := json.Marshal(terms)
	if err != nil {
		return Selector{}, err
	}
	selector.cacheKey = cacheKeyOf(text)
	return selector, nil
}

func compileTerm(source corev1.NodeSelectorTerm) (term, error) {
	var compiled term
	for _, expression := range source.MatchExpressions {
		r, err := labelRequirement(expression)
		if err != nil {
			return nil, fmt.Errorf("label %q: %w", expression.Key, err)
		}
		compiled = append(compiled, r)
	}
	for _, expression := range source.MatchFields {
		r, err := fieldRequirement(expression)
		if err != nil {
			return nil, fmt.Errorf("field %q: %w", expression.Key, err)
		}
		compiled = append(compiled, r)
	}
	if len(compiled) == 0 {
		return nil, errors.New("the term is empty: give it matchExpressions or matchFields, or remove it")
	}
	return compiled, nil
}

// Matches reports whether the node is selected.
func (s Selector) Matches(node *corev1.Node) bool {
	return len(s.terms) == 0 || slices.ContainsFunc(s.terms, func(t term) bool {
		return all(t, func(r *requirement) bool { return r.matches(node) })
	})
}

// And returns terms that match the nodes that both a and b match.
func And(a, b []corev1.NodeSelectorTerm) []corev1.NodeSelectorTerm {
	if len(a) == 0 || len(b) == 0 {
		return slices.Concat(a, b)
	}
	var both []corev1.NodeSelectorTerm
	for _, x := range a {
		for _, y := range b {
			both = append(both, corev1.NodeSelectorTerm{
				MatchExpressions: slices.Concat(x.MatchExpressions, y.MatchExpressions),
				MatchFields:      slices.Concat(x.MatchFields, y.MatchFields),
			})
		}
	}
	return both
}

func all[T any](items []T, holds func(T) bool) bool {
	for _, item := range items {
		if !holds(item) {
			return false
		}
	}
	return true
}
