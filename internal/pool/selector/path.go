package selector

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// path leads into a Node by JSON names. A list stands for each of its items,
// unless [0] or [type=Ready] picks among them. What follows a map is its key.
type path struct {
	walk walker
	leaf leafKind
	// several is true if the path can have more than one value.
	several bool
}

// walker reports whether any value below v is accepted.
type walker func(v reflect.Value, accept func(string) bool) bool

type leafKind int

const (
	textLeaf leafKind = iota
	quantityLeaf
	integerLeaf
	booleanLeaf
	compoundLeaf
)

// check refuses a value that a field of this kind can never have.
func (k leafKind) check(value string) error {
	switch k {
	case quantityLeaf:
		if _, ok := parseQuantity(value); !ok {
			return fmt.Errorf("%q is not a quantity", value)
		}
	case integerLeaf:
		if _, err := strconv.ParseInt(value, 10, 64); err != nil {
			return fmt.Errorf("%q is not an integer", value)
		}
	case booleanLeaf:
		if value != "true" && value != "false" {
			return fmt.Errorf("%q is neither true nor false", value)
		}
	}
	return nil
}

func compilePath(key string) (*path, error) {
	p := &path{}
	var err error
	p.walk, err = p.compile(reflect.TypeFor[corev1.Node](), "."+strings.TrimPrefix(key, "."))
	return p, err
}

// anyValue reports whether one of the path's values in the node is accepted.
func (p *path) anyValue(node *corev1.Node, accept func(string) bool) bool {
	return p.walk(reflect.ValueOf(node).Elem(), accept)
}

// compile makes the walker for what is left of the path: nothing, ".name…" or "[…]…".
func (p *path) compile(t reflect.Type, rest string) (walker, error) {
	switch {
	case t.Kind() == reflect.Pointer:
		next, err := p.compile(t.Elem(), rest)
		return func(v reflect.Value, accept func(string) bool) bool { return !v.IsNil() && next(v.Elem(), accept) }, err
	case t.Kind() == reflect.Slice:
		return p.compileList(t, rest)
	case rest == "":
		return p.compileLeaf(t), nil
	case t.Kind() == reflect.Map:
		return p.compileKey(t, rest)
	case t.Kind() == reflect.Struct && rest[0] == '.':
		return p.compileField(t, rest[1:])
	}
	return nil, fmt.Errorf("invalid Node field: %q follows a plain value", rest)
}

// compileField makes the walker for a path that starts with the JSON name of a struct's field.
func (p *path) compileField(t reflect.Type, text string) (walker, error) {
	end := strings.IndexAny(text, ".[")
	if end < 0 {
		end = len(text)
	}
	name := text[:end]
	var valid []string
	for field := range t.Fields() {
		tag, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if tag == "" || tag == "managedFields" {
			continue
		}
		if tag == name {
			next, err := p.compile(field.Type, text[end:])
			index := field.Index[0]
			return func(v reflect.Value, accept func(string) bool) bool { return next(v.Field(index), accept) }, err
		}
		valid = append(valid, tag)
	}
	return nil, fmt.Errorf("unknown Node field %q; valid fields: %s", name, strings.Join(valid, ", "))
}

func (p *path) compileList(t reflect.Type, rest string) (walker, error) {
	subscript := "*"
	if inner, hasSubscript := strings.CutPrefix(rest, "["); hasSubscript {
		var closed bool
		subscript, rest, closed = strings.Cut(inner, "]")
		if !closed {
			return nil, errors.New("a [ is not closed")
		}
	}
	selects, err := compileSubscript(t.Elem(), subscript)
	if err != nil {
		return nil, err
	}
	p.several = true
	next, err := p.compile(t.Elem(), rest)
	return func(v reflect.Value, accept func(string) bool) bool {
		for i := range v.Len() {
			if item := v.Index(i); selects(i, item) && next(item, accept) {
				return true
			}
		}
		return false
	}, err
}

