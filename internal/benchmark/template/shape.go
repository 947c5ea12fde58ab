package template

import (
	"encoding/json"
	"maps"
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

// Part is a field of known type inside an object of unknown type. In its path, * stands for any item or key.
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
				inner.Parts = append(inner.Parts, Part{Path: part.Path[1:], Type: part.Type})
			}
		}
		return inner, true
	}
	var t reflect.Type
	if s.Type.Kind() == reflect.Struct {
		t = fieldsOf(s.Type)[key]
	} else {
		t = s.Type.Elem()
	}
	if t == nil {
		return Shape{}, false
	}
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	decodesItself := reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
	if decodesItself && t != quantityType && t != intOrStringType {
		// Its JSON is not its Go structure.
		return Shape{}, true
	}
	return Shape{Type: t}, true
}

// knownFields caches fieldsOf.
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
			maps.Copy(fields, fieldsOf(field.Type))
		}
	}
	knownFields.Store(t, fields)
	return fields
}
