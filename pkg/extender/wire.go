package extender

import (
	"bytes"
	"cmp"
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/util/validation"
	extenderv1 "k8s.io/kube-scheduler/extender/v1"

	"github.com/quietbench/quietbench/internal/pool/placement"
)

// The types here have the JSON of the scheduler's own. They differ in the fields that grow with the cluster.

var (
	errNoPod    = errors.New("it has no Pod")
	errNotNames = errors.New("NodeNames is not a list of strings")
)

type offer struct {
	extenderv1.ExtenderArgs
	NodeNames *nodeNames
}

// names returns the nodes' names, whether the scheduler sent names or whole nodes.
func (o *offer) names() ([]string, error) {
	switch {
	case o.Pod == nil:
		return nil, errNoPod
	case o.NodeNames != nil:
		return *o.NodeNames, nil
	case o.Nodes == nil:
		return nil, errors.New("it has neither Nodes nor NodeNames")
	}
	names := make([]string, len(o.Nodes.Items))
	for i := range names {
		names[i] = o.Nodes.Items[i].Name
	}
	return names, nil
}

type nodeNames []string

// UnmarshalJSONFrom puts all the names into one string, which spares thousands of allocations.
func (n *nodeNames) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	const most = 1 << 16
	*n = make(nodeNames, 0, min(1+bytes.Count(decoder.UnreadBuffer(), []byte(",")), most))
	var all strings.Builder
	all.Grow(min(len(decoder.UnreadBuffer()), most*validation.DNS1123LabelMaxLength))
	if token, err := decoder.ReadToken(); token.Kind() != jsontext.KindBeginArray {
		return cmp.Or(err, errNotNames)
	}
	for name := []byte(nil); decoder.PeekKind() != jsontext.KindEndArray; {
		value, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		if name, err = jsontext.AppendUnquote(name[:0], value); err != nil {
			return errNotNames
		}
		all.Write(name)
		*n = append(*n, all.String()[all.Len()-len(name):])
	}
	_, err := decoder.ReadToken()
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
		reason := jsontext.String(readable(refused.Text))
		for _, name := range refused.Nodes {
			if err := errors.Join(encoder.WriteToken(jsontext.String(name)), encoder.WriteToken(reason)); err != nil {
				return err
			}
		}
	}
	return encoder.WriteToken(jsontext.EndObject)
}

// readable keeps a message whole: the scheduler uses it as a format string.
func readable(message string) string { return strings.ReplaceAll(message, "%", " percent") }