// compileSubscript returns the test of a list's items for "*", an index or "name=value".
func compileSubscript(itemType reflect.Type, subscript string) (func(i int, item reflect.Value) bool, error) {
	if subscript == "*" {
		return func(int, reflect.Value) bool { return true }, nil
	}
	if name, wanted, ok := strings.Cut(subscript, "="); ok {
		field, err := new(path).compile(itemType, "."+name)
		isWanted := func(value string) bool { return value == wanted }
		return func(_ int, item reflect.Value) bool { return field(item, isWanted) }, err
	}
	index, err := strconv.Atoi(subscript)
	if err != nil || index < 0 {
		return nil, fmt.Errorf("[%s] is neither an index nor name=value", subscript)
	}
	return func(i int, _ reflect.Value) bool { return i == index }, nil
}

func (p *path) compileKey(t reflect.Type, rest string) (walker, error) {
	key := rest[1:]
	if rest[0] == '[' {
		key = strings.Trim(key, `'"]`)
	}
	if key == "" {
		return nil, errors.New("the map's key is missing")
	}
	if t == reflect.TypeFor[corev1.ResourceList]() {
		if err := CheckResource(corev1.ResourceName(key)); err != nil {
			return nil, err
		}
		p.leaf = quantityLeaf
		return func(v reflect.Value, accept func(string) bool) bool {
			list, _ := reflect.TypeAssert[corev1.ResourceList](v)
			quantity, ok := list[corev1.ResourceName(key)]
			return ok && accept(quantity.String())
		}, nil
	}
	// An annotation's prefix may have capitals.
	if problems := validation.IsQualifiedName(strings.ToLower(key)); len(problems) > 0 {
		return nil, fmt.Errorf("%q is not a valid key: %s", key, problems[0])
	}
	return func(v reflect.Value, accept func(string) bool) bool {
		texts, _ := reflect.TypeAssert[map[string]string](v)
		value, ok := texts[key]
		return ok && accept(value)
	}, nil
}

// CheckResource refuses a name that no kubelet reports.
func CheckResource(name corev1.ResourceName) error {
	switch name {
	case corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourcePods, corev1.ResourceEphemeralStorage:
		return nil
	}
	text := string(name)
	prefixed := strings.HasPrefix(text, corev1.ResourceHugePagesPrefix) ||
		strings.HasPrefix(text, corev1.ResourceAttachableVolumesPrefix)
	extended := strings.Contains(text, "/") && len(validation.IsQualifiedName(text)) == 0
	if prefixed || extended {
		return nil
	}
	return fmt.Errorf("unknown resource %q: use cpu, memory, pods or a name like example.com/gpu", name)
}

func (p *path) compileLeaf(t reflect.Type) walker {
	text := reflect.Value.String
	switch {
	case t.Kind() == reflect.String:
	case t.Kind() == reflect.Bool:
		p.leaf = booleanLeaf
		return func(v reflect.Value, accept func(string) bool) bool { return accept(strconv.FormatBool(v.Bool())) }
	case reflect.Zero(t).CanInt():
		p.leaf = integerLeaf
		return func(v reflect.Value, accept func(string) bool) bool { return accept(strconv.FormatInt(v.Int(), 10)) }
	case t == reflect.TypeFor[resource.Quantity]():
		p.leaf = quantityLeaf
		text = func(v reflect.Value) string {
			quantity, _ := reflect.TypeAssert[resource.Quantity](v)
			return quantity.String()
		}
	case t == reflect.TypeFor[metav1.Time]():
		text = func(v reflect.Value) string {
			moment, _ := reflect.TypeAssert[metav1.Time](v)
			return moment.UTC().Format(time.RFC3339)
		}
	default:
		p.leaf = compoundLeaf
	}
	// An empty string or object counts as absent, as it mostly is in JSON.
	return func(v reflect.Value, accept func(string) bool) bool { return !v.IsZero() && accept(text(v)) }
}
