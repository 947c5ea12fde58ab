package extender

import (
	"bytes"
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/util/validation"
	extenderv1 "k8s.io/kube-scheduler/extender/v1"

	"github.com/quietbench/quietbench/internal/pool/placement"
)

// The types here have the JSON of the scheduler's own. They differ in the fields that grow with the cluster.

var (
	errNoPod    = errors.New("the request has no Pod")
	errNotNames = errors.New("NodeNames is not a list of strings")
)

// nodeArgs are the arguments of filter and prioritize.
type nodeArgs struct {
	extenderv1.ExtenderArgs
	NodeNames *nodeNames
}

// names returns the nodes' names, whether the scheduler sent names or whole nodes.
func (a *nodeArgs) names() ([]string, error) {
	switch {
	case a.Pod == nil:
		return nil, errNoPod
	case a.NodeNames != nil:
		return *a.NodeNames, nil
	case a.Nodes == nil:
		return nil, errors.New("the request has neither Nodes nor NodeNames")
	}
	names := make([]string, len(a.Nodes.Items))
	for i := range names {
		names[i] = a.Nodes.Items[i].Name
	}
	return names, nil
}

type nodeNames []string

// UnmarshalJSONFrom puts all the names into one string, which spares thousands of allocations.
func (n *nodeNames) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	// The sizes are estimates from what is left of the request, bounded since it may not be names at all.
	const maxPreallocatedNames = 1 << 16
	unread := decoder.UnreadBuffer()
	*n = make(nodeNames, 0, min(1+bytes.Count(unread, []byte(",")), maxPreallocatedNames))
	var all strings.Builder
	all.Grow(min(len(unread), maxPreallocatedNames*validation.DNS1123LabelMaxLength))

	token, err := decoder.ReadToken()
	if err != nil {
		return err
	}
	if token.Kind() != jsontext.KindBeginArray {
		return errNotNames
	}
	var name []byte
	for decoder.PeekKind() != jsontext.KindEndArray {
		value, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		name, err = jsontext.AppendUnquote(name[:0], value)
		if err != nil {
			return errNotNames
		}
		start := all.Len()
		all.Write(name)
		*n = append(*n, all.String()[start:])
	}
	_, err = decoder.ReadToken()
	return err
}

type filterResult struct {
	extenderv1.ExtenderFilterResult
	// Every refusal is unresolvable, so that the scheduler evicts nobody for a benchmark.
	FailedAndUnresolvableNodes refusals
}

// refusals are written as a map from each node's name to its reason, without building one.
type refusals []placement.RefusedNodes

func (r refusals) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if err := encoder.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	for _, refused := range r {
		reason := jsontext.String(withoutPercentSigns(refused.Text))
		for _, name := range refused.Nodes {
			if err := encoder.WriteToken(jsontext.String(name)); err != nil {
				return err
			}
			if err := encoder.WriteToken(reason); err != nil {
				return err
			}
		}
	}
	return encoder.WriteToken(jsontext.EndObject)
}

// withoutPercentSigns keeps a message readable: the scheduler uses it as a format string.
func withoutPercentSigns(message string) string { return strings.ReplaceAll(message, "%", " percent") }
