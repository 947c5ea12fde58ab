package template

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

const (
	// maxBytesMoved bounds the arguments and results of all calls together.
	maxBytesMoved = 16 << 20
	// itemBytes is what an item of a list or map costs besides its content.
	itemBytes = 16
	maxDepth  = 100
)

// guard makes a function fail rather than take much time or memory. text/template turns the panics into errors.
func (t *Template) guard(name string, function any) any {
	inner := reflect.ValueOf(function)
	estimate := costEstimates[strings.ToLower(strings.TrimPrefix(name, "must"))]
	prints := slices.Contains(printers, name)
	return reflect.MakeFunc(inner.Type(), func(args []reflect.Value) []reflect.Value {
		t.state.charge(args)
		if estimate != nil && estimate(args) > maxBytesMoved/4 {
			panic(errTooLarge)
		}
		for i, arg := range args {
			if prints && arg.Interface() != nil {
				args[i] = reflect.ValueOf(plainNumbers(arg.Interface()))
			}
		}
		var results []reflect.Value
		if inner.Type().IsVariadic() {
			results = inner.CallSlice(args)
		} else {
			results = inner.Call(args)
		}
		t.state.charge(results[:1])
		return results
	}).Interface()
}

// charge adds the values' size to bytesMoved, and panics if they or the total are too large.
func (r *renderState) charge(values []reflect.Value) {
	for _, value := range values {
		size := sizeOf(value, maxOutputBytes, 0)
		if size > maxOutputBytes {
			panic(errTooLarge)
		}
		r.bytesMoved += size
		if r.bytesMoved > maxBytesMoved {
			panic(fmt.Errorf("the template handles more than %d bytes", maxBytesMoved))
		}
	}
}

// sizeOf counts a value as if it were printed, and stops once it is past the
// limit: a list that holds another twice, forty times over, is small only in memory.
func sizeOf(value reflect.Value, limit, depth int) int {
	if depth > maxDepth {
		return limit + 1
	}
	size := itemBytes
	switch value.Kind() {
	case reflect.Interface:
		return sizeOf(value.Elem(), limit, depth)
	case reflect.String:
		size += value.Len()
	case reflect.Slice:
		for i := 0; i < value.Len() && size <= limit; i++ {
			size += sizeOf(value.Index(i), limit-size, depth+1)
		}
	case reflect.Map:
		for entries := value.MapRange(); size <= limit && entries.Next(); {
			size += sizeOf(entries.Key(), limit, depth) + sizeOf(entries.Value(), limit-size, depth+1)
		}
	}
	return size
}
