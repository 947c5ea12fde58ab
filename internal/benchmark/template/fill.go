package template

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
)

var (
	quantityType    = reflect.TypeFor[resource.Quantity]()
	intOrStringType = reflect.TypeFor[intstr.IntOrString]()
)

// filler turns parsed YAML into an object, and puts the values in.
type filler struct {
	*Template
	nodes, depth, bytes int
	// key is that of the field being filled.
	key string
}

func (f *filler) errorAt(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", f.state.templateLine(node.Line), fmt.Sprintf(format, args...))
}

func (f *filler) fill(node *yaml.Node, shape Shape) (any, error) {
	f.nodes++
	f.depth++
	defer func() { f.depth-- }()
	overLimit := f.nodes > maxNodes || f.depth > maxDepth || f.bytes > maxOutputBytes
	if overLimit {
		return nil, f.errorAt(node, "the object grows too large or too deep")
	}
	switch {
	case node.Kind == yaml.AliasNode:
		return f.fill(node.Alias, shape)
	case node.Tag == "!!null":
		return nil, nil
	case shape.Type != nil && kindFor(shape.Type) != node.Kind:
		return nil, f.errorAt(node, "this must be %s, not %s", kindNames[kindFor(shape.Type)], kindNames[node.Kind])
	case node.Kind == yaml.MappingNode:
		return f.fillMap(node, shape)
	case node.Kind == yaml.ScalarNode:
		return f.fillScalar(node, shape.Type)
	}
	items := make([]any, len(node.Content))
	for i, item := range node.Content {
		inner, _ := shape.child(strconv.Itoa(i))
		var err error
		if items[i], err = f.fill(item, inner); err != nil {
			return nil, err
		}
	}
	return items, nil
}

var kindNames = map[yaml.Kind]string{
	yaml.MappingNode:  "a map",
	yaml.SequenceNode: "a list",
	yaml.ScalarNode:   "a single value",
}

func kindFor(t reflect.Type) yaml.Kind {
	switch {
	case t == quantityType || t == intOrStringType:
		return yaml.ScalarNode
	case t.Kind() == reflect.Struct || t.Kind() == reflect.Map:
		return yaml.MappingNode
	case t.Kind() == reflect.Slice:
		return yaml.SequenceNode
	}
	return yaml.ScalarNode
}

func (f *filler) fillMap(node *yaml.Node, shape Shape) (map[string]any, error) {
	object := make(map[string]any, len(node.Content)/2)
	var merged []*yaml.Node
	for i := 0; i < len(node.Content); i += 2 {
		keyNode, value := node.Content[i], node.Content[i+1]
		if keyNode.Tag == "!!merge" {
			if value.Kind == yaml.SequenceNode {
				merged = append(merged, value.Content...)
			} else {
				merged = append(merged, value)
			}
			continue
		}
		key, _ := f.substitute(keyNode.Value)
		inner, known := shape.child(key)
		if !known {
			return nil, f.errorAt(keyNode, "a %s has no field %q", shape.Type.Name(), key)
		}
		if _, twice := object[key]; twice {
			return nil, f.errorAt(keyNode, "%q is set twice", key)
		}
		f.key = key
		var err error
		if object[key], err = f.fill(value, inner); err != nil {
			return nil, err
		}
	}
	for _, source := range merged {
		filled, err := f.fill(source, shape)
		if err != nil {
			return nil, err
		}
		inherited, _ := filled.(map[string]any)
		for key, value := range inherited {
			if _, own := object[key]; !own {
				object[key] = value
			}
		}
	}
	return object, nil
}

// substitute replaces the placeholders in a scalar. If the scalar is one placeholder and nothing else,
// it also returns that placeholder's value.
func (f *filler) substitute(text string) (string, *printed) {
	var out strings.Builder
	for f.bytes+out.Len() <= maxOutputBytes {
		before, after, found := strings.Cut(text, f.marker)
		digits, rest, _ := strings.Cut(after, "_")
		index, err := strconv.Atoi(digits)
		isPlaceholder := found && err == nil && index >= 0 && index < len(f.state.values)
		if !isPlaceholder {
			break
		}
		value := &f.state.values[index]
		if out.Len() == 0 && before == "" && rest == "" {
			f.bytes += len(value.text)
			return value.text, value
		}
		out.WriteString(before)
		out.WriteString(value.text)
		text = rest
	}
	f.bytes += out.Len() + len(text)
	return out.String() + text, nil
}

func (f *filler) fillScalar(node *yaml.Node, t reflect.Type) (any, error) {
	text, whole := f.substitute(node.Value)
	if f.bytes > maxOutputBytes {
		return nil, f.errorAt(node, "%v", errTooLarge)
	}
	if whole != nil && node.Style == 0 {
		text, _ = textOf(whole.data)
	}
	if t == nil {
		return untypedValue(node, text, whole), nil
	}
	// A leading zero means octal in a file's mode, and to YAML in what the template spelled out.
	octal := f.key == "mode" || f.key == "defaultMode" || (text == node.Value && node.Style == 0)
	value, wanted := convert(text, t, octal)
	if wanted != "" {
		return nil, f.errorAt(node, "this must be %s, and %q is not", wanted, text)
	}
	return value, nil
}

// untypedValue returns a scalar for a field of unknown type. A lone placeholder keeps
// its value's type, and YAML decides for what the template spelled out.
func untypedValue(node *yaml.Node, text string, whole *printed) any {
	var data any
	switch {
	case node.Style != 0 && node.Style != yaml.TaggedStyle:
		// It is quoted or a block, and so a string.
		return text
	case whole != nil:
		data = whole.data
	case text == node.Value:
		if err := node.Decode(&data); err != nil {
			return text
		}
	}
	switch value := reflect.ValueOf(data); {
	case value.Kind() == reflect.Bool:
		return value.Bool()
	case value.CanInt():
		return value.Int()
	case value.CanFloat() && !math.IsNaN(value.Float()) && !math.IsInf(value.Float(), 0):
		return value.Float()
	}
	return text
}

// convert returns the text in a field's type, or says what the field needs.
func convert(text string, t reflect.Type, octal bool) (value any, wanted string) {
	decimal, err := strconv.ParseInt(text, 10, 64)
	isDecimal := err == nil
	switch zero := reflect.Zero(t); {
	case t == quantityType:
		if !isQuantity(text) {
			return nil, "a quantity such as 500m or 2Gi"
		}
	case t == intOrStringType && isDecimal:
		return decimal, ""
	case zero.CanInt():
		number := decimal
		if !isDecimal || octal {
			number, err = strconv.ParseInt(text, 0, 64)
		}
		if err != nil || zero.OverflowInt(number) {
			return nil, fmt.Sprintf("an integer of %d bits", t.Bits())
		}
		return number, ""
	case t.Kind() == reflect.Bool:
		var truth bool
		scalar := yaml.Node{Kind: yaml.ScalarNode, Value: text}
		if err := scalar.Decode(&truth); err != nil || text == "" {
			return nil, "true or false"
		}
		return truth, ""
	}
	return text, ""
}

func isQuantity(text string) bool {
	// An exponent of many digits would take minutes to expand.
	if _, exponent, _ := strings.Cut(strings.ToLower(text), "e"); len(exponent) > 3 {
		return false
	}
	_, err := resource.ParseQuantity(text)
	return err == nil
}
