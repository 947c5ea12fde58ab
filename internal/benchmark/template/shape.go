package template

import (
	"encoding/json"
	"reflect"
	"strings"
	"sync"
)

// Shape is what is known of the types in an object. The zero value knows nothing.
type Shape struct {
	// Type is the Go type of the whole, if it has one.
	Type reflect.Type
	// Parts are the typed parts of an object that has none.
	Parts []Part
}

// Part is a typed place. In its path, * stands for any item or key.
type Part struct {
	Path []string
	Type reflect.Type
}

// child returns the shape of a field or item, and false if the type has no such field.
func (s Shape) child(key string) (Shape, bool) {
	if s.Type == nil {
		var inner Shape
		for _, part := range s.Parts {
			switch {
			case part.Path[0] != key && part.Path[0] != "*":
			case len(part.Path) == 1:
				return Shape{Type: part.Type}, true
			default:
				inner.Parts = append(inner.Parts, Part{part.Path[1:], part.Type})
			}
		}
		return inner, true
	}
	t, ok := s.Type, true
	if t.Kind() == reflect.Struct {
		t, ok = fieldsOf(t)[key]
	} else {
		t = t.Elem()
	}
	for ok && t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if ok && t != quantityType && t != intOrStringType && reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		// Its JSON is not its Go structure.
		t = nil
	}
	return Shape{Type: t}, ok
}

var knownFields sync.Map

// fieldsOf maps a struct's JSON names to their types.
func fieldsOf(t reflect.Type) map[string]reflect.Type {
	if cached, ok := knownFields.Load(t); ok {
		return cached.(map[string]reflect.Type)
	}
	fields := map[string]reflect.Type{}
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			fields[name] = field.Type
		} else if field.Anonymous {
			for name, inner := range fieldsOf(field.Type) {
				fields[name] = inner
			}
		}
	}
	knownFields.Store(t, fields)
	return fields
}
